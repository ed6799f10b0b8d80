#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "common/stopwatch.hpp"
#include "nbody/simulation/onlooker.hpp"
#include "view/pace.hpp"
#include "view/retake.hpp"
#include "view/stage.hpp"

namespace starstream::view {

struct RecorderOptions {
    FilmLimits limits{};
    bool thorough = false;  ///< it takes a full film's frames, whatever they cost
    bool may_retake = false;
};

/// Films one run onto a stage. Each pass of a bar's calibration starts a new film. If it fails, as it may for
/// want of memory, it says so and looks no more.
class Recorder final : public nbody::Onlooker {
public:
    Recorder(std::shared_ptr<Stage> stage, Caption caption, RecorderOptions options);

    [[nodiscard]] std::int64_t next_look(std::int64_t step) const override;
    void see(const nbody::Sight& sight) override;

    /// A second run for the frames that were skipped, if this one has ended, was brief and skipped many.
    /// Null otherwise, and from then on.
    [[nodiscard]] std::unique_ptr<Retake> retake(const cl_util::Engine& engine);

private:
    /// What it knows of the present pass.
    struct Pass {
        std::int64_t number;
        std::shared_ptr<const Scene> scene;
        Pace pace;
        std::int64_t step;       ///< of the last sight
        std::int64_t looked_at;  ///< of the last frame
        std::optional<Opening> opening{};
        double seconds = 0;  ///< of stepping
        bool finished = false;
    };

    void begin(const nbody::Sight& sight);
    void follow(const nbody::Sight& sight, Pass& pass);
    [[nodiscard]] bool wants(const nbody::Sight& sight, const Pass& pass) const;
    [[nodiscard]] std::vector<SsPhase> read(const nbody::Sight& sight);
    void report(const nbody::Sight& sight, const Pass& pass);

    std::shared_ptr<Stage> stage_;
    Caption caption_;
    RecorderOptions options_;
    std::optional<Pass> pass_;
    Stopwatch since_look_;
    mutable std::int64_t asked_for_ = 0;  ///< by the latest next_look()
    bool failed_ = false;
};

}  // namespace starstream::view
