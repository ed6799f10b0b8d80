// Any bytes give either an InputError or bodies that a run can use.
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "common/error.hpp"
#include "nbody/output/body_file_reader.hpp"
#include "nbody/workunit/initial_bodies.hpp"

namespace {

using namespace starstream;

template <typename Read>
void check(const Read& read) {
    try {
        for (const nbody::Body& body : read()) {
            const bool finite =
                is_finite(body.position) && is_finite(body.velocity) && std::isfinite(body.mass);
            if (!finite || body.mass < 0 || body.type == 0) std::abort();
        }
    } catch (const InputError& error) {
        if (!std::string_view(error.what()).starts_with("input")) std::abort();
    }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's entry point
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string text(data, data + size);
    check([&] { return nbody::parse_initial_bodies(text, "input"); });
    check([&] { return nbody::parse_stored_bodies(text, "input", 8).bodies; });
    return 0;
}
