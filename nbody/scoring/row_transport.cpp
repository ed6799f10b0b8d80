// Between two parallel rows the distance is a convex function of the difference in x, so some best flow
// keeps the order of x. Lay the sinks' weight end to end, and lay the sources' beside it in order. All
// that is left to choose is where the excess stays: before which source each unit of it is skipped.
//
// Let u(i) be the units skipped before source i, so that u never falls. The work is that of u = 0, plus,
// for each unit v, what it costs to shift every source with u(i) > v from an offset of v to v + 1. The best
// such suffix of the sources can be found for each v alone, and by convexity it shrinks as v grows. So the
// middle v splits both the sources and the offsets into two independent problems, as in isotonic regression.
#include <algorithm>
#include <cstddef>

#include "nbody/scoring/transport.hpp"

namespace starstream::nbody {
namespace {

/// Where each site's weight starts when all are laid end to end, and then the total.
std::vector<std::int64_t> starts_of(const std::vector<Site>& sites) {
    std::vector<std::int64_t> starts = {0};
    for (const Site& site : sites) starts.push_back(starts.back() + site.weight);
    return starts;
}

class Rows {
public:
    explicit Rows(const Transport& problem)
        : sources_(problem.sources),
          sinks_(problem.sinks),
          source_starts_(starts_of(sources_)),
          sink_starts_(starts_of(sinks_)) {}

    /// The least work of the sources from `begin` to before `end`, whose offsets are from `low` to `high`.
    [[nodiscard]] double least_work(std::size_t begin, std::size_t end, std::int64_t low,
                                    std::int64_t high) const {
        if (begin == end) return 0;
        if (low == high) return work_at(begin, end, low);
        const std::int64_t middle = low + (high - low) / 2;
        const std::size_t split = first_shifted(begin, end, middle);
        return least_work(begin, split, low, middle) + least_work(split, end, middle + 1, high);
    }

private:
    [[nodiscard]] std::size_t sink_holding(std::int64_t unit) const {
        return static_cast<std::size_t>(std::ranges::upper_bound(sink_starts_, unit) - sink_starts_.begin()) -
               1;
    }

    /// The start of the suffix that is best shifted past `offset`.
    [[nodiscard]] std::size_t first_shifted(std::size_t begin, std::size_t end, std::int64_t offset) const {
        std::size_t j = sink_holding(source_starts_[begin] + offset);
        std::size_t best = begin;
        double saving = 0;  // of leaving the sources from `best` to i where they are
        for (std::size_t i = begin; i < end; ++i) {
            // A shift trades the source's first unit of the sinks for the one after its last.
            const Site& given_up = sinks_[j];
            while (sink_starts_[j + 1] <= source_starts_[i + 1] + offset) ++j;
            saving += distance(sources_[i], sinks_[j]) - distance(sources_[i], given_up);

            // A source that lies wholly in one sink gains nothing either way. It must still lean
            // towards its own x, or the split would hold it back from nearer sinks.
            if (saving > 0 || (saving == 0 && sinks_[j].x >= sources_[i].x)) {
                best = i + 1;
                saving = 0;
            }
        }
        return best;
    }

    [[nodiscard]] double work_at(std::size_t begin, std::size_t end, std::int64_t offset) const {
        std::int64_t unit = source_starts_[begin] + offset;
        std::size_t j = sink_holding(unit);
        double work = 0;
        for (std::size_t i = begin; i < end;) {
            const std::int64_t source_end = source_starts_[i + 1] + offset;
            const std::int64_t next = std::min(source_end, sink_starts_[j + 1]);
            work += static_cast<double>(next - unit) * distance(sources_[i], sinks_[j]);
            unit = next;
            if (unit == source_end) ++i;
            if (unit == sink_starts_[j + 1]) ++j;
        }
        return work;
    }

    const std::vector<Site>& sources_;
    const std::vector<Site>& sinks_;
    std::vector<std::int64_t> source_starts_;
    std::vector<std::int64_t> sink_starts_;
};

}  // namespace

double least_work_along_rows(const Transport& problem) {
    return Rows(problem).least_work(0, problem.sources.size(), 0, problem.excess);
}

}  // namespace starstream::nbody
