#include "nbody/output/histogram_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "nbody/output/numbers.hpp"

namespace starstream::nbody {
namespace {

std::size_t written_statistics(const Histogram& histogram) {
    return static_cast<std::size_t>(std::max(histogram.columns, 9) - leading_columns) / 2;
}

/// A survey's numbers keep every bit, so that its file scores as it does.
std::string number(const Histogram& histogram, double value) {
    return histogram.survey && std::isfinite(value) ? fmt::format("{}", value) : fixed(value);
}

std::string vector_line(std::string_view key, const std::optional<Vec3>& v) {
    return v ? fmt::format("{} = {{{}, {}, {}}}\n", key, fixed(v->x, 6), fixed(v->y, 6), fixed(v->z, 6)) : "";
}

std::string header(const Histogram& histogram) {
    std::string text =
        fmt::format("n = {}\nmassPerParticle = {}\ntotalSimulated = {}\nlambdaBins = {}\nbetaBins = {}\n",
                    histogram.count, number(histogram, histogram.particle_mass), histogram.simulated,
                    histogram.lambda_bins, histogram.beta_bins);
    if (histogram.survey) text += format_survey(*histogram.survey);
    text += vector_line("L", histogram.momentum) + vector_line("LErr", histogram.momentum_error);
    // Without blanks, which would cut the list short for MilkyWay@home's client 1.93.
    std::string limits;
    for (const LambdaRange range : histogram.ranges)
        limits += fmt::format("{}{},{}", limits.empty() ? "" : ",", fixed(range.low), fixed(range.high));
    if (!limits.empty()) text += fmt::format("EMDRange = {{{}}}\n", limits);
    if (histogram.smoothing_window > 1)
        text += fmt::format("betaDispBins = {}\n", histogram.smoothing_window);
    if (histogram.has(Statistic::proper_motion_ra)) text += "hasPM = 1\n";
    if (histogram.has(Statistic::distance)) text += "!\n";
    return text;
}

}  // namespace

std::string format_survey(const Survey& survey) {
    const auto triple = [](std::string_view key, Vec3 v) {
        return fmt::format("{} = {{{}, {}, {}}}\n", key, v.x, v.y, v.z);
    };
    const ObserverFrame& frame = survey.frame;
    const auto [phi, theta, psi] = frame.stream_angles.value();
    return fmt::format("sunGCDist = {}\nsunHeight = {}\n", frame.sun_distance, frame.sun_height) +
           triple("sunVel", frame.sun_velocity) +
           (frame.galactic_centre ? triple("galacticCentre", *frame.galactic_centre) : "") +
           triple("streamAngles", {phi, theta, psi}) +
           fmt::format(
               "leftHanded = {:d}\nlambdaLimits = {{{}, {}}}\nbetaLimits = {{{}, {}}}\ntrackDegree = {}\n",
               frame.left_handed, survey.lambda_limits[0], survey.lambda_limits[1], survey.beta_limits[0],
               survey.beta_limits[1], survey.track_degree);
}

std::string format_histogram(const Histogram& histogram, bool enclosed) {
    std::string text = (enclosed ? "<histogram>\n" : "") + header(histogram);
    const auto add = [&](double first, double second) {
        for (const double value : {first, second}) text += ' ' + number(histogram, value);
    };
    std::int64_t rows = 0;
    for (const Bin& bin : histogram.bins) {
        text += bin.used ? '1' : '0';
        add(bin.lambda, bin.beta);
        add(bin.fraction.value, bin.fraction.error);
        for (const Measurement& each : std::span(bin.statistics).first(written_statistics(histogram)))
            add(each.value, each.error);
        text += ++rows % histogram.beta_bins == 0 ? "\n\n" : "\n";
    }
    if (enclosed) text += "</histogram>\n";
    return text;
}

std::string histogram_column_comment(const Histogram& histogram) {
    static constexpr std::array<std::string_view, statistic_count> names = {
        "beta_dispersion", "v_los_dispersion", "v_los", "beta_mean", "distance", "pmdec", "pmra"};
    std::string text = "# use lambda beta fraction fraction_error";
    for (const std::string_view name : std::span(names).first(written_statistics(histogram)))
        text += fmt::format(" {0} {0}_error", name);
    return text + "\n# v_los is in kpc/Gyr, in the Galactic standard of rest\n";
}

}  // namespace starstream::nbody
