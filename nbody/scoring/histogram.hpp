#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/vec3.hpp"
#include "nbody/scoring/observer_frame.hpp"

namespace starstream::nbody {

/// The most bins in one histogram: enough for the whole sky at half a degree.
inline constexpr std::int64_t max_histogram_bins = 1 << 18;

/// What a bin holds besides its count, in the order of a file's columns.
enum class Statistic {
    beta_dispersion,
    velocity_dispersion,
    velocity_mean,
    beta_mean,
    distance,
    proper_motion_dec,
    proper_motion_ra
};
inline constexpr std::size_t statistic_count = 7;

/// A mean or a dispersion needs more values than this.
inline constexpr double too_few_values = 10;

struct Measurement {
    double value = 0;
    double error = -1;  ///< 0 or less means that there is no value

    [[nodiscard]] bool has_value() const { return error > 0; }
    bool operator==(const Measurement&) const = default;
};

struct Bin {
    bool used = true;   ///< false takes a bin of the data out of the comparison
    double lambda = 0;  ///< the centre, in degrees
    double beta = 0;
    Measurement fraction;  ///< of the histogram's count
    std::array<Measurement, statistic_count> statistics{};

    Measurement& operator[](Statistic s) { return statistics[static_cast<std::size_t>(s)]; }
    const Measurement& operator[](Statistic s) const { return statistics[static_cast<std::size_t>(s)]; }
    bool operator==(const Bin&) const = default;
};

/// A stretch of the stream, in degrees.
struct LambdaRange {
    double low = 0;
    double high = 0;

    bool operator==(const LambdaRange&) const = default;
};

/// Pairs the limits, each rounded to single precision as MilkyWay@home stores them. Throws
/// InputError, naming `EMDRange`, if one is unpaired or not finite, or a pair is reversed.
[[nodiscard]] std::vector<LambdaRange> pair_ranges(std::span<const double> limits);

inline constexpr std::int64_t max_track_degree = 2;

/// How a histogram's stars were measured. A catalogue's data record it, and so do the models for them.
struct Survey {
    ObserverFrame frame;                    ///< it has stream angles
    std::array<double, 2> lambda_limits{};  ///< the grid's start and end
    std::array<double, 2> beta_limits{};
    std::int64_t track_degree = 0;

    bool operator==(const Survey&) const = default;
};

/// A row starts with use, lambda, beta, the fraction and its error. Each statistic then takes two columns.
inline constexpr int leading_columns = 5;

struct Histogram {
    std::string name;            ///< for messages
    std::int64_t count = 0;      ///< `n`: the objects in the bins
    std::int64_t simulated = 0;  ///< `totalSimulated`: the light bodies, binned or not
    double particle_mass = 0;
    std::int64_t lambda_bins = 0;
    std::int64_t beta_bins = 0;
    int columns = 19;  ///< the file layout: 4, 5, 7, 9, 15 or 19

    std::vector<LambdaRange> ranges;     ///< `EMDRange`
    std::int64_t smoothing_window = 1;   ///< `betaDispBins`
    std::optional<Vec3> momentum;        ///< `L`: the mean of x cross v, kpc^2/Gyr
    std::optional<Vec3> momentum_error;  ///< `LErr`; a simulation's is the scatter of its stars

    std::optional<Survey> survey;

    std::vector<Bin> bins;  ///< beta varies fastest

    /// Whether the layout has columns for a statistic.
    [[nodiscard]] bool has(Statistic statistic) const;

    /// The objects in a bin; observed counts need not be whole.
    [[nodiscard]] double objects(std::size_t bin) const {
        return bins[bin].fraction.value * static_cast<double>(count);
    }

    /// The error of objects().
    [[nodiscard]] double count_error(std::size_t bin) const {
        return bins[bin].fraction.error * static_cast<double>(count);
    }

    /// Throws InputError with the name and `cause`.
    [[noreturn]] void refuse(std::string_view cause) const;

    bool operator==(const Histogram&) const = default;
};

}  // namespace starstream::nbody
