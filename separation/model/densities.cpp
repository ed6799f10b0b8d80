#include "separation/model/densities.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "common/maths.hpp"

namespace starstream::separation {
namespace {

static_assert(limits::streams == SEP_MAX_STREAMS);

SepDensity halo_density(const Background& background, const Options& options) {
    const bool hernquist = background.inner_power == 1 && background.outer_power == 1;
    SepDensity density{};
    density.kind = hernquist ? SEP_HERNQUIST : SEP_HALO;
    if (options.broken_power_law) density.kind = SEP_BROKEN;
    density.inverse_q = 1 / std::abs(background.q);
    density.r0 = background.r0;
    density.inner = background.inner_power;
    density.outer = background.outer_power;
    return density;
}

SepDensity stream_density(const Stream& stream, const StripeFrame& frame) {
    const SepAngle theta = make_angle(stream.theta);
    const SepAngle phi = make_angle(stream.phi);
    const double unit = std::sqrt(SEP_LOG2_E / 2) / std::abs(stream.sigma);
    const Vec3 towards_axis = frame.direction({stream.mu, 0});
    SepDensity density{};
    density.kind = SEP_STREAM;
    density.across_x = unit * Vec3{theta.cos * phi.cos, theta.cos * phi.sin, -theta.sin};
    density.across_y = unit * Vec3{-phi.sin, phi.cos, 0};
    density.sun_x = -stream.r * dot(towards_axis, density.across_x);
    density.sun_y = -stream.r * dot(towards_axis, density.across_y);
    return density;
}

}  // namespace

std::vector<SepDensity> densities_of(const Model& model, const Options& options, const StripeFrame& frame) {
    const Background& background = model.background;
    std::vector<SepDensity> densities(SEP_FIRST_STREAM_ROW);
    densities[SEP_HALO_ROW] = halo_density(background, options);
    if (!options.broken_power_law) densities[SEP_DISK_ROW].kind = SEP_DISK;
    if (!options.broken_power_law && has_quadratic_term(background)) {
        SepDensity& quadratic = densities[SEP_QUADRATIC_ROW];
        quadratic.kind = SEP_QUADRATIC;
        quadratic.a = background.a;
        quadratic.b = background.b;
        quadratic.c = background.c;
    }
    for (const Stream& stream : model.streams) densities.push_back(stream_density(stream, frame));
    return densities;
}

bool same_bits(const SepDensity& a, const SepDensity& b) {
    using Bits = std::array<ss_u64, sizeof(SepDensity) / sizeof(ss_u64)>;
    return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
}

double halo_coefficient(const Model& model, const Options& options) {
    return options.broken_power_law ? 1 : model.background.f;
}

std::vector<double> weights_of(const Model& model) {
    std::vector<double> weights = {maths::exp(model.background.log_weight)};
    for (const Stream& stream : model.streams) weights.push_back(maths::exp(stream.epsilon));
    return weights;
}

double total_weight(const Model& model) {
    const std::vector<double> weights = weights_of(model);
    return std::accumulate(weights.begin(), weights.end(), 0.0);
}

SepMixture mixture_of(const Model& model, const Options& options, std::span<const double> integrals) {
    SepMixture mixture{};
    mixture.streams = static_cast<ss_i64>(model.streams.size());
    mixture.halo = halo_coefficient(model, options);
    mixture.disk = 1 - mixture.halo;
    mixture.total_weight = total_weight(model);
    const std::vector<double> weights = weights_of(model);
    for (std::size_t k = 0; k < weights.size(); ++k) mixture.factor[k] = weights[k] / integrals[k];
    return mixture;
}

}  // namespace starstream::separation
