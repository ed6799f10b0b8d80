#pragma once

#include <optional>
#include <string>

#include "app/flags.hpp"
#include "app/session.hpp"
#include "cl_util/request.hpp"

namespace starstream::app {

/// What the flags of both applications say. None changes a result.
struct RunOptions {
    cl_util::EngineRequest engine;
    GpuSettings gpu;
    std::string result_file;
    bool progress = false;
    bool verbose = false;

    std::string checkpoint_file;
    double checkpoint_seconds = 900;  ///< negative turns checkpoints off
    bool ignore_checkpoint = false;
    bool keep_checkpoint = false;
};

/// Adds every flag about devices, threads, pacing, checkpoints, progress, diagnostics and --result,
/// with the letters of the session's application. That leaves to a command:
///
///     nbody       -f -h -z -o -m -t -x -b -e -s -S -V -D -Q -A -v -a, the later match switches, the viewer's
///     separation  -a -s -f -y -o -e -t --integral
void add_run_flags(Flags& flags, const Session& session, RunOptions& options);

/// The volunteer's preferences for a GPU task, overridden by the flags.
[[nodiscard]] GpuSettings gpu_settings(const Session& session, const RunOptions& options);

/// The device that the flags, the client's grant and the volunteer's preferences ask for together.
[[nodiscard]] cl_util::EngineRequest engine_request(const Session& session, const RunOptions& options);

}  // namespace starstream::app
