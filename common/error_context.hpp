#pragma once

#include <string>

#include "common/error.hpp"

namespace starstream {

/// Calls `work`, and puts `place` before the message of any InputError that it throws.
template <typename Work>
auto with_context(const std::string& place, const Work& work) {
    try {
        return work();
    } catch (const InputError& error) {
        throw InputError(place + ": " + error.what());
    }
}

}  // namespace starstream
