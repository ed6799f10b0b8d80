// The tree code in its plainest form. It states the order of every sum, which all back ends keep.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "nbody/gravity/expansion.h"
#include "nbody/gravity/frame.h"
#include "nbody/gravity/moments.h"
#include "nbody/gravity/settings.hpp"
#include "tests/stepping/fixtures.hpp"
#include "tests/support/engines.hpp"

namespace starstream::nbody::testing {
namespace {

class ReferenceTree {
public:
    explicit ReferenceTree(const Problem& problem)
        : settings_(gravity_settings(problem.context, problem.bodies)),
          count_(static_cast<int>(problem.bodies.size())) {
        sort(problem.bodies);
        pieces_.resize(count_);
        for (int level = 1; count_ >> (SS_PIECE_BITS * level) > 0; ++level) {
            for (int i = 0; i < count_ >> (SS_PIECE_BITS * level); ++i) {
                ss_make_piece(points_.data(), pieces_.data(), count_, level, i);
            }
        }
        add_children({0, count_ - 1});
    }

    [[nodiscard]] std::vector<Vec3> accelerations() const {
        std::vector<Vec3> result(count_);
        visit(0, {1}, result);
        visit(1, {0}, result);
        return result;
    }

private:
    struct Lists {
        std::vector<ss_u32> distant, cells, points;
    };

    void sort(const std::vector<Body>& bodies) {
        SsCensus census = {0, 0};
        for (const Body& body : bodies) {
            const ss_u32 size =
                ss_magnitude(body.position.x, body.position.y, body.position.z, settings_.softening);
            census = {std::max(census.largest, size), census.sum + size};
        }
        frame_ = ss_frame(census, count_, settings_.eps2, settings_.mass_unit);
        const std::vector<float> masses = tree_masses(settings_, bodies);
        const auto point = [&](int i) {
            const Vec3 at = bodies[i].position;
            return ss_body_point(at.x, at.y, at.z, masses[i], frame_.per_kpc);
        };
        const auto key = [&](int i) {
            const SsPoint at = point(i);
            return ss_key(at.high[0], at.high[1], at.high[2], frame_.key_scale);
        };
        order_.resize(count_);
        std::iota(order_.begin(), order_.end(), 0);
        std::ranges::stable_sort(order_, {}, key);
        for (const int i : order_) {
            points_.push_back(point(i));
            keys_.push_back(key(i));
        }
    }

    /// Splits a run where its keys first differ, and returns the first child.
    ss_u32 add_children(SsRun run) {
        int split = run.first;
        while (ss_shared_bits(keys_.data(), split, split + 1) >
               ss_shared_bits(keys_.data(), run.first, run.last)) {
            ++split;
        }
        const auto pair = static_cast<ss_u32>(cells_.size());
        cells_.resize(pair + 2);
        boxes_.resize(pair + 2);
        ss_u32 index = pair;
        for (const SsRun child : {SsRun{run.first, split}, SsRun{split + 1, run.last}}) {
            const ss_u32 size = child.last - child.first + 1;
            const ss_u32 link =
                size <= SS_LEAF_SIZE ? ss_link(child.first, size) : ss_link(add_children(child), 0);
            boxes_[index] = {index, static_cast<ss_u32>(child.first), size, {}, {}};
            ss_finish_cell(ss_sum_run(points_.data(), pieces_.data(), count_, child), &cells_[index],
                           &boxes_[index]);
            cells_[index++].link = link;
        }
        return pair;
    }

    /// `siblings` are those of the cell's ancestors and its own, from the root down.
    void visit(ss_u32 cell, std::vector<ss_u32> siblings, std::vector<Vec3>& result) const {
        if (boxes_[cell].count <= SS_GROUP_SIZE) {
            sum(boxes_[cell], siblings, result);
            return;
        }
        const ss_u32 pair = ss_link_index(cells_[cell].link);
        siblings.push_back(pair + 1);
        visit(pair, siblings, result);
        siblings.back() = pair;
        visit(pair + 1, siblings, result);
    }

    [[nodiscard]] Lists walk(const SsGroup& group, SsViewer viewer, std::vector<ss_u32> stack) const {
        float pull = ss_add_pull(0.0F, &cells_[group.cell], viewer.origin, viewer.eps2);
        for (const ss_u32 cell : stack) pull = ss_add_pull(pull, &cells_[cell], viewer.origin, viewer.eps2);
        viewer.log_pull = ss_log(pull);

        Lists lists;
        for (ss_u32 i = 0; i < group.count; ++i) lists.points.push_back(group.first + i);
        while (!stack.empty()) {
            const std::vector<ss_u32> batch(stack.end() - ss_batch_size(static_cast<int>(stack.size())),
                                            stack.end());
            stack.resize(stack.size() - batch.size());
            for (const ss_u32 cell : batch) {
                ss_u32 entry = 0;
                const ss_u32 verdict = ss_judge(&settings_.opening, &viewer, &cells_[cell], cell, &entry);
                if (verdict == SS_OPEN) stack.insert(stack.end(), {entry, entry + 1});
                if (verdict == SS_DISTANT) lists.distant.push_back(cell);
                if (verdict == SS_CELL) lists.cells.push_back(cell);
                for (ss_u32 i = 0; verdict == SS_POINTS && i < ss_link_count(entry); ++i) {
                    lists.points.push_back(ss_link_index(entry) + i);
                }
            }
        }
        return lists;
    }

    void sum(const SsGroup& group, const std::vector<ss_u32>& siblings, std::vector<Vec3>& result) const {
        const SsViewer viewer = ss_viewer(&group, &cells_[group.cell], frame_.eps2);
        const Lists lists = walk(group, viewer, siblings);

        std::array<std::array<float, SS_TERMS>, SS_SLICES> slices{};
        for (std::size_t i = 0; i < lists.distant.size(); ++i) {
            ss_add_distant(slices[i % SS_SLICES].data(), &cells_[lists.distant[i]], viewer.origin,
                           viewer.eps2);
        }
        std::array<float, SS_TERMS> terms{};
        for (int k = 0; k < SS_TERMS; ++k) {
            std::array<float, SS_SLICES> parts{};
            for (int i = 0; i < SS_SLICES; ++i) parts[i] = slices[i][k];
            terms[k] = ss_join_slices(parts.data());
        }

        const bool rough = ss_is_rough(&settings_.opening, &viewer);
        for (ss_u32 rank = group.first; rank < group.first + group.count; ++rank) {
            const SsPoint target = ss_near_form(points_[rank], viewer.origin, rough);
            std::array<float, 3> distant{};
            std::array<float, 3> cells{};
            std::array<float, 3> points{};
            ss_evaluate_distant(distant.data(), terms.data(),
                                ss_near_form(points_[rank], viewer.origin, true).high);
            for (const ss_u32 cell : lists.cells) {
                const SsPoint centre = ss_near_form(cells_[cell].point, viewer.origin, rough);
                ss_add_cell(cells.data(), &centre, &cells_[cell], target.high, target.low, viewer.eps2,
                            rough);
            }
            for (const ss_u32 entry : lists.points) {
                const SsPoint source =
                    ss_near_form(*ss_source(points_.data(), cells_.data(), entry), viewer.origin, rough);
                ss_add_point(points.data(), &source, target.high, target.low, viewer.eps2, rough);
            }
            const auto total = [&](int a) {
                return ss_total(distant[a], cells[a], points[a], frame_.acceleration);
            };
            result[order_[rank]] = {total(0), total(1), total(2)};
        }
    }

    GravitySettings settings_;
    int count_;
    SsFrame frame_{};
    std::vector<int> order_;
    std::vector<ss_u64> keys_;
    std::vector<SsPoint> points_;
    std::vector<SsSums> pieces_;
    std::vector<SsCell> cells_;
    std::vector<SsGroup> boxes_;
};

TEST(Reference, GivesTheBackEndsBits) {
    for (const double theta : {1.0, 0.5}) {
        Problem problem = sphere(1201, {12, -7, 3});
        problem.context.theta = theta;
        problem.bodies[9].position = {400, 30, -2};
        const std::vector<Vec3> expected = ReferenceTree(problem).accelerations();
        EXPECT_EQ(self_gravity(test::cpu_engines().back(), problem), expected);
        EXPECT_EQ(self_gravity(test::device_engines().back(), problem), expected);
    }
}

}  // namespace
}  // namespace starstream::nbody::testing
