#include "common/floating_point.hpp"

#include <cfenv>

namespace starstream {

void reset_floating_point_mode() { std::fesetenv(FE_DFL_ENV); }

}  // namespace starstream
