// Rejection sampling under an envelope of boxes, on a grid far finer than the narrowest stream.
#include "separation/mock.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>

#include "common/error.hpp"
#include "common/floating_point.hpp"
#include "common/random.hpp"
#include "common/thread_pool.hpp"
#include "separation/model/densities.hpp"
#include "separation/quadrature/box.hpp"

namespace starstream::separation {
namespace {

constexpr int r_steps = 1400;
constexpr int mu_steps = 16384;
constexpr int nu_steps = 1024;
constexpr int envelope_splits = 8000;

/// A component may miss this often, and so many times more for each star that it gives.
constexpr std::int64_t free_trials = 2'000'000;
constexpr std::int64_t trials_per_star = 2000;

/// An index drawn by weight, given the weights' running sums and the sum before them.
std::size_t pick(std::span<const double> sums, double before, Random& random) {
    const double target = before + random.close_open() * (sums.back() - before);
    return std::min(static_cast<std::size_t>(std::ranges::upper_bound(sums, target) - sums.begin()),
                    sums.size() - 1);
}

template <typename Node>
class AtomPicker {
public:
    explicit AtomPicker(const Measure<Node>& measure) : sums_(1) {
        for (const Node& node : measure.nodes) sums_.push_back(sums_.back() + node.weight);
    }

    std::size_t operator()(const Panel<Node>& panel, Random& random) const {
        const std::size_t first = panel.first_atom();
        return first + pick(std::span(sums_).subspan(first + 1, panel.atoms().size()), sums_[first], random);
    }

private:
    std::vector<double> sums_;
};

/// The stripe on the fine grid.
struct Sky {
    Sky(const Survey& survey, bool modfit)
        : stripe({{survey.areas[0].r.min, survey.areas[0].r.max, r_steps},
                  {survey.areas[0].mu.min, survey.areas[0].mu.max, mu_steps},
                  {survey.areas[0].nu.min, survey.areas[0].nu.max, nu_steps}}),
          cuts(survey.areas.begin() + 1, survey.areas.end()),
          frame(survey.wedge),
          kernel(survey.convolve, modfit),
          grids(make_grids({survey.wedge, survey.convolve, {stripe}}, kernel)),
          trees(make_trees(grids)),
          pick_shell(*grids[0].shells),
          pick_mu(grids[0].mu),
          pick_nu(grids[0].nu) {}

    /// A star anywhere in the cell of these atoms, unless that falls in a cut.
    std::optional<Star> star_in(std::size_t shell, std::size_t mu, std::size_t nu, Random& random) const {
        const auto within = [&](const Range& range, std::size_t step) {
            return range.min + (static_cast<double>(step) + random.open_open()) * range.step();
        };
        const Grid& grid = grids[0];
        const double magnitude = within(stripe.r, grid.shells->origins[shell] / kernel.points().size());
        const StripeAngles angles = {within(stripe.mu, grid.mu.origins[mu]),
                                     within(stripe.nu, grid.nu.origins[nu])};
        const auto holds = [](const Range& range, double value) {
            return range.min <= value && value < range.max;
        };
        for (const Area& cut : cuts) {
            const double middle = (cut.mu.min + cut.mu.max) / 2;
            const double cut_mu = middle + std::remainder(angles.mu - middle, 360.0);
            if (holds(cut.r, magnitude) && holds(cut.mu, cut_mu) && holds(cut.nu, angles.nu))
                return std::nullopt;
        }
        return star_at(frame.direction(angles), distance_at(magnitude));
    }

    Area stripe;
    std::vector<Area> cuts;
    StripeFrame frame;
    MagnitudeKernel kernel;
    std::vector<Grid> grids;
    std::vector<Trees> trees;
    AtomPicker<SepShell> pick_shell;
    AtomPicker<SepAngle> pick_mu;
    AtomPicker<SepAngle> pick_nu;
};

/// The background or one stream: a sum of densities.
class Component {
public:
    struct Part {
        SepDensity density;
        double coefficient;
    };

    /// The first part is a function of place.
    Component(Sky& sky, std::vector<Part> parts, std::string name)
        : sky_(sky), parts_(std::move(parts)), name_(std::move(name)) {
        std::erase_if(
            parts_, [](const Part& part) { return part.coefficient == 0 || part.density.kind == SEP_NONE; });
    }

    Star draw(Random& random) {
        if (cells_.empty()) build_envelope();
        for (trials_left_ += trials_per_star; trials_left_ > 0; --trials_left_) {
            const Cell& cell = cells_[pick(masses_, 0, random)];
            const std::size_t shell = sky_.pick_shell(*cell.box.shells, random);
            const std::size_t mu = sky_.pick_mu(*cell.box.mu, random);
            const std::size_t nu = sky_.pick_nu(*cell.box.nu, random);
            if (random.open_open() * cell.ceiling >= density_at(shell, mu, nu)) continue;
            if (const std::optional<Star> star = sky_.star_in(shell, mu, nu, random)) return *star;
        }
        refuse();
    }

private:
    struct Cell {
        Box box;
        double ceiling;
        Axis split;
    };

    [[nodiscard]] double density_at(std::size_t shell, std::size_t mu, std::size_t nu) const {
        const Grid& grid = sky_.grids[0];
        const Vec3 sight = sep_direction(grid.frame, grid.mu.nodes[mu], grid.nu.nodes[nu]);
        double sum = 0;
        for (const auto& [density, coefficient] : parts_) {
            const auto kind = static_cast<int>(density.kind);
            sum += coefficient * (kind == SEP_QUADRATIC
                                      ? sep_quadratic(&density, grid.magnitude_of(shell, sky_.kernel))
                                      : sep_density(kind, &density, sep_line(kind, &density, sight),
                                                    grid.shells->nodes[shell].distance));
        }
        return sum;
    }

    /// A parabola is greatest at an end of its range or at its vertex.
    [[nodiscard]] double greatest_quadratic(const SepDensity& density) const {
        const double reach = sky_.kernel.points().front().offset;
        const double low = sky_.stripe.r.min - reach;
        const double high = sky_.stripe.r.max + reach;
        const double vertex = density.a < 0 ? std::clamp(-density.b / (2 * density.a), low, high) : low;
        return std::max({0.0, sep_quadratic(&density, low), sep_quadratic(&density, high),
                         sep_quadratic(&density, vertex)});
    }

    [[nodiscard]] Cell cell_of(const Box& box) const {
        Cell cell = {box, 0, Axis::shells};
        for (const auto& [density, coefficient] : parts_) {
            if (density.kind == SEP_QUADRATIC) {
                cell.ceiling += coefficient * greatest_quadratic(density);
                continue;
            }
            const Outlook view = outlook(box, sky_.frame.axes(), density);
            cell.ceiling += coefficient * greatest_density(view, density);
            if (&density == &parts_.front().density) cell.split = view.split;
        }
        if (box.direct() && !std::isfinite(cell.ceiling)) cell.ceiling = greatest_atom(box);
        return cell;
    }

    /// For the box around the halo's cusp, which has no finite bound.
    [[nodiscard]] double greatest_atom(const Box& box) const {
        const auto atoms = [](const auto* panel) {
            std::vector<std::size_t> indices(panel->atoms().size());
            std::iota(indices.begin(), indices.end(), panel->first_atom());
            return indices;
        };
        double greatest = 0;
        for (const std::size_t shell : atoms(box.shells)) {
            for (const std::size_t mu : atoms(box.mu)) {
                for (const std::size_t nu : atoms(box.nu))
                    greatest = std::max(greatest, density_at(shell, mu, nu));
            }
        }
        return greatest;
    }

    /// Splits whichever box holds most of the envelope, again and again.
    void build_envelope() {
        std::multimap<double, Cell, std::greater<>> open;
        const auto add = [&](const Box& box) {
            const Cell cell = cell_of(box);
            const double mass = cell.ceiling * box.mass();
            if (!(mass > 0)) return;
            if (box.direct()) return cells_.push_back(cell);
            open.emplace(mass, cell);
        };
        for (const Box& box : root_boxes(sky_.trees[0])) {
            // Where the completeness is negative, the survey sees no star.
            if (box.shells->atoms()[0].weight >= 0 && box.nu->atoms()[0].weight >= 0) add(box);
        }
        for (int splits = 0; splits < envelope_splits && !open.empty(); ++splits) {
            const Cell largest = open.extract(open.begin()).mapped();
            for (const Box& half : largest.box.halves(largest.split)) add(half);
        }
        for (const auto& entry : open) cells_.push_back(entry.second);
        double total = 0;
        for (const Cell& cell : cells_) masses_.push_back(total += cell.ceiling * cell.box.mass());
        if (!(total > 0 && std::isfinite(total))) refuse();
    }

    [[noreturn]] void refuse() const {
        throw InputError(fmt::format(
            "no mock can be drawn: {} has next to no stars in the stripe, outside its cuts", name_));
    }

    Sky& sky_;
    std::vector<Part> parts_;
    std::string name_;
    std::vector<Cell> cells_;
    std::vector<double> masses_;  ///< running sums over cells_
    std::int64_t trials_left_ = free_trials;
};

void check_request(const Survey& survey, const Model& model, const Options& options, std::size_t count) {
    validate(survey);
    validate(model);
    if (count < 1 || count > limits::stars) {
        throw InputError(
            fmt::format("a mock of {} stars is outside the limits of 1 to {}", count, limits::stars));
    }
    const Background& background = model.background;
    if (background.inner_power < 0 || background.outer_power < (options.broken_power_law ? 0 : -3)) {
        throw InputError("no mock can be drawn: innerPower or outerPower makes the halo rise outward");
    }
    const double total = total_weight(model);
    if (!(total > 0 && std::isfinite(total)))
        throw InputError("no mock can be drawn: an epsilon is too large");
}

}  // namespace

Mock draw_mock(const Survey& survey, const Model& model, const Options& options, std::size_t count,
               std::uint32_t seed) {
    reset_floating_point_mode();
    check_request(survey, model, options, count);
    Sky sky(survey, options.modfit);
    const std::vector<SepDensity> densities = densities_of(model, options, sky.frame);
    const double halo = halo_coefficient(model, options);
    std::vector<Component> components;
    components.push_back({sky,
                          {{densities[SEP_HALO_ROW], halo},
                           {densities[SEP_DISK_ROW], 1 - halo},
                           {densities[SEP_QUADRATIC_ROW], halo}},
                          "the background"});
    for (std::size_t k = 0; k < model.streams.size(); ++k) {
        components.push_back(
            {sky, {{densities[SEP_FIRST_STREAM_ROW + k], 1}}, fmt::format("stream {}", k + 1)});
    }
    std::vector<double> weights = weights_of(model);
    std::partial_sum(weights.begin(), weights.end(), weights.begin());

    Random random(seed);
    Mock mock;
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t k = pick(weights, 0, random);
        mock.components.push_back(static_cast<int>(k));
        mock.stars.push_back(components[k].draw(random));
    }
    return mock;
}

}  // namespace starstream::separation
