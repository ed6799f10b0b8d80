#include <algorithm>
#include <map>

#include "separation/sums/sums.hpp"
#include "separation/sums/throughput.hpp"

namespace starstream::kernels {
const cl_util::KernelSource& separation();
}

namespace starstream::separation {
namespace {

using cl_util::Buffer;
using cl_util::Kernel;

/// Launches aim below their limit, since cost_of() is rough.
constexpr double launch_share = 0.6;
/// The work of a star's logarithm, and of its share in adding a block.
constexpr double likelihood_cost = 5;
/// The points of a star's rules where a density is smooth.
constexpr double few_points = 12;

/// A work-group's work. Timings count the least and launches allow for the most, so none runs too long.
struct Work {
    double least, most;
};

/// The stars and the table stay on the device: a set takes one launch for each changed density, one for
/// the logarithms, and one small read.
class GpuSums final : public Sums {
public:
    GpuSums(const cl_util::Engine& engine, const Catalogue& catalogue, std::size_t rows)
        : gpu_(engine.gpu),
          launch_seconds_(engine.launch_seconds),
          catalogue_(catalogue),
          rows_(rows),
          fill_row_(gpu_->kernel(kernels::separation(), "fill_row")),
          sum_likelihoods_(gpu_->kernel(kernels::separation(), "sum_likelihoods")),
          sum_tiles_(gpu_->kernel(kernels::separation(), "sum_tiles")),
          stars_(gpu_->upload(catalogue.stars)),
          points_(gpu_->upload(catalogue.kernel.points)),
          table_(gpu_->allocate(rows * catalogue.stars.size() * sizeof(double))),
          sums_(gpu_->allocate(std::max(Throughput::largest_batch, rows * catalogue.blocks()) *
                               sizeof(double))) {}

    void fill_rows(std::span<const Row> rows) override {
        const SepRules& rules = catalogue_.kernel.rules;
        const double points = rules.sides[0].count + rules.sides[1].count;
        for (const Row& row : rows) {
            // Half an evaluation more is the kernel's weight.
            const double point_work = (cost_of(row.density) + 0.5) * SEP_BLOCK;
            const ss_u64 row_start = row.index * catalogue_.stars.size();
            launch(fill_row_, catalogue_.blocks(),
                   {point_work * std::min(points, few_points), point_work * points}, row.density, stars_,
                   rules, points_, table_, row_start);
        }
        // The fence has the device start now, beside the host's refinement.
        started_ = gpu_->fence();
    }

    std::vector<double> block_likelihoods(const SepMixture& mixture) override {
        const std::size_t groups = catalogue_.blocks() * static_cast<std::size_t>(mixture.streams + 2);
        const double work = likelihood_cost * SEP_BLOCK;
        launch(sum_likelihoods_, groups, {work, work}, mixture, table_,
               static_cast<ss_u64>(catalogue_.stars.size()), static_cast<ss_u32>(catalogue_.count()), sums_);
        return read(*sums_, groups);
    }

    void wait() override { gpu_->finish(); }

    std::vector<double> table() override { return read(*table_, rows_ * catalogue_.stars.size()); }

    std::vector<double> tile_sums(const Grid& grid, const SepDensity& density, std::uint64_t first,
                                  double seconds) override {
        const SepGridSize size = grid.size();
        const std::size_t tiles = throughput_.batch(size, density, first, seconds);
        const double work = tiles_work(size, density, 1);
        launch(sum_tiles_, tiles, {work, work}, density, grid.frame, size, first,
               on_device(grid.shells->nodes), on_device(grid.mu.nodes), on_device(grid.nu.nodes), sums_);
        return read(*sums_, tiles);
    }

private:
    /// Queues `groups` work-groups, each of `work`, in launches that keep to the time limit.
    template <typename... Arguments>
    void launch(Kernel& kernel, std::size_t groups, Work work, const Arguments&... arguments) {
        if (queued_work_ == 0) since_queued_ = {};
        queued_work_ += work.least * static_cast<double>(groups);
        const std::size_t most = launch_seconds_ > 0
                                     ? throughput_.pieces(work.most, launch_share * launch_seconds_, groups)
                                     : groups;
        for (std::size_t first = 0; first < groups; first += most) {
            gpu_->launch(kernel, std::min(most, groups - first), SEP_BLOCK,
                         {static_cast<ss_u32>(first), arguments...});
        }
    }

    std::vector<double> read(const Buffer& buffer, std::size_t count) {
        std::vector<double> values(count);
        gpu_->read(buffer, values.data(), count * sizeof(double));
        throughput_.record(queued_work_, since_queued_.seconds());
        queued_work_ = 0;
        return values;
    }

    template <typename Node>
    const std::unique_ptr<Buffer>& on_device(const std::vector<Node>& nodes) {
        std::unique_ptr<Buffer>& buffer = axes_[nodes.data()];
        if (!buffer) buffer = gpu_->upload(nodes);
        return buffer;
    }

    std::shared_ptr<cl_util::Gpu> gpu_;
    double launch_seconds_;
    const Catalogue& catalogue_;
    std::size_t rows_;
    Kernel& fill_row_;
    Kernel& sum_likelihoods_;
    Kernel& sum_tiles_;
    std::unique_ptr<Buffer> stars_;
    std::unique_ptr<Buffer> points_;
    std::unique_ptr<Buffer> table_;
    std::unique_ptr<Buffer> sums_;
    std::map<const void*, std::unique_ptr<Buffer>> axes_;  ///< by their address on the host
    std::unique_ptr<cl_util::Fence> started_;
    Throughput throughput_;
    double queued_work_ = 0;  ///< since the last read
    Stopwatch since_queued_;
};

}  // namespace

std::unique_ptr<Sums> make_gpu_sums(const cl_util::Engine& engine, const Catalogue& catalogue,
                                    std::size_t rows) {
    return std::make_unique<GpuSums>(engine, catalogue, rows);
}

}  // namespace starstream::separation
