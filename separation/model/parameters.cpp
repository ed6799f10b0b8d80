#include "separation/model/parameters.hpp"

#include <fmt/core.h>

#include <cmath>

#include "common/error.hpp"

namespace starstream::separation {
namespace {

std::string to_lua(const Background& background) {
    const bool old_model = background.r0 != standard_r0;
    if (old_model && background.f != 1) {
        throw InputError("no parameter file holds both an epsilon below 1 and an r0 other than 12");
    }
    std::string text = old_model ? fmt::format("q = {}, r0 = {}", background.q, background.r0)
                                 : fmt::format("epsilon = {}, q = {}", background.f, background.q);
    if (background.inner_power != 1 || background.outer_power != 1) {
        text +=
            fmt::format(", innerPower = {}, outerPower = {}", background.inner_power, background.outer_power);
    }
    if (has_quadratic_term(background)) {
        text += fmt::format(", a = {}, b = {}, c = {}", background.a, background.b, background.c);
    }
    return text;
}

std::string to_lua(const Range& range, const char* axis) {
    return fmt::format("{0}_min = {1}, {0}_max = {2}, {0}_steps = {3}", axis, range.min, range.max,
                       range.steps);
}

}  // namespace

Model Parameters::with(std::span<const double> set) const {
    if (set.size() != free.size()) {
        throw InputError(fmt::format("a set holds {} numbers, not {}", free.size(), set.size()));
    }
    Model changed = model;
    for (std::size_t i = 0; i < set.size(); ++i) {
        const FreeParameter& parameter = free[i];
        if (!std::isfinite(set[i])) {
            throw InputError(fmt::format("{} (number {} of the set) is not finite", parameter.name, i + 1));
        }
        if (parameter.background_member != nullptr) changed.background.*parameter.background_member = set[i];
        if (parameter.stream_member != nullptr) {
            changed.streams.at(parameter.stream).*parameter.stream_member = set[i];
        }
    }
    validate(changed);
    return changed;
}

std::vector<FreeParameter> usual_set(const Model& model, bool old_model) {
    std::vector<FreeParameter> set;
    const auto add = [&](const char* name, double Background::*member) {
        set.push_back({.name = name, .background_member = member, .value = model.background.*member});
    };
    if (!old_model) add("f", &Background::f);
    add("q", &Background::q);
    if (old_model) add("r0", &Background::r0);
    for (std::size_t k = 0; k < model.streams.size(); ++k) {
        for (const auto& [name, member] : stream_fields) {
            set.push_back(
                {.name = name, .stream_member = member, .stream = k, .value = model.streams[k].*member});
        }
    }
    return set;
}

std::string to_lua(const Survey& survey, const Model& model) {
    std::string text = fmt::format("wedge = {}\nconvolve = {}\n\nbackground = {{ {} }}\n\nstreams = {{\n",
                                   survey.wedge, survey.convolve, to_lua(model.background));
    for (const Stream& stream : model.streams) {
        text +=
            fmt::format("   {{ epsilon = {}, mu = {}, r = {},\n     theta = {}, phi = {}, sigma = {} }},\n",
                        stream.epsilon - model.background.log_weight, stream.mu, stream.r, stream.theta,
                        stream.phi, stream.sigma);
    }
    text += "}\n\narea = {\n";
    for (const Area& area : survey.areas) {
        text += fmt::format("   {{ {},\n     {},\n     {} }},\n", to_lua(area.r, "r"), to_lua(area.mu, "mu"),
                            to_lua(area.nu, "nu"));
    }
    return text + "}\n";
}

}  // namespace starstream::separation
