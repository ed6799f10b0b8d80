// What a parameter file describes: a stripe of the survey, and a model of the stars in it.
// docs/separation.md has the equations. Lengths are kpc; mu and nu are degrees, theta and phi radians.
#pragma once

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

namespace starstream::separation {

namespace limits {
inline constexpr std::size_t stars = 10'000'000;
inline constexpr std::size_t streams = 64;
inline constexpr std::size_t areas = 64;
inline constexpr std::size_t sets = 100'000;
inline constexpr std::size_t star_file_bytes = 100 * stars;
inline constexpr std::size_t bundle_file_bytes = 128 << 20;
inline constexpr std::size_t parameter_file_bytes = 1 << 20;
inline constexpr int convolve = 256;
inline constexpr int steps = 20'000;            ///< on one axis of one area
inline constexpr int radial_steps = 100'000;    ///< of all areas together
inline constexpr double least_magnitude = -20;  ///< 0.03 AU
inline constexpr double greatest_magnitude = 50;
}  // namespace limits

/// A Gaussian cylinder about a straight axis.
struct Stream {
    double epsilon = 0;  ///< the logarithm of its weight
    double mu = 0;       ///< with r, a point of the axis, in the stripe's plane
    double r = 0;
    double theta = 0;  ///< with phi, the axis's direction in Galactic coordinates
    double phi = 0;
    double sigma = 0;
};

/// In the order of a set.
inline constexpr std::array<std::pair<const char*, double Stream::*>, 6> stream_fields = {{
    {"epsilon", &Stream::epsilon},
    {"mu", &Stream::mu},
    {"r", &Stream::r},
    {"theta", &Stream::theta},
    {"phi", &Stream::phi},
    {"sigma", &Stream::sigma},
}};

inline constexpr double standard_r0 = 12;

struct Background {
    double f = 1;  ///< the halo's coefficient, `epsilon` in Lua; the disk has 1 - f
    double q = 1;
    double r0 = standard_r0;  ///< only the old model changes it
    double inner_power = 1;
    double outer_power = 1;
    double a = 0;  ///< a g^2 + b g + c is added to the halo
    double b = 0;
    double c = 0;
    double log_weight = 0;  ///< only the old model changes it
};

[[nodiscard]] inline bool has_quadratic_term(const Background& background) {
    return background.a != 0 || background.b != 0 || background.c != 0;
}

struct Model {
    Background background;
    std::vector<Stream> streams;
};

struct Range {
    double min = 0;
    double max = 0;
    int steps = 0;

    [[nodiscard]] double step() const { return (max - min) / steps; }
    bool operator==(const Range&) const = default;
};

struct Area {
    Range r;  ///< g magnitudes
    Range mu;
    Range nu;
};

struct Survey {
    int wedge = 0;
    int convolve = 120;
    std::vector<Area> areas;  ///< the stripe, then its cuts
};

enum class Integral { fast, direct };

/// The choices that no parameter file holds.
struct Options {
    bool modfit = false;            ///< the two-sided magnitude kernel and the colour completeness
    bool broken_power_law = false;  ///< in place of halo, disk and quadratic term
    Integral integral = Integral::fast;
};

/// Each throws InputError, naming the field, for a value that is refused or past a limit.
void validate(const Background& background);
void validate(const Stream& stream);
void validate(const Model& model);
void validate(const Survey& survey);
void validate_convolve(int convolve);
/// `axis` is "r", "mu" or "nu".
void validate(const Range& range, const char* axis);

/// `value` without its fraction. Throws InputError, naming `field`, if no int holds it.
[[nodiscard]] int truncated(double value, const char* field);

}  // namespace starstream::separation
