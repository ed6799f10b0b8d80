// Any bytes give either an InputError or bodies that a run can use.
#include "nbody/workunit/body_file.hpp"

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "common/error.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's entry point
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace starstream;
    try {
        for (const nbody::Body& body : nbody::parse_body_file(std::string(data, data + size), "input")) {
            const bool finite =
                is_finite(body.position) && is_finite(body.velocity) && std::isfinite(body.mass);
            if (!finite || body.mass < 0) std::abort();
        }
    } catch (const InputError& error) {
        if (!std::string_view(error.what()).starts_with("input, line ")) std::abort();
    }
    return 0;
}
