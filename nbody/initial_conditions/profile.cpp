#include "nbody/initial_conditions/profile.hpp"

#include <algorithm>

#include "nbody/key_checks.hpp"

namespace starstream::nbody {

Profile::Profile(const Dwarf& dwarf, const Sampling& sampling)
    : shape_(dwarf, sampling.level, sampling.smooth_core), taper_(sampling.taper) {
    const double default_bound = shape_.default_bound(sampling.scale_sum);
    bound_ = sampling.bound > 0 ? sampling.bound : default_bound;
    KeyChecks{"a dwarf's component"}.require(bound_ > 0 || dwarf.rcut == 0, "rcut",
                                             "small enough to leave a sampling bound", dwarf.rcut);
    if (dwarf.kind == DwarfKind::king) bound_ = std::min(bound_, default_bound);
    reach_ = std::max({bound_, default_bound, dwarf.rcut});

    const double within = taper_ ? shape_.mass_within(bound_, [this](double r) { return density(r); })
                                 : shape_.mass_within(bound_);
    const bool simple = dwarf.kind == DwarfKind::plummer || dwarf.kind == DwarfKind::general_hernquist;
    const bool carries_all = sampling.whole_mass ? simple || dwarf.kind == DwarfKind::einasto
                                                 : simple && sampling.level < 97 && sampling.bound == 0;
    body_mass_ = carries_all ? dwarf.mass : within;
    if (carries_all && (taper_ || sampling.as_carried)) factor_ = dwarf.mass / within;
}

Curve Profile::density(double r) const {
    if (!taper_) return factor_ * shape_.at(r);
    if (r >= bound_) return {};
    // (1 - (r / bound)^4)^3 spares the inner parts, and ends gently enough for a finite f(E).
    const double x = r / bound_;
    const Curve root = {1 - x * x * x * x, -4 * x * x * x / bound_, -12 * x * x / (bound_ * bound_)};
    return factor_ * shape_.at(r) * (root * root * root);
}

std::optional<double> Profile::edge() const {
    if (taper_) return bound_;
    if (shape_.dwarf().kind == DwarfKind::king) return shape_.dwarf().scale_length;
    return std::nullopt;
}

double Profile::finest_scale() const { return std::min(shape_.finest_scale(), bound_); }

}  // namespace starstream::nbody
