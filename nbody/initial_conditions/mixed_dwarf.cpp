// A dwarf of stars and a dark halo, each in equilibrium in the well of both.
#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "common/log.hpp"
#include "nbody/initial_conditions/distribution.hpp"
#include "nbody/initial_conditions/generators.hpp"
#include "nbody/initial_conditions/placement.hpp"

namespace starstream::nbody {
namespace {

constexpr double misfit_to_warn_of = 0.02;
constexpr std::size_t bodies_per_task = 4096;

struct Component {
    std::string_view key;
    Dwarf dwarf;
    std::size_t first;
    std::size_t count;
    std::int32_t type;
    double bound;
};

void validate(const Component& component, std::string_view generator, std::size_t all_bodies,
              const DwarfModel& model) {
    const std::string name = fmt::format("{}: {}", generator, component.key);
    validate(component.dwarf, name);
    if (component.dwarf.kind == DwarfKind::einasto && model.level == oldest_level)
        throw InputError(
            name +
            " is an einasto profile, which version 1.93 cannot sample; set nbodyMinVersion = \"1.97\"");
    KeyChecks{generator}.not_negative("samplingBounds", component.bound);
    if (component.dwarf.kind == DwarfKind::king && component.count > 0 && component.count < all_bodies &&
        !model.options.king_in_halo)
        throw InputError(name +
                         " is a king model, so the other component can have no bodies; see 'nbody_baryon'");
    if (component.dwarf.mass == 0 && component.count > 0) {
        throw InputError(
            fmt::format("{} has {} bodies but no mass; see 'nbody_baryon'", name, component.count));
    }
}

/// Turns a uniform direction of motion towards or away from `outward`, so that it follows the anisotropy.
Vec3 steered(Vec3 direction, Vec3 outward, const Anisotropy& anisotropy, const Motion& motion) {
    const double uniform = dot(direction, outward);
    const Vec3 across = direction - uniform * outward;
    if (!(length(across) > 0)) return direction;
    const double cosine = std::copysign(anisotropy.cosine(motion, std::min(std::abs(uniform), 1.0)), uniform);
    return cosine * outward + std::sqrt(1 - cosine * cosine) / length(across) * across;
}

/// Gives each body a position and a velocity about the origin. All draws are made first, in body order,
/// so that the threads cannot change them.
void draw(std::span<Body> bodies, const Distribution& distribution, Random& random, ThreadPool* threads) {
    std::vector<std::array<double, 2>> quantiles(bodies.size());
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        quantiles[i] = {random.close_open(), random.close_open()};
        bodies[i].position = random_direction(random);
        bodies[i].velocity = random_direction(random);
    }
    const auto stretch = [&](std::size_t begin, std::size_t end, int /*thread*/) {
        for (std::size_t i = begin; i < end; ++i) {
            const Motion motion = distribution.at(quantiles[i][0], quantiles[i][1]);
            Body& body = bodies[i];
            if (const auto& anisotropy = distribution.anisotropy())
                body.velocity = steered(body.velocity, body.position, *anisotropy, motion);
            body.position = motion.radius * body.position;
            body.velocity = motion.speed * body.velocity;
        }
    };
    if (threads != nullptr) {
        threads->for_ranges(bodies.size(), bodies_per_task, stretch);
    } else {
        stretch(0, bodies.size(), 0);
    }
}

/// Makes the second half the mirror image of the first. An odd body is left at rest at the origin.
void mirror(std::span<Body> bodies) {
    const std::size_t pairs = bodies.size() / 2;
    for (std::size_t i = 0; i < pairs; ++i) {
        bodies[pairs + i].position = -bodies[i].position;
        bodies[pairs + i].velocity = -bodies[i].velocity;
    }
}

/// A few distant bodies would decide the centre of mass, and centring would then move the density's peak
/// off the origin. A position is as likely as its opposite, so from the farthest body inward, each takes
/// the side that brings the centre of mass nearer.
void counterpoise(std::span<Body> bodies) {
    std::vector<std::pair<double, std::size_t>> order(bodies.size());
    for (std::size_t i = 0; i < bodies.size(); ++i)
        order[i] = {-dot(bodies[i].position, bodies[i].position), i};
    std::sort(order.begin(), order.end());
    Vec3 sum{};
    for (const auto& entry : order) {
        Vec3& position = bodies[entry.second].position;
        if (dot(sum, position) > 0) position = -position;
        sum += position;
    }
}

/// Moves the mean position and the mean velocity to the origin.
void centre(std::span<Body> bodies) {
    Vec3 position{};
    Vec3 velocity{};
    for (const Body& body : bodies) {
        position += body.position;
        velocity += body.velocity;
    }
    position = position / static_cast<double>(bodies.size());
    velocity = velocity / static_cast<double>(bodies.size());
    for (Body& body : bodies) {
        body.position -= position;
        body.velocity -= velocity;
    }
}

void report(std::string_view generator, const Component& component, const Profile& profile,
            const Distribution& distribution) {
    if (profile.body_mass() != component.dwarf.mass) {
        log::note(fmt::format(
            "{}: the bodies of {} carry a mass of {:.6g} within {:.4g} kpc; its 'mass' is {:g}", generator,
            component.key, profile.body_mass(), profile.bound(), component.dwarf.mass));
    }
    if (const auto& anisotropy = distribution.anisotropy()) {
        (anisotropy->misfit() > misfit_to_warn_of ? log::warning : log::note)(
            fmt::format("{}: {} has no isotropic equilibrium, and takes an anisotropic one that has its "
                        "density to {:.1f}%",
                        generator, component.key, 100 * anisotropy->misfit()));
    } else if (distribution.negative_share() > negligible_share) {
        log::warning(
            fmt::format("{}: {} has no isotropic equilibrium: {:.2g}% of its bodies are drawn where "
                        "the distribution function is negative",
                        generator, component.key, 100 * distribution.negative_share()));
    }
}

/// For each component, the softening of its pull on bodies of `type`.
std::vector<double> softenings_on(std::int32_t type, std::span<const Component> components,
                                  const Softening& softening) {
    std::vector<double> eps2(components.size());
    for (std::size_t c = 0; c < components.size(); ++c) {
        // Bodies of a type that the table lacks are refused only if they reach the run.
        const bool listed = softening.covers(type) && softening.covers(components[c].type);
        eps2[c] = listed ? softening.between(type, components[c].type) : softening.least();
    }
    return eps2;
}

/// The components that make the well.
std::vector<Component> massive_components(std::string_view generator,
                                          const std::array<std::string_view, 2>& keys, std::size_t count,
                                          const DwarfModel& model) {
    std::vector<Component> components;
    components.push_back({keys[0], model.stars, 0, model.star_count, star_type, model.bounds[0]});
    components.push_back(
        {keys[1], model.halo, model.star_count, count - model.star_count, dark_type, model.bounds[1]});
    for (const Component& component : components) validate(component, generator, count, model);
    if (count == 0) return {};
    const bool has_king = std::ranges::any_of(components, [](const Component& component) {
        return component.dwarf.kind == DwarfKind::king && component.count > 0;
    });
    const bool needs_bodies = model.softening || has_king;
    std::erase_if(components, [&](const Component& component) {
        if (component.dwarf.mass == 0) return true;
        if (component.count > 0) return false;
        log::warning(fmt::format("{}: {} has mass but no bodies, so {}", generator, component.key,
                                 needs_bodies ? "it is left out" : "the other component starts too hot"));
        return needs_bodies;
    });
    return components;
}

}  // namespace

std::vector<Body> named_dwarf(std::string_view generator, const std::array<std::string_view, 2>& keys,
                              const Placement& placement, const DwarfModel& model, Random& random,
                              ThreadPool* threads) {
    const KeyChecks check{generator};
    validate(placement, check);
    check.require(model.star_count <= placement.count, "nbody_baryon", "at most 'nbody'",
                  static_cast<double>(model.star_count));
    const Softening softening = model.softening.value_or(Softening{});
    for (const double eps2 : softening.eps2) check.not_negative("eps2", eps2);
    const std::vector<Component> components = massive_components(generator, keys, placement.count, model);
    if (placement.count == 0) return {};

    const bool original = !model.softening;
    std::vector<Profile> profiles;
    profiles.reserve(components.size());
    for (const Component& component : components) {
        profiles.emplace_back(component.dwarf,
                              Sampling{.level = model.level,
                                       .scale_sum = model.stars.scale_length + model.halo.scale_length,
                                       .bound = component.bound,
                                       .taper = model.options.taper,
                                       .smooth_core = model.options.smooth_core,
                                       .as_carried = !original,
                                       .whole_mass = model.options.whole_mass});
    }

    std::vector<Body> bodies(placement.count);
    std::vector<double> eps2;
    std::vector<WellNode> well;
    for (std::size_t c = 0; c < components.size(); ++c) {
        const Component& component = components[c];
        if (component.count == 0) continue;
        if (std::vector<double> felt = softenings_on(component.type, components, softening); felt != eps2) {
            eps2 = std::move(felt);
            well = potential_well(profiles, eps2);
        }
        const Distribution distribution(profiles[c], well,
                                        original ? Velocities::original : Velocities::steady);
        report(generator, component, profiles[c], distribution);
        const std::span<Body> own = std::span(bodies).subspan(component.first, component.count);
        draw(model.options.mirrored ? own.first(own.size() / 2) : own, distribution, random, threads);
        if (!original && !model.options.mirrored) counterpoise(own);
        (model.options.mirrored ? mirror : centre)(own);
        auto id = static_cast<std::int32_t>(component.first);
        for (Body& body : own) {
            body.position += placement.position;
            body.velocity += placement.velocity;
            body.mass = profiles[c].body_mass() / static_cast<double>(component.count);
            body.id = ++id;
            body.type = component.type;
        }
    }
    return bodies;
}

std::vector<Body> mixed_dwarf(const Placement& placement, const DwarfModel& model, Random& random,
                              ThreadPool* threads) {
    return named_dwarf("mixeddwarf", {"comp1", "comp2"}, placement, model, random, threads);
}

std::vector<Body> isotropic_dwarf(const Placement& placement, const DwarfModel& model, Random& random,
                                  ThreadPool* threads) {
    const KeyChecks check{"isotropic"};
    check.not_negative("mass1", model.stars.mass);
    check.not_negative("mass2", model.halo.mass);
    check.positive("scaleRadius1", model.stars.scale_length);
    check.positive("scaleRadius2", model.halo.scale_length);
    log::warning(
        "isotropic builds the dwarf that was asked for, as mixeddwarf does; the original's has twice "
        "the mass and collapses, so its results differ");
    return named_dwarf(check.owner, {"the sphere of mass1", "the sphere of mass2"}, placement, model, random,
                       threads);
}

}  // namespace starstream::nbody
