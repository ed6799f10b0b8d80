// How the survey blurs and thins the stars: the spread of absolute magnitudes, and the completeness.
#pragma once

#include <vector>

#include "separation/model/star_terms.h"

namespace starstream::separation {

/// Point j of a star at apparent distance r has the weight
/// at(r).scale * sep_point_weight(points()[j], at(r).sharpness).
class MagnitudeKernel {
public:
    /// `convolve` is even.
    MagnitudeKernel(int convolve, bool modfit);

    [[nodiscard]] const std::vector<SepPoint>& points() const { return points_; }
    [[nodiscard]] SepBlur at(double distance) const;
    /// The bounds of at().sharpness.
    [[nodiscard]] double least_sharpness() const;
    [[nodiscard]] double greatest_sharpness() const;

private:
    bool modfit_;
    std::vector<SepPoint> points_;
};

}  // namespace starstream::separation
