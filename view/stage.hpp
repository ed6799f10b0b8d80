// All that the page can ask for. The run's thread writes, the server's threads read, and none of them holds
// the lock for longer than it takes to copy a few pointers.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "view/film.hpp"
#include "view/reply.hpp"
#include "view/scene.hpp"

namespace starstream::view {

/// How far the shown run is.
struct RunStatus {
    std::string device;
    std::int64_t step = 0;
    std::int64_t pass = 0;
    double progress = 0;
    double steps_per_second = 0;
    bool finished = false;
    std::int64_t best_step = 0;  ///< 0 unless tracking has found one
    double best_score = 0;
};

/// How far the bundle is that it belongs to.
struct BundleStatus {
    struct Result {
        std::size_t index;
        double likelihood;
    };

    std::size_t runs = 0;
    std::size_t done = 0;
    std::size_t failed = 0;
    double progress = 0;
    std::vector<Result> best{};  ///< a few, in order
};

class Stage {
public:
    Stage();

    /// Starts a new film.
    void begin(std::shared_ptr<const Scene> scene, std::int64_t step, Film::Frame frame);
    void add(std::int64_t step, Film::Frame frame);
    void report(RunStatus status);
    void report(BundleStatus status);

    /// The latest look's bodies wait here, and are scored only if a page asks. The run takes their memory
    /// back for its next look, and gets none if they have been scored.
    void leave_bodies(std::vector<SsPhase> bodies);
    [[nodiscard]] std::vector<SsPhase> take_bodies();

    /// Whether a page has asked for the status in the last few seconds.
    [[nodiscard]] bool watched() const;

    [[nodiscard]] std::size_t frames() const;

    /// For /, /status, /FILM/scene and /FILM/STEP, where the status names the film and its steps.
    [[nodiscard]] std::optional<Reply> answer(std::string_view path);

private:
    using Clock = std::chrono::steady_clock;

    [[nodiscard]] std::string status();
    void score_bodies();

    std::atomic<Clock::time_point> watched_until_{};

    mutable std::mutex mutex_;
    std::int64_t film_number_;  ///< from the clock, so that a page can tell a new program on the same port
    std::shared_ptr<const Scene> scene_;
    Film film_;
    RunStatus run_;
    std::optional<BundleStatus> bundle_;
    std::vector<SsPhase> unscored_;
    std::optional<double> score_;

    std::mutex scoring_;
    Clock::time_point next_scoring_;
};

}  // namespace starstream::view
