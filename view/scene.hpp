#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "nbody/simulation/simulation.hpp"
#include "view/frame.hpp"

namespace starstream::view {

/// What the page calls a run. Both are users' text.
struct Caption {
    std::string title;
    std::string detail{};
};

/// The bounds on a film.
struct FilmLimits {
    std::size_t bodies = 100'000;
    std::size_t frames = 256;
    std::size_t bytes = std::size_t{64} << 20;
};

/// What stays the same through one pass of a run. It shares nothing with the run, so any thread may use it.
/// Every span holds all the run's bodies, with the stars first.
class Scene {
public:
    Scene(const nbody::Simulation& simulation, std::span<const SsPhase> bodies, Caption caption,
          const FilmLimits& limits);

    [[nodiscard]] const FramePacker& packer() const { return packer_; }

    /// The frames that its film can hold.
    [[nodiscard]] std::size_t capacity() const { return capacity_; }

    /// The description for the page. The first call follows the LMC's orbit, which takes a while.
    [[nodiscard]] const std::string& json() const;

    /// What the run would score if it ended with these bodies. Empty without data, or if it has diverged.
    [[nodiscard]] std::optional<double> score(std::span<const SsPhase> bodies) const;

private:
    [[nodiscard]] std::string describe() const;

    Caption caption_;
    std::size_t count_;
    std::vector<double> star_masses_;
    FramePacker packer_;
    std::size_t capacity_;

    nbody::Dynamics dynamics_;
    double present_time_;
    nbody::ExternalField field_;  ///< without its Lua function
    bool has_galaxy_;
    nbody::Observation observation_;
    std::optional<nbody::HistogramSettings> grid_;
    std::optional<nbody::Scorer> scorer_;

    mutable std::once_flag described_;
    mutable std::string json_;
};

}  // namespace starstream::view
