#include "cl_util/request.hpp"

#include <array>

namespace starstream::cl_util {
namespace {

constexpr std::array<std::string_view, 4> names = {"auto", "cpu", "cuda", "opencl"};

}  // namespace

std::optional<Backend> parse_backend(std::string_view name) {
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i] == name) return static_cast<Backend>(i);
    }
    return std::nullopt;
}

bool may_fall_back(const EngineRequest& request) {
    return request.backend == Backend::automatic || request.under_boinc || request.assigned.has_value();
}

}  // namespace starstream::cl_util
