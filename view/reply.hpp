#pragma once

#include <memory>
#include <string>

namespace starstream::view {

struct Reply {
    std::string media_type;
    std::shared_ptr<const std::string> body;
};

}  // namespace starstream::view
