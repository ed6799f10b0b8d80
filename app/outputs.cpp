#include "app/outputs.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <exception>
#include <system_error>

#include "common/atomic_file.hpp"
#include "common/log.hpp"

namespace starstream::app {

void write_all(const Outputs& outputs) {
    std::exception_ptr failure;
    for (const std::function<void()>& write : outputs) {
        try {
            write();
        } catch (const OutputError& error) {
            if (failure) log::warning(error.what());
            if (!failure) failure = std::current_exception();
        }
    }
    if (failure) std::rethrow_exception(failure);
}

void print(std::FILE* stream, std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0) return;
    throw OutputError(fmt::format("cannot write standard {}: {}", stream == stdout ? "output" : "error",
                                  std::generic_category().message(errno)));
}

void add_tags(Outputs& outputs, const Session& session, const RunOptions& options, const std::string& tags) {
    outputs.emplace_back([tags] { print(stderr, tags); });
    if (!options.result_file.empty())
        outputs.emplace_back(
            [tags, path = session.resolve(options.result_file)] { write_file_atomically(path, tags); });
}

}  // namespace starstream::app
