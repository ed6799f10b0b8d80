#pragma once

#include <optional>
#include <vector>

#include "nbody/potentials/workunit_field.hpp"
#include "nbody/stepping/stepper.hpp"

namespace starstream::nbody::testing {

struct Problem {
    Context context;
    WorkunitField field;
    std::vector<Body> bodies;

    [[nodiscard]] ExternalField external() const { return external_field(field, context); }

    Stepper::Member add_to(Stepper& stepper, std::int64_t steps_done = 0) const {
        return stepper.add({context, external(), context.time_evolve, bodies, steps_done});
    }
};

/// A Plummer sphere of 60 mass units and 0.3 kpc, with no Galaxy, at the production accuracy.
Problem sphere(std::size_t count, Vec3 centre = {});

/// Gives the bodies the types 1 to `count`, each half as common as the one before, and each pair of
/// types its own softening, from 0.003 to 0.3 kpc.
Problem with_types(Problem problem, int count);

/// Adds a barred Galaxy and a moving LMC.
Problem in_galaxy(Problem problem);

std::vector<Body> evolve(const cl_util::Engine& engine, const Problem& problem, std::int64_t steps,
                         std::int64_t steps_done = 0);

/// Each body's self-gravity, from a step so short that no position changes.
std::vector<Vec3> self_gravity(const cl_util::Engine& engine, Problem problem, double travel = 0);

/// The first body whose position or velocity differs in any bit.
std::optional<std::size_t> first_difference(const std::vector<Body>& a, const std::vector<Body>& b);

}  // namespace starstream::nbody::testing
