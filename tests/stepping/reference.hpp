// The tree code and a window in their plainest form. This states the order of every sum, which all back ends
// keep.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include "nbody/gravity/formulas/expansion.h"
#include "nbody/gravity/formulas/frame.h"
#include "nbody/gravity/formulas/moments.h"
#include "nbody/gravity/formulas/neighbours.h"
#include "nbody/gravity/settings.hpp"
#include "nbody/stepping/move.h"
#include "tests/stepping/fixtures.hpp"

namespace starstream::nbody::testing {

class ReferenceTree {
public:
    ReferenceTree(const Problem& problem, double travel)
        : travel_(travel),
          settings_(gravity_settings(problem.context, problem.bodies)),
          count_(static_cast<int>(problem.bodies.size())) {
        sort(problem.bodies);
        spans_.resize(count_);
        for (int level = 1; count_ >> (SS_SPAN_BITS * level) > 0; ++level) {
            for (int i = 0; i < count_ >> (SS_SPAN_BITS * level); ++i) {
                ss_make_span(points_.data(), spans_.data(), count_, level, i);
            }
        }
        add_children({0, count_ - 1});
        accelerations_.resize(count_);
        visit(0, {});
        const std::size_t places = ss_neighbour_places(count_, static_cast<int>(lists_.size()));
        for (List& list : lists_) list.neighbours.resize(std::min(list.neighbours.size(), places));
    }

    [[nodiscard]] const std::vector<Vec3>& accelerations() const { return accelerations_; }

    /// The pull of the listed neighbours, for the same bodies at any time of the window.
    [[nodiscard]] std::vector<Vec3> near_pulls(const std::vector<Body>& bodies, const SsMove& move) const {
        const auto point = [&](ss_u32 rank) {
            const Vec3 at = bodies[order_[rank]].position;
            return ss_body_point(at.x, at.y, at.z, points_[rank].mass, frame_.per_kpc);
        };
        std::vector<Vec3> result(count_);
        for (const auto& [group, compact, neighbours] : lists_) {
            const SsPoint origin = point(group.first);
            for (ss_u32 rank = group.first; rank < group.first + group.count; ++rank) {
                const SsPoint target = ss_near_form(point(rank), origin.high, compact);
                std::array<float, 3> sum{};
                for (const auto& [neighbour, eps2] : neighbours) {
                    const SsPoint source = ss_near_form(point(neighbour), origin.high, compact);
                    ss_add_point(sum.data(), &source, target.high, target.low, eps2, compact);
                }
                const auto pull = [&](int a) { return ss_near_pull(&move, sum[a], frame_.acceleration); };
                result[order_[rank]] = {pull(0), pull(1), pull(2)};
            }
        }
        return result;
    }

private:
    struct List {
        SsGroup group;
        bool compact;
        std::vector<std::pair<ss_u32, float>> neighbours;  ///< each one's rank and squared softening
    };

    /// That of one group through one softening class.
    struct Walk {
        SsTargets targets{};
        std::vector<ss_u32> stack, distant, cells, points;
    };

    void sort(const std::vector<Body>& bodies) {
        ss_u32 magnitudes = 0;
        for (const Body& body : bodies)
            magnitudes +=
                ss_magnitude(body.position.x, body.position.y, body.position.z, settings_.least_softening);
        frame_ = ss_frame(magnitudes, count_, settings_.least_eps2, settings_.mass_unit);
        const std::vector<float> masses = tree_masses(settings_, bodies);
        const auto point = [&](int i) {
            const Vec3 at = bodies[i].position;
            return ss_body_point(at.x, at.y, at.z, masses[i], frame_.per_kpc);
        };
        const auto key = [&](int i) {
            return ss_key(point(i).high, frame_.first_octave, settings_.classes.of_body[i],
                          settings_.classes.bits);
        };
        order_.resize(count_);
        std::iota(order_.begin(), order_.end(), 0);
        std::ranges::stable_sort(order_, {}, key);
        for (const int i : order_) {
            points_.push_back(point(i));
            keys_.push_back(key(i));
        }
    }

    [[nodiscard]] SsKeys keys() const { return {keys_.data(), count_, settings_.classes.bits}; }

    [[nodiscard]] bool is_mixed(SsRun run) const {
        return ss_class_of(keys(), run.first) != ss_class_of(keys(), run.last);
    }

    /// Splits a run where its keys first differ, and returns the first child.
    ss_u32 add_children(SsRun run) {
        int split = run.first;
        while (ss_shared_depth(keys(), split, split + 1) > ss_shared_depth(keys(), run.first, run.last))
            ++split;
        const auto pair = static_cast<ss_u32>(cells_.size());
        cells_.resize(pair + 2);
        boxes_.resize(pair + 2);
        ss_u32 index = pair;
        for (const SsRun child : {SsRun{run.first, split}, SsRun{split + 1, run.last}}) {
            const ss_u32 size = child.last - child.first + 1;
            const ss_u32 link = size <= SS_LEAF_SIZE && !is_mixed(child) ? ss_link(child.first, size)
                                                                         : ss_link(add_children(child), 0);
            boxes_[index] = {
                index, static_cast<ss_u32>(child.first), size, ss_class_of(keys(), child.first), {}, {}, 0,
                0};
            if (is_mixed(run) && !is_mixed(child)) class_roots_[boxes_[index].softening_class] = index;
            ss_finish_cell(ss_sum_run(points_.data(), spans_.data(), count_, child), &cells_[index],
                           &boxes_[index]);
            cells_[index++].link = link;
        }
        return pair;
    }

    /// `siblings` are those of the ancestors of `pair` within its class, from the root down.
    void visit(ss_u32 pair, const std::vector<ss_u32>& siblings) {
        const auto run = [&](ss_u32 first, ss_u32 last) {
            return SsRun{static_cast<int>(boxes_[first].first),
                         static_cast<int>(boxes_[last].first + boxes_[last].count) - 1};
        };
        for (const ss_u32 cell : {pair, pair + 1}) {
            std::vector<ss_u32> stack = siblings;
            if (!is_mixed(run(pair, pair + 1))) stack.push_back(cell ^ 1U);
            if (boxes_[cell].count <= SS_GROUP_SIZE && !is_mixed(run(cell, cell))) {
                sum(boxes_[cell], stack);
            } else {
                visit(ss_link_index(cells_[cell].link), stack);
            }
        }
    }

    /// The stack that starts each class's walk, the group's own first.
    [[nodiscard]] std::vector<Walk> start_walks(const SsGroup& group,
                                                const std::vector<ss_u32>& siblings) const {
        const int classes = settings_.classes.count;
        std::vector<Walk> walks(classes);
        float pull = 0;
        for (int turn = 0; turn < classes; ++turn) {
            Walk& walk = walks[turn];
            const ss_u32 source = (group.softening_class + turn) % classes;
            walk.targets = ss_targets(&group, cells_.data(), ss_tree_length(travel_, frame_.per_kpc));
            walk.targets.eps2 = ss_tree_eps2(settings_.classes.eps2[group.softening_class * classes + source],
                                             frame_.per_kpc);
            if (turn == 0) {
                walk.stack = siblings;
                for (ss_u32 i = 0; i < group.count; ++i) walk.points.push_back(group.first + i);
            } else {
                walk.stack = {class_roots_[source]};
                while (ss_surrounds(&cells_[walk.stack.back()], &walk.targets)) {
                    const ss_u32 nearer = ss_nearer_child(cells_.data(), walk.stack.back(), &walk.targets);
                    walk.stack.back() = nearer ^ 1U;
                    walk.stack.push_back(nearer);
                }
            }
            for (const ss_u32 cell : walk.stack) pull = ss_add_pull(pull, &cells_[cell], &walk.targets);
        }
        for (Walk& walk : walks) walk.targets.log_pull = ss_log_pull(pull, &walk.targets);
        return walks;
    }

    void make_lists(Walk& walk) const {
        std::vector<ss_u32>& stack = walk.stack;
        while (!stack.empty()) {
            const std::vector<ss_u32> batch(stack.end() - ss_batch_size(static_cast<int>(stack.size())),
                                            stack.end());
            stack.resize(stack.size() - batch.size());
            for (const ss_u32 cell : batch) {
                ss_u32 entry = 0;
                const ss_u32 verdict =
                    ss_judge(&settings_.opening, &walk.targets, &cells_[cell], cell, &entry);
                if (verdict == SS_OPEN) stack.insert(stack.end(), {entry, entry + 1});
                if (verdict == SS_DISTANT) walk.distant.push_back(cell);
                if (verdict == SS_CELL) walk.cells.push_back(cell);
                for (ss_u32 i = 0; verdict == SS_POINTS && i < ss_link_count(entry); ++i) {
                    walk.points.push_back(ss_link_index(entry) + i);
                }
            }
        }
    }

    [[nodiscard]] std::array<float, SS_TERMS> series(const std::vector<Walk>& walks) const {
        std::array<std::array<float, SS_TERMS>, SS_SLICES> slices{};
        for (const Walk& walk : walks) {
            for (std::size_t i = 0; i < walk.distant.size(); ++i) {
                ss_add_distant(slices[i % SS_SLICES].data(), &cells_[walk.distant[i]], walk.targets.origin,
                               walk.targets.extent2, walk.targets.eps2);
            }
        }
        std::array<float, SS_TERMS> terms{};
        for (int k = 0; k < SS_TERMS; ++k) {
            std::array<float, SS_SLICES> parts{};
            for (int i = 0; i < SS_SLICES; ++i) parts[i] = slices[i][k];
            terms[k] = ss_join_slices(parts.data());
        }
        return terms;
    }

    /// The bodies among the group's points that pull any target but themselves hard enough.
    [[nodiscard]] List list_neighbours(const SsGroup& group, const std::vector<Walk>& walks,
                                       bool compact) const {
        List list = {group, compact, {}};
        for (const Walk& walk : walks) {
            const float* origin = walk.targets.origin;
            const float bound = ss_neighbour_bound(&settings_.opening, &walk.targets);
            for (const ss_u32 entry : walk.points) {
                bool is_near = false;
                for (ss_u32 rank = group.first; entry < SS_CELL_FLAG && rank < group.first + group.count;
                     ++rank) {
                    const SsPoint source = ss_near_form(points_[entry], origin, compact);
                    const SsPoint target = ss_near_form(points_[rank], origin, compact);
                    std::array<float, 3> unused{};
                    is_near |= rank != entry && ss_add_point(unused.data(), &source, target.high, target.low,
                                                             walk.targets.eps2, compact) > bound;
                }
                if (is_near) list.neighbours.emplace_back(entry, walk.targets.eps2);
            }
        }
        return list;
    }

    void sum(const SsGroup& group, const std::vector<ss_u32>& siblings) {
        std::vector<Walk> walks = start_walks(group, siblings);
        for (Walk& walk : walks) make_lists(walk);
        const std::array<float, SS_TERMS> terms = series(walks);
        const float* origin = walks[0].targets.origin;
        const bool compact = ss_is_compact(&settings_.opening, &walks[0].targets, frame_.least_eps2);
        lists_.push_back(list_neighbours(group, walks, compact));

        for (ss_u32 rank = group.first; rank < group.first + group.count; ++rank) {
            const SsPoint target = ss_near_form(points_[rank], origin, compact);
            std::array<float, 3> distant{};
            std::array<float, 3> cells{};
            std::array<float, 3> points{};
            ss_evaluate_distant(distant.data(), terms.data(), ss_near_form(points_[rank], origin, true).high,
                                walks[0].targets.extent2);
            for (const Walk& walk : walks) {
                const float eps2 = walk.targets.eps2;
                for (const ss_u32 cell : walk.cells) {
                    const SsPoint centre = ss_near_form(cells_[cell].point, origin, compact);
                    ss_add_cell(cells.data(), &centre, &cells_[cell], target.high, target.low, eps2, compact);
                }
                for (const ss_u32 entry : walk.points) {
                    const SsPoint source =
                        ss_near_form(*ss_source(points_.data(), cells_.data(), entry), origin, compact);
                    ss_add_point(points.data(), &source, target.high, target.low, eps2, compact);
                }
            }
            const auto total = [&](int a) {
                return ss_acceleration(ss_total(distant[a], cells[a], points[a]), frame_.acceleration);
            };
            accelerations_[order_[rank]] = {total(0), total(1), total(2)};
        }
    }

    double travel_;
    GravitySettings settings_;
    int count_;
    SsFrame frame_{};
    std::vector<int> order_;
    std::vector<ss_u64> keys_;
    std::vector<SsPoint> points_;
    std::vector<SsSums> spans_;
    std::vector<SsCell> cells_;
    std::vector<SsGroup> boxes_;
    std::array<ss_u32, SS_MAX_CLASSES> class_roots_{};
    std::vector<Vec3> accelerations_;
    std::vector<List> lists_;
};

/// The bodies after one window, with no external field.
inline std::vector<Body> after_window(Problem problem, WindowRule rule) {
    std::vector<Body>& bodies = problem.bodies;
    const SsMove move = {problem.context.timestep, rule.steps, 0, rule.steps, 1, SS_NO_VIEW, 0};
    const auto for_each_component = [&](const auto& change) {
        for (std::size_t i = 0; i < bodies.size(); ++i) {
            for (const auto a : {&Vec3::x, &Vec3::y, &Vec3::z})
                change(bodies[i].position.*a, bodies[i].velocity.*a, i, a);
        }
    };
    const ReferenceTree tree(problem, rule.travel);
    for (int taken = 0; taken <= rule.steps; ++taken) {
        const std::vector<Vec3> near = tree.near_pulls(bodies, move);
        for_each_component([&](double& x, double& v, std::size_t i, auto a) {
            if (taken == 0) {
                v += ss_half_kick(&move, ss_opening_gravity(&move, tree.accelerations()[i].*a, near[i].*a), 0,
                                  0);
            } else if (taken < rule.steps) {
                const double kick = ss_half_kick(&move, near[i].*a, 0, 0);
                v = (v + kick) + kick;
            } else {
                v += ss_first_closing_kick(&move, near[i].*a);
            }
            if (taken < rule.steps) x = ss_drift(&move, x, v);
        });
    }
    const ReferenceTree next(problem, rule.travel);
    for_each_component([&](double&, double& v, std::size_t i, auto a) {
        v += ss_half_kick(&move, ss_second_closing_gravity(&move, next.accelerations()[i].*a), 0, 0);
    });
    return bodies;
}

}  // namespace starstream::nbody::testing
