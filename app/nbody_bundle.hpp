#pragma once

#include "app/nbody_options.hpp"
#include "app/session.hpp"

namespace starstream::app {

/// Does the runs that --bundle lists, and writes --report. A run that fails is a line of the report.
void simulate_bundle(Session& session, const NbodyOptions& options);

}  // namespace starstream::app
