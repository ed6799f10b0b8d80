#include "app/progress_bar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace starstream::app {
namespace {

constexpr std::size_t bar_width = 30;
constexpr double long_run_seconds = 2;
constexpr double redraw_seconds = 0.2;
constexpr double fraction_per_line = 0.05;
constexpr const char* erase_line = "\r\x1b[K";

std::string clock_time(double seconds) {
    constexpr double longest = 9999 * 3600.0;
    const auto whole = std::lround(std::clamp(seconds, 0.0, longest));
    if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
    return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

std::string progress_line(double fraction, double seconds, std::optional<double> seconds_left) {
    const double done = std::clamp(fraction, 0.0, 1.0);
    const auto filled = static_cast<std::size_t>(done * bar_width);
    return fmt::format("[{}{}] {:5.1f}%  {} done, {} left", std::string(filled, '#'),
                       std::string(bar_width - filled, '.'), done < 1 ? std::min(100 * done, 99.9) : 100,
                       clock_time(seconds), seconds_left ? clock_time(*seconds_left) : "?");
}

ProgressBar::ProgressBar(bool asked_for, bool terminal) : asked_for_(asked_for), terminal_(terminal) {
    outer_sink_ = log::set_sink([this](log::Level level, std::string_view message) {
        const std::scoped_lock lock(screen_mutex_);
        erase();
        outer_sink_(level, message);
    });
}

ProgressBar::~ProgressBar() {
    log::set_sink(outer_sink_);
    if (on_screen_) std::fputc('\n', stderr);
}

void ProgressBar::restart_estimate(double fraction, double seconds) { origin_ = {fraction, seconds}; }

void ProgressBar::update(double fraction, double seconds) {
    if (fraction < 1 && due({fraction, seconds})) draw({fraction, seconds});
}

void ProgressBar::finish(double seconds) {
    if (asked_for_ || drawn_) draw({1, seconds});
}

bool ProgressBar::due(Point now) const {
    if (!asked_for_ && !(terminal_ && now.seconds >= long_run_seconds)) return false;
    if (!drawn_) return true;
    if (now.seconds - drawn_->seconds < redraw_seconds) return false;
    return terminal_ || now.fraction - drawn_->fraction >= fraction_per_line;
}

void ProgressBar::draw(Point now) {
    std::optional<double> left;
    if (now.fraction >= 1) {
        left = 0;
    } else if (now.fraction > origin_.fraction) {
        left = (now.seconds - origin_.seconds) / (now.fraction - origin_.fraction) * (1 - now.fraction);
    }
    const std::string line = progress_line(now.fraction, now.seconds, left);
    const std::scoped_lock lock(screen_mutex_);
    std::fputs((terminal_ ? erase_line + line : line + '\n').c_str(), stderr);
    on_screen_ = terminal_;
    drawn_ = now;
}

void ProgressBar::erase() {
    if (on_screen_) std::fputs(erase_line, stderr);
    on_screen_ = false;
}

}  // namespace starstream::app
