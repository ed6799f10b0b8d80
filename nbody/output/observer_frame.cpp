#include "nbody/output/observer_frame.hpp"

#include <fmt/core.h>

#include <cmath>

#include "common/text_input.hpp"

namespace starstream::nbody {
namespace {

constexpr std::string_view separators = " \t\r\n,;=\"";

std::string_view word_after(std::string_view text, std::string_view key) {
    while (!text.empty()) {
        if (next_word(text, separators) == key) return next_word(text, separators);
    }
    return {};
}

std::optional<double> quantity(std::string_view text, std::string_view key, std::string_view unit) {
    const std::string_view word = word_after(text, key);
    if (!word.ends_with(unit)) return std::nullopt;
    const std::optional<double> value = parse_number(word.substr(0, word.size() - unit.size()));
    return value && std::isfinite(*value) ? value : std::nullopt;
}

}  // namespace

std::string format_frame(const ObserverFrame& frame) {
    const Vec3 v = frame.sun_velocity;
    std::string text =
        fmt::format("sunGCDist = {}kpc  sunVelx = {}kpc/Gyr  sunVely = {}kpc/Gyr  sunVelz = {}kpc/Gyr",
                    frame.sun_distance, v.x, v.y, v.z);
    if (frame.sun_height != 0) text += fmt::format("  sunHeight = {}kpc", frame.sun_height);
    if (const std::optional<Vec3> centre = frame.galactic_centre)
        text += fmt::format("  centreRA = {}deg  centreDec = {}deg  roll = {}deg", centre->x, centre->y,
                            centre->z);
    if (frame.stream_angles) {
        const auto [phi, theta, psi] = *frame.stream_angles;
        text += fmt::format("  phi = {}deg  theta = {}deg  psi = {}deg", phi, theta, psi);
    }
    return text + fmt::format("  leftHanded = {}", frame.left_handed);
}

std::optional<ObserverFrame> find_frame(std::string_view header) {
    const auto distance = quantity(header, "sunGCDist", "kpc");
    const auto x = quantity(header, "sunVelx", "kpc/Gyr");
    const auto y = quantity(header, "sunVely", "kpc/Gyr");
    const auto z = quantity(header, "sunVelz", "kpc/Gyr");
    const std::string left_handed = lower_case(word_after(header, "leftHanded"));
    if (!distance || !x || !y || !z || (left_handed != "true" && left_handed != "false")) return std::nullopt;

    ObserverFrame frame{*distance, {*x, *y, *z}, std::nullopt, left_handed == "true"};
    const auto phi = quantity(header, "phi", "deg");
    const auto theta = quantity(header, "theta", "deg");
    const auto psi = quantity(header, "psi", "deg");
    if (phi && theta && psi) frame.stream_angles = {*phi, *theta, *psi};
    frame.sun_height = quantity(header, "sunHeight", "kpc").value_or(0);
    const auto right_ascension = quantity(header, "centreRA", "deg");
    const auto declination = quantity(header, "centreDec", "deg");
    const auto roll = quantity(header, "roll", "deg");
    if (right_ascension && declination && roll)
        frame.galactic_centre = {*right_ascension, *declination, *roll};
    return frame;
}

}  // namespace starstream::nbody
