// From the files that the flags name, or from a checkpoint, to a workunit's inputs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/command_files.hpp"
#include "app/nbody_options.hpp"
#include "app/session.hpp"
#include "nbody/scoring/histogram_reader.hpp"
#include "nbody/simulation/files.hpp"
#include "nbody/workunit/load_model.hpp"

namespace starstream::app {

struct NamedText {
    std::string name;
    std::string text;
};

/// All that decides a result. A checkpoint holds it, so that a run can resume without -f or --seed.
struct NbodyInvocation {
    NamedText script;
    std::vector<std::string> arguments{};
    std::uint32_t seed = 0;
    std::uint32_t draw = 0;
    std::optional<NamedText> data{};
};

[[nodiscard]] std::string encode(const NbodyInvocation& invocation);

/// Reads the files of -f and -h, and takes what the flags leave open from the first that fits them
/// of the `stored` invocations.
[[nodiscard]] NbodyInvocation gather_invocation(const CommandFiles& files, const NbodyOptions& options,
                                                const std::vector<std::string>& stored);

[[nodiscard]] nbody::WorkunitInputs workunit_inputs(const Session& session, const CommandFiles& files,
                                                    const NbodyOptions& options,
                                                    const NbodyInvocation& invocation);

[[nodiscard]] nbody::Snapshots snapshots(const Session& session, const NbodyOptions& options);

}  // namespace starstream::app
