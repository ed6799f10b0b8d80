// A dwarf of stars and a dark halo, each in equilibrium in the well of both.
#include <array>
#include <span>

#include "common/log.hpp"
#include "nbody/models/distribution.hpp"
#include "nbody/models/generators.hpp"
#include "nbody/models/placement.hpp"

namespace starstream::nbody {
namespace {

constexpr double negative_share_to_warn_of = 1e-3;
constexpr std::size_t bodies_per_task = 4096;

struct Component {
    std::string_view key;
    const Dwarf& dwarf;
    std::size_t first;
    std::size_t count;
    bool dark;
};

void validate(const Component& component, std::string_view generator) {
    const std::string name = fmt::format("{}: {}", generator, component.key);
    validate(component.dwarf, name);
    if (component.dwarf.kind == DwarfKind::einasto) {
        throw InputError(name + " is an einasto profile, which cannot be sampled");
    }
    if (component.dwarf.mass == 0 && component.count > 0) {
        throw InputError(
            fmt::format("{} has {} bodies but no mass; see 'nbody_baryon'", name, component.count));
    }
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
            const auto [radius, speed] = distribution.at(quantiles[i][0], quantiles[i][1]);
            bodies[i].position = radius * bodies[i].position;
            bodies[i].velocity = speed * bodies[i].velocity;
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
            "{}: the bodies of {} carry a mass of {:.6g} within {:.4g} kpc; its 'mass' of {:g} "
            "is the part within r200",
            generator, component.key, profile.body_mass(), profile.bound(), component.dwarf.mass));
    }
    if (distribution.negative_share() > negative_share_to_warn_of) {
        log::warning(
            fmt::format("{}: {} has no isotropic equilibrium: {:.2g}% of its bodies are drawn where "
                        "the distribution function is negative",
                        generator, component.key, 100 * distribution.negative_share()));
    }
}

std::vector<Body> build(std::string_view generator, const std::array<std::string_view, 2>& keys,
                        const Placement& placement, const DwarfModel& model, Random& random,
                        ThreadPool* threads) {
    const KeyChecks check{generator};
    validate(placement, check);
    check.require(model.star_count <= placement.count, "nbody_baryon", "at most 'nbody'",
                  static_cast<double>(model.star_count));
    check.not_negative("eps2", model.cures.eps2);
    const std::array<Component, 2> both = {
        {{keys[0], model.stars, 0, model.star_count, false},
         {keys[1], model.halo, model.star_count, placement.count - model.star_count, true}}};

    std::vector<Component> components;
    std::vector<Profile> profiles;
    for (const Component& component : both) validate(component, generator);
    if (placement.count == 0) return {};
    for (const Component& component : both) {
        if (component.dwarf.mass == 0) continue;
        components.push_back(component);
        profiles.emplace_back(component.dwarf, model.stars.scale_length + model.halo.scale_length,
                              model.cures.taper, model.cures.smooth_core);
    }
    const std::vector<WellNode> well = potential_well(profiles, model.cures.eps2);

    std::vector<Body> bodies(placement.count);
    for (std::size_t c = 0; c < components.size(); ++c) {
        const Component& component = components[c];
        if (component.count == 0) {
            log::warning(fmt::format("{}: {} has mass but no bodies, so the other component starts too hot",
                                     generator, component.key));
            continue;
        }
        const Distribution distribution(profiles[c], well);
        report(generator, component, profiles[c], distribution);
        const std::span<Body> own = std::span(bodies).subspan(component.first, component.count);
        draw(model.cures.mirrored ? own.first(own.size() / 2) : own, distribution, random, threads);
        (model.cures.mirrored ? mirror : centre)(own);
        auto id = static_cast<std::int32_t>(component.first);
        for (Body& body : own) {
            body.position += placement.position;
            body.velocity += placement.velocity;
            body.mass = profiles[c].body_mass() / static_cast<double>(component.count);
            body.id = ++id;
            body.type = plain_type(component.dark);
        }
    }
    return bodies;
}

}  // namespace

std::vector<Body> mixed_dwarf(const Placement& placement, const DwarfModel& model, Random& random,
                              ThreadPool* threads) {
    return build("mixeddwarf", {"comp1", "comp2"}, placement, model, random, threads);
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
    return build(check.owner, {"the sphere of mass1", "the sphere of mass2"}, placement, model, random,
                 threads);
}

}  // namespace starstream::nbody
