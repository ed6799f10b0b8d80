#include "view/page.hpp"

namespace starstream::view {

std::string_view page() {
    return
#include "page.inc"
        ;
}

}  // namespace starstream::view
