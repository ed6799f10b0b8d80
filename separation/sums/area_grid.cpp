#include "separation/sums/area_grid.hpp"

#include <algorithm>

#include "common/maths.hpp"
#include "separation/model/coordinates.hpp"
#include "separation/sums/partial_sum.hpp"

namespace starstream::separation {
namespace {

template <typename Node>
struct Atom {
    Node node;
    double position;
    std::uint32_t origin;
};

template <typename Node>
Measure<Node> measure_of(std::vector<Atom<Node>> atoms) {
    std::ranges::stable_sort(atoms, {}, &Atom<Node>::position);
    std::stable_partition(atoms.begin(), atoms.end(),
                          [](const Atom<Node>& atom) { return !(atom.node.weight < 0); });
    Measure<Node> measure;
    measure.nodes.reserve(atoms.size());
    measure.positions.reserve(atoms.size());
    measure.origins.reserve(atoms.size());
    for (const Atom<Node>& atom : atoms) {
        measure.nodes.push_back(atom.node);
        measure.positions.push_back(atom.position);
        measure.origins.push_back(atom.origin);
    }
    return measure;
}

/// Fills the shells and the magnitudes.
void add_radial_steps(Grid& grid, const Range& range, const MagnitudeKernel& kernel) {
    struct Step {
        SepBlur blur;
        double volume;  // per steradian
        double log_distance;
    };
    std::vector<Step> steps;
    for (int step = 0; step < range.steps; ++step) {
        const double near = distance_at(range.min + step * range.step());
        const double far = distance_at(range.min + (step + 1) * range.step());
        const double middle = (near + far) / 2;
        steps.push_back({kernel.at(middle), (far * far * far - near * near * near) / 3, maths::log(middle)});
        grid.magnitudes.push_back(steps.back().blur.magnitude);
    }

    const std::vector<SepPoint>& points = kernel.points();
    std::vector<Atom<SepShell>> atoms;
    atoms.reserve(steps.size() * points.size());
    for (std::size_t j = 0; j < points.size(); ++j) {
        const double log_ratio = maths::log(points[j].ratio);
        for (std::size_t a = 0; a < steps.size(); ++a) {
            const SepBlur& at = steps[a].blur;
            const double weight = steps[a].volume * at.scale * sep_point_weight(points[j], at.sharpness);
            atoms.push_back({{at.distance * points[j].ratio, weight},
                             steps[a].log_distance + log_ratio,
                             static_cast<std::uint32_t>(a * points.size() + j)});
        }
    }
    grid.shells = std::make_shared<const Measure<SepShell>>(measure_of(std::move(atoms)));
}

Measure<SepAngle> mu_measure(const Range& range) {
    std::vector<Atom<SepAngle>> atoms;
    for (int step = 0; step < range.steps; ++step) {
        const double position = radians_from_node(range.min + (step + 0.5) * range.step());
        atoms.push_back(
            {make_angle(position, to_radians(range.step())), position, static_cast<std::uint32_t>(step)});
    }
    return measure_of(std::move(atoms));
}

Measure<SepAngle> nu_measure(const Range& range) {
    // sin(nu + h) - sin(nu - h), without the cancellation.
    const double chord = 2 * maths::sin(to_radians(range.step()) / 2);
    std::vector<Atom<SepAngle>> atoms;
    for (int step = 0; step < range.steps; ++step) {
        const double position = to_radians(range.min + (step + 0.5) * range.step());
        SepAngle angle = make_angle(position);
        angle.weight = chord * angle.cos;
        atoms.push_back({angle, position, static_cast<std::uint32_t>(step)});
    }
    return measure_of(std::move(atoms));
}

double weight_of(const Measure<SepAngle>& measure) {
    CompensatedSum total;
    for (const SepAngle& angle : measure.nodes) total.add(angle.weight);
    return total.value();
}

}  // namespace

SepGridSize Grid::size() const {
    return {static_cast<ss_u32>(shells->nodes.size()), static_cast<ss_u32>(mu.nodes.size()),
            static_cast<ss_u32>(nu.nodes.size())};
}

double Grid::magnitude_of(std::size_t index, const MagnitudeKernel& kernel) const {
    const std::uint32_t origin = shells->origins[index];
    const std::vector<SepPoint>& points = kernel.points();
    return magnitudes[origin / points.size()] + points[origin % points.size()].offset;
}

std::vector<Grid> make_grids(const Survey& survey, const MagnitudeKernel& kernel) {
    std::vector<Grid> grids;
    for (const Area& area : survey.areas) {
        Grid grid = {StripeFrame(survey.wedge).axes(), nullptr, mu_measure(area.mu), nu_measure(area.nu), {}};
        const auto twin = static_cast<std::size_t>(std::ranges::find(survey.areas, area.r, &Area::r) -
                                                   survey.areas.begin());
        if (twin < grids.size()) {
            grid.shells = grids[twin].shells;
            grid.magnitudes = grids[twin].magnitudes;
        } else {
            add_radial_steps(grid, area.r, kernel);
        }
        grids.push_back(std::move(grid));
    }
    return grids;
}

double quadratic_integral(const Grid& grid, const MagnitudeKernel& kernel, const SepDensity& density) {
    CompensatedSum radial;
    for (std::size_t i = 0; i < grid.shells->nodes.size(); ++i) {
        radial.add(grid.shells->nodes[i].weight * sep_quadratic(&density, grid.magnitude_of(i, kernel)));
    }
    return radial.value() * weight_of(grid.mu) * weight_of(grid.nu);
}

}  // namespace starstream::separation
