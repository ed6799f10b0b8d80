#include "nbody/gravity/cpu/kernels.hpp"
#include "nbody/gravity/cpu/near_sums.hpp"

namespace starstream::nbody::SS_SIMD {
namespace {

void sum_group(const NeighbourTask& task, const SsGroup& group, const ss_u32* list, Columns& sums) {
    const SsPoint* points = task.points;
    const int count = static_cast<int>(group.neighbours);
    sums.clear(static_cast<int>(group.count));
    if (count == 0) return;
    Targets targets;
    targets.load_group(points, group, points[group.first].high);

    float eps2[SS_MAX_CLASSES];
    const SofteningView& softening = task.softening;
    for (int source = 0; source < softening.classes; ++source)
        eps2[source] =
            ss_tree_eps2(softening.eps2[group.softening_class * softening.classes + source], task.per_kpc);

    if (group.compact != 0) {
        constexpr int most_staged = 256;  // which leaves most of the first-level cache to the points
        SsPoint staged[most_staged];
        for (int left = count; left > 0; left -= most_staged, list += most_staged) {
            const int size = left < most_staged ? left : most_staged;
            for (int i = 0; i < size; ++i) {
                targets.stage(staged + i, points[ss_labelled_index(list[i])]);
                staged[i].spread = eps2[ss_label(list[i])];  // a body has no other use for it
            }
            targets.sum(0, size, sums, [&staged](auto* sum, int i, auto* high, auto* low, int) {
                ss_add_point(sum, staged + i, high, low, staged[i].spread, true);
            });
        }
    } else {
        targets.sum(0, count, sums, [points, list, &eps2](auto* sum, int i, auto* high, auto* low, int) {
            ss_add_point(sum, points + ss_labelled_index(list[i]), high, low, eps2[ss_label(list[i])], false);
        });
    }
}

}  // namespace

void sum_neighbours(const NeighbourTask& task, const SsGroup* groups, int count, const ss_u32* lists) {
    for (const SsGroup* group = groups; group < groups + count; lists += group++->neighbours) {
        Columns sums;
        sum_group(task, *group, lists, sums);
        for (int a = 0; a < 3; ++a)
            __builtin_memcpy(task.near[a] + group->first, sums.axis[a], group->count * sizeof(float));
    }
}

}  // namespace starstream::nbody::SS_SIMD
