#include "bench/ceiling.hpp"

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

#include "bench/ceiling_loop.hpp"
#include "common/random.hpp"

namespace starstream::kernels {
const cl_util::KernelSource& ceiling();
}

namespace starstream::bench {
namespace {

constexpr int source_count = 512;
constexpr int most_groups = 1 << 20;

/// Doubles the work until a run lasts 20 ms, and then takes the best of five.
double best_rate(const std::function<void(int groups)>& run) {
    const auto seconds_for = [&](int groups) {
        const auto start = std::chrono::steady_clock::now();
        run(groups);
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    int groups = 64;
    run(groups);
    while (groups < most_groups && seconds_for(groups) < 0.02) groups *= 2;
    double best = seconds_for(groups);
    for (int i = 1; i < 5; ++i) best = std::min(best, seconds_for(groups));
    return static_cast<double>(groups) * SS_GROUP_SIZE * source_count / best;
}

}  // namespace

double pair_ceiling(const cl_util::Engine& engine) {
    Random random(1);
    const auto draw = [&] { return static_cast<float>(random.open_open()); };
    std::vector<SsPoint> sources(source_count);
    for (SsPoint& point : sources)
        point = {{draw(), draw(), draw()}, draw(), {draw(), draw(), draw()}, draw()};

    if (engine.gpu) {
        cl_util::Gpu& gpu = *engine.gpu;
        const auto input = gpu.upload(sources);
        const auto output = gpu.allocate(sizeof(float) * most_groups * SS_GROUP_SIZE);
        cl_util::Kernel& kernel = gpu.kernel(kernels::ceiling(), "sum_pairs");
        return best_rate([&](int groups) {
            gpu.launch(kernel, groups, SS_GROUP_SIZE, {source_count, input, output});
            gpu.finish();
        });
    }
    const auto sum = SS_SIMD_SELECT(engine.simd, sum_pairs);
    return best_rate([&](int groups) {
        engine.threads->for_ranges(groups, 8, [&](std::size_t begin, std::size_t end, int) {
            for (std::size_t group = begin; group < end; ++group) sum(sources.data(), source_count);
        });
    });
}

}  // namespace starstream::bench
