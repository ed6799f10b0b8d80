// The fast integral of one density over one area. docs/quadrature.md has the method.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <queue>
#include <span>
#include <vector>

#include "common/simd.hpp"
#include "common/thread_pool.hpp"
#include "separation/quadrature/box.hpp"
#include "separation/sums/partial_sum.hpp"

namespace starstream::separation {

/// It goes in rounds, each of which splits the worst boxes. Which boxes those are depends on the density
/// and the grid alone, so several refinements can share a round and its threads without moving a bit.
class Refinement {
public:
    /// The hardest model in the server's search bounds takes under a twentieth of this.
    static constexpr std::size_t default_budget = 1 << 20;

    /// `density` is a function of place. The refinement gives up after `budget` splits.
    Refinement(Trees& trees, const SepDensity& density, std::size_t budget = default_budget);

    /// Takes each of `refinements`, none of them finished, through one round.
    static void advance(std::span<Refinement* const> refinements, ThreadPool& threads, Simd simd);

    [[nodiscard]] bool finished() const { return pending_.empty(); }
    /// Once finished: the integral, or nothing if it gave up.
    [[nodiscard]] std::optional<double> result() const { return result_; }

private:
    struct Estimate {
        Box box;
        std::uint64_t serial;  ///< breaks ties, newest first
        double value = 0;
        double error = 0;
        Axis split = Axis::shells;

        bool operator<(const Estimate& other) const {
            return error != other.error ? error < other.error : serial < other.serial;
        }
    };

    void estimate(Estimate& entry, Simd simd) const;
    void take_estimates();
    void split_worst();
    void finish();

    SepFrame frame_;
    SepDensity density_;
    std::size_t budget_;
    std::size_t splits_ = 0;
    std::uint64_t boxes_ = 0;
    double threshold_;
    std::vector<Estimate> pending_;       ///< for the next round to estimate
    std::priority_queue<Estimate> open_;  ///< those with an error
    CompensatedSum exact_;                ///< the values of the rest
    CompensatedSum magnitude_;            ///< of all values
    std::optional<double> result_;
};

}  // namespace starstream::separation
