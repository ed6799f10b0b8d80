#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "common/log.hpp"

namespace starstream::app {

/// Such as "[########............]  42.0%  0:12 done, 0:17 left".
[[nodiscard]] std::string progress_line(double fraction, double seconds, std::optional<double> seconds_left);

/// Progress on standard error. On a terminal it is one line that is redrawn and makes way for log
/// messages, and a long run gets it unasked. Elsewhere it is a few lines, if asked for.
class ProgressBar {
public:
    ProgressBar(bool asked_for, bool terminal);
    ~ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    /// Forgets the pace so far: a job starts, or has moved to another device.
    void restart_estimate(double fraction, double seconds);

    /// `seconds` is the time worked so far.
    void update(double fraction, double seconds);
    void finish(double seconds);

private:
    struct Point {
        double fraction = 0;
        double seconds = 0;
    };

    [[nodiscard]] bool due(Point now) const;
    void draw(Point now);
    void erase();

    bool asked_for_;
    bool terminal_;
    Point origin_;
    std::optional<Point> drawn_;

    std::mutex screen_mutex_;  ///< a log message may come from any thread
    bool on_screen_ = false;
    log::Sink outer_sink_;
};

}  // namespace starstream::app
