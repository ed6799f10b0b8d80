#include "checkpoint/store.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "checkpoint/container.hpp"
#include "common/atomic_file.hpp"
#include "common/log.hpp"
#include "common/text_input.hpp"

namespace starstream::checkpoint {
namespace {

constexpr std::size_t largest_file = std::size_t{1} << 36;

/// Nothing if no plain file is there: to read a device or a pipe might never end.
std::optional<std::string> read_if_present(const std::string& path) {
    std::error_code absent;
    if (!std::filesystem::is_regular_file(path, absent)) return std::nullopt;
    try {
        return read_file(path, largest_file);
    } catch (const InputError& error) {
        throw CheckpointError(error.what());
    }
}

std::optional<Contents> decode_if_intact(std::string_view bytes) {
    try {
        return decode(bytes);
    } catch (const CheckpointError&) {
        return std::nullopt;
    }
}

std::optional<std::string> read_if_readable(const std::string& path) {
    try {
        return read_if_present(path);
    } catch (const CheckpointError&) {
        return std::nullopt;
    }
}

void restore(Job& job, const Contents& contents, std::string_view application, OtherArithmetic other) {
    if (contents.application != application) throw CheckpointError("it is another application's");
    if (contents.identity != job.identity()) {
        throw CheckpointError("it is of another workunit, or of other arguments, seed or data");
    }
    const bool same_arithmetic = contents.arithmetic == arithmetic_version;
    if (!same_arithmetic && other == OtherArithmetic::refuse) {
        throw CheckpointError(fmt::format("it has arithmetic version {}", contents.arithmetic));
    }
    Reader reader(contents.state);
    job.restore(reader);
    if (!same_arithmetic) {
        log::warning(
            fmt::format("the checkpoint has arithmetic version {} and this program {}, so the "
                        "result will differ in its bits from an unbroken run's",
                        contents.arithmetic, arithmetic_version));
    }
}

}  // namespace

Store::Store(const std::string& path, std::string application)
    : paths_{path, path + ".previous"}, application_(std::move(application)) {}

std::optional<std::string> Store::recipe() const {
    for (const std::string& path : paths_) {
        std::optional<Contents> contents = decode_if_intact(read_if_readable(path).value_or(""));
        if (contents && contents->application == application_) return std::move(contents->recipe);
    }
    return std::nullopt;
}

bool Store::resume(Job& job, OtherArithmetic other_arithmetic) {
    std::string refusals;
    for (const std::string& path : paths_) {
        try {
            const std::optional<std::string> bytes = read_if_present(path);
            if (!bytes) continue;
            restore(job, decode(*bytes), application_, other_arithmetic);
            only_previous_is_good_ = path == paths_.back();
            log::note(fmt::format("{}Resuming from {} at {:.1f}%", refusals, path, 100 * job.progress()));
            return true;
        } catch (const CheckpointError& error) {
            refusals += fmt::format("Not using the checkpoint {}: {}. ", path, error.what());
        }
    }
    if (!refusals.empty()) log::note(refusals + "Starting afresh");
    return false;
}

void Store::save(Job& job, const std::string& recipe) {
    Writer state;
    job.save(state);
    AtomicFile file(path());
    file.write(encode({.application = application_,
                       .identity = job.identity(),
                       .recipe = recipe,
                       .state = std::move(state).release()}));
    file.commit(only_previous_is_good_ ? std::string() : paths_.back());
    only_previous_is_good_ = false;
}

void Store::remove(const Job& job) const {
    std::remove((path() + partial_suffix).c_str());
    for (const std::string& path : paths_) {
        const std::optional<std::string> bytes = read_if_readable(path);
        if (!bytes || !looks_like_checkpoint(*bytes)) continue;
        const std::optional<Contents> contents = decode_if_intact(*bytes);
        if (contents && (contents->application != application_ || contents->identity != job.identity()))
            continue;
        std::error_code stays;  // in a read-only folder, where it does no harm
        std::filesystem::remove(path, stays);
    }
}

}  // namespace starstream::checkpoint
