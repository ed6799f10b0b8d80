#define LEMON_ONLY_TEMPLATES

#include "nbody/scoring/earth_mover.hpp"

#include <gmock/gmock.h>
#include <lemon/network_simplex.h>
#include <lemon/static_graph.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "common/random.hpp"
#include "common/vec3.hpp"
#include "nbody/scoring/transport.hpp"

namespace starstream::nbody {
namespace {

std::int64_t below(Random& random, std::int64_t limit) {
    return static_cast<std::int64_t>(random.close_open() * static_cast<double>(limit));
}

/// Up to `most` sites a side, on `rows` lines. Small weights and a lattice make many ties; the sinks are
/// from exactly as heavy as the sources to many times heavier.
Transport random_problem(Random& random, std::int64_t most, std::int64_t rows) {
    const bool lattice = below(random, 2) == 0;
    const auto sites = [&] {
        const std::int64_t heaviest = std::int64_t{1} << (below(random, 2) == 0 ? below(random, 4) : 20);
        const Vec3 corner = {random.open_open(), 3 * random.open_open(), 0};
        const Vec3 origin = below(random, 2) == 0 ? Vec3{} : corner;
        const std::int64_t first = below(random, 10);
        const std::int64_t length = 1 + below(random, 30);
        std::vector<Site> made(static_cast<std::size_t>(1 + below(random, most)));
        for (Site& site : made)
            site = {origin.x + static_cast<double>(first + below(random, length)) +
                        (lattice ? 0 : random.open_open()),
                    origin.y + static_cast<double>(below(random, rows)), 1 + below(random, heaviest)};
        std::ranges::stable_sort(made, {}, &Site::x);
        return made;
    };
    Transport problem = {sites(), sites()};
    for (const Site& sink : problem.sinks) problem.excess += sink.weight;
    for (const Site& source : problem.sources) problem.excess -= source.weight;
    if (problem.excess < 0) {
        std::swap(problem.sources, problem.sinks);
        problem.excess = -problem.excess;
    }
    if (below(random, 3) == 0) {
        const std::int64_t kept = std::min(problem.excess, below(random, 3));
        problem.sources.back().weight += problem.excess - kept;
        problem.excess = kept;
    }
    return problem;
}

constexpr double farthest = 50;

/// LEMON's answer, for distances rounded to 2^-40.
double reference_work(const Transport& problem) {
    using Graph = lemon::StaticDigraph;
    const auto sources = static_cast<int>(problem.sources.size());
    const auto nodes = sources + static_cast<int>(problem.sinks.size());
    std::vector<std::pair<int, int>> arcs;
    for (int source = 0; source < sources; ++source) {
        for (int sink = sources; sink < nodes; ++sink) arcs.emplace_back(source, sink);
    }
    Graph graph;
    graph.build(nodes, arcs.begin(), arcs.end());
    Graph::NodeMap<std::int64_t> supplies(graph);
    Graph::ArcMap<std::int64_t> costs(graph);
    int node = 0;
    int arc = 0;
    for (const Site& source : problem.sources) {
        supplies[Graph::node(node++)] = source.weight;
        for (const Site& sink : problem.sinks)
            costs[Graph::arc(arc++)] =
                std::llround(0x1p40 * std::hypot(source.x - sink.x, source.y - sink.y));
    }
    for (const Site& sink : problem.sinks) supplies[Graph::node(node++)] = -sink.weight;
    lemon::NetworkSimplex<Graph, std::int64_t> solver(graph);
    EXPECT_EQ(solver.supplyMap(supplies).costMap(costs).run(), decltype(solver)::OPTIMAL);
    return static_cast<double>(solver.totalCost<__int128_t>()) * 0x1p-40;
}

double tolerance(const Transport& problem) {
    double weight = 0;
    for (const Site& source : problem.sources) weight += static_cast<double>(source.weight);
    return 1e-12 * weight;
}

TEST(Transport, ThePlaneSolverAgreesWithLemon) {
    Random random(1);
    for (int trial = 0; trial < 600; ++trial) {
        const Transport problem = random_problem(random, trial % 2 == 0 ? 6 : 50, 1 + trial % 5);
        ASSERT_NEAR(least_work_in_plane(problem, farthest), reference_work(problem), tolerance(problem))
            << trial;
    }
}

TEST(Transport, TheRowSolverAgreesWithThePlaneSolver) {
    Random random(2);
    for (int trial = 0; trial < 10'000; ++trial) {
        const Transport problem = random_problem(random, trial % 4 == 0 ? 60 : 8, 1);
        ASSERT_NEAR(least_work_along_rows(problem), least_work_in_plane(problem, farthest),
                    tolerance(problem))
            << trial;
    }
}

TEST(EarthMover, TurningTwoRowsChangesNothing) {
    Random random(3);
    for (int trial = 0; trial < 300; ++trial) {
        // Rows that may descend, with gaps, empty bins, unequal sums, and centres and a y of their own.
        const double spacing = trial % 2 == 0 ? 1.7 : -1.7;
        const auto row = [&] {
            const double y = trial % 3 == 0 ? 0 : random.open_open();
            const double scale = 1 + (trial % 5) * random.open_open();
            std::vector<WeightedPoint> points = {{-spacing, y, 1}};
            for (int i = 0; i < 25; ++i) {
                const double x = spacing * (i + (trial % 7 == 0 ? 0 : random.open_open()));
                if (below(random, 5) > 0)
                    points.push_back({x, y, scale * std::max(random.open_open() - 0.3, 0.0)});
            }
            return points;
        };
        const std::vector<WeightedPoint> from = row();
        const std::vector<WeightedPoint> to = row();
        const auto turned = [](std::vector<WeightedPoint> points, double c, double s) {
            for (WeightedPoint& p : points) p = {c * p.x - s * p.y, s * p.x + c * p.y, p.weight};
            return points;
        };
        ASSERT_TRUE(are_parallel_lines(turned(from, 0, 1), turned(to, 0, 1)));
        ASSERT_FALSE(are_parallel_lines(turned(from, 0.6, 0.8), turned(to, 0.6, 0.8)));
        const double expected = earth_movers_distance(turned(from, 0.6, 0.8), turned(to, 0.6, 0.8));
        ASSERT_NEAR(earth_movers_distance(from, to), expected, 1e-13) << trial;
        ASSERT_NEAR(earth_movers_distance(turned(from, 0, 1), turned(to, 0, 1)), expected, 1e-13) << trial;
    }
}

TEST(EarthMover, EqualsTheRunningSumOnALine) {
    Random random(4);
    for (int trial = 0; trial < 50; ++trial) {
        std::vector<WeightedPoint> from;
        std::vector<WeightedPoint> to;
        for (int i = 0; i < 2 + trial; ++i) {
            from.push_back({0.7 * i, 3, std::floor(5 * random.open_open()) + (i == 0 ? 1 : 0)});
            to.push_back({0.7 * i, 3, 0});
        }
        for (std::size_t i = 0; i < from.size(); ++i) to[(i * i + 1) % to.size()].weight += from[i].weight;
        double carried = 0;
        double work = 0;
        double total = 0;
        for (std::size_t i = 0; i < from.size(); ++i) {
            carried += from[i].weight - to[i].weight;
            work += 0.7 * std::abs(carried);
            total += from[i].weight;
        }
        EXPECT_NEAR(earth_movers_distance(from, to), work / total, 1e-13);
    }
}

TEST(EarthMover, EqualsTheBestAssignmentInThePlaneWithTheExcessLeftBehind) {
    Random random(5);
    for (std::size_t trial = 0; trial < 30; ++trial) {
        const auto points = [&](std::size_t count) {
            std::vector<WeightedPoint> made(count);
            for (WeightedPoint& point : made) point = {90 * random.open_open(), 30 * random.open_open(), 0.1};
            return made;
        };
        const std::vector<WeightedPoint> few = points(1 + trial % 6);
        const std::vector<WeightedPoint> many = points(6);
        std::vector<std::size_t> order = {0, 1, 2, 3, 4, 5};
        double best = std::numeric_limits<double>::infinity();
        do {
            double work = 0;
            for (std::size_t i = 0; i < few.size(); ++i)
                work += std::hypot(few[i].x - many[order[i]].x, few[i].y - many[order[i]].y);
            best = std::min(best, work);
        } while (std::ranges::next_permutation(order).found);
        EXPECT_NEAR(earth_movers_distance(few, many), best / 6, 1e-13);
        EXPECT_EQ(earth_movers_distance(many, few), earth_movers_distance(few, many));
    }
}

}  // namespace
}  // namespace starstream::nbody
