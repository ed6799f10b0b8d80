// One quantity of a stream's stars, as a polynomial along the stream with Gaussian scatter about it.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "nbody/scoring/histogram.hpp"

namespace starstream::nbody {

/// One star's value.
struct TrackPoint {
    double along;  ///< from the centre of the bin in hand, in bin widths
    double value;
    double variance;  ///< of its measurement
    double weight;
};

/// Weighted least squares, together with the intrinsic variance that best explains what the measurement
/// errors leave over (restricted maximum likelihood). A point of weight 0 has no part in it.
class TrackFit {
public:
    /// Some point must have weight. `correction` multiplies the squared residuals, to undo a cut.
    TrackFit(std::vector<TrackPoint> points, std::size_t degree, double correction = 1);

    [[nodiscard]] const std::vector<TrackPoint>& points() const { return points_; }
    [[nodiscard]] double residual(const TrackPoint& point) const;

    /// The variance of a point about the track: the stream's own, and its measurement's.
    [[nodiscard]] double scatter(const TrackPoint& point) const;

    /// The stream's own deviation about the track.
    [[nodiscard]] Measurement dispersion() const;

    /// The track's mean over the bin, moved by the mean residual of the first `own` points, which are the
    /// bin's. So any others lend it only the slope and the curvature.
    [[nodiscard]] Measurement mean(std::size_t own) const;

private:
    using Terms = std::array<double, max_track_degree + 1>;

    /// The polynomials that are orthogonal under the weights, at one place. Those not in use are 0.
    [[nodiscard]] Terms basis(double along) const;
    void fit_track();
    void fit_variance(double correction);

    std::vector<TrackPoint> points_;
    std::vector<double> precisions_;  ///< 1 / scatter(), up to a factor
    std::size_t degree_;

    // The recurrence q[k + 1] = (x - shift[k]) q[k] - ratio[k] q[k - 1] (Forsythe 1957).
    std::size_t terms_ = 0;
    Terms shifts_{};
    Terms ratios_{};
    Terms inverse_norms_{};
    Terms coefficients_{};

    double variance_ = 0;
    double variance_error_ = 0;
    double least_scatter_ = 0;
};

}  // namespace starstream::nbody
