// The files that a simulation writes. Each is written whole or not at all.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "common/file_guard.hpp"
#include "nbody/output/body_file.hpp"
#include "nbody/simulation/model.hpp"

namespace starstream::nbody {

class Simulation;
struct Outcome;

/// How a front end wants a run's files.
struct FileStyle {
    bool enclosed = false;  ///< between <bodies> or <histogram> tags, as a BOINC server expects
    BodyColumns columns = BodyColumns::by_workunit;
};

/// The files of `-o` and `-z`. Declare them to the run's guard first.
void write_bodies(const std::string& path, const Simulation& simulation, std::span<const Body> bodies,
                  FileStyle style);
void write_histogram(const std::string& path, const Simulation& simulation, const Outcome& outcome,
                     FileStyle style);

/// The body files of `InitialOutput` and `MultiOutput`.
struct Snapshots {
    /// The path for a file of a given name. Unset, none is written.
    std::function<std::string(const std::string&)> path{};
    std::shared_ptr<FileGuard> guard{};
    FileStyle style{};

    /// Refuses a run of which any snapshot would replace another of its files, or the next cannot be written.
    void check(const Simulation& simulation) const;

    /// Whether one is due before the step that follows `step` steps, and the writing of those that are.
    [[nodiscard]] bool due(const Simulation& simulation, std::int64_t step) const;
    void write(const Simulation& simulation) const;
};

}  // namespace starstream::nbody
