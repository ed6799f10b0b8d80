#include <algorithm>

#include "separation/sums/sums.hpp"
#include "separation/sums/throughput.hpp"

namespace starstream::separation {
namespace {

class CpuSums final : public Sums {
public:
    CpuSums(const cl_util::Engine& engine, const Catalogue& catalogue, std::size_t rows)
        : threads_(engine.threads),
          simd_(engine.simd),
          catalogue_(catalogue),
          table_(rows * catalogue.stars.size()) {}

    void fill_rows(std::span<const Row> rows) override {
        threads_->for_each(catalogue_.blocks(), [&](std::size_t index, int) {
            SS_SIMD_SELECT(simd_, fill_block)(block(index), rows.data(), rows.size());
        });
    }

    std::vector<double> block_likelihoods(const SepMixture& mixture) override {
        const auto columns = static_cast<std::size_t>(mixture.streams + 2);
        std::vector<double> sums(catalogue_.blocks() * columns);
        threads_->for_each(catalogue_.blocks(), [&](std::size_t index, int) {
            SS_SIMD_SELECT(simd_, sum_block)(block(index), mixture, &sums[index * columns]);
        });
        return sums;
    }

    void wait() override {}

    std::vector<double> table() override { return table_; }

    std::vector<double> tile_sums(const Grid& grid, const SepDensity& density, std::uint64_t first,
                                  double seconds) override {
        const GridView view = view_of(grid.frame, grid.shells->nodes, grid.mu.nodes, grid.nu.nodes);
        std::vector<double> sums(throughput_.batch(view.size, density, first, seconds));
        const Stopwatch watch;
        threads_->for_each(sums.size(), [&](std::size_t index, int) {
            sums[index] = SS_SIMD_SELECT(simd_, tile_sum)(density, view, sep_tile(view.size, first + index));
        });
        throughput_.record(tiles_work(view.size, density, sums.size()), watch.seconds());
        return sums;
    }

private:
    StarBlock block(std::size_t index) {
        const std::size_t first = index * SEP_BLOCK;
        return {&catalogue_.stars[first], std::min<std::size_t>(SEP_BLOCK, catalogue_.count() - first),
                &catalogue_.kernel.rules, catalogue_.kernel.points.data(),
                &table_[first],           catalogue_.stars.size()};
    }

    std::shared_ptr<ThreadPool> threads_;
    Simd simd_;
    const Catalogue& catalogue_;
    std::vector<double> table_;
    Throughput throughput_;
};

}  // namespace

std::unique_ptr<Sums> make_cpu_sums(const cl_util::Engine& engine, const Catalogue& catalogue,
                                    std::size_t rows) {
    return std::make_unique<CpuSums>(engine, catalogue, rows);
}

}  // namespace starstream::separation
