#include "nbody/potentials/kind.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <mutex>

#include "common/text_input.hpp"
#include "nbody/potentials/kinds/families.hpp"

namespace starstream::nbody {
namespace {

constexpr std::size_t kept_tables = 16;

void check_range(const KeyChecks& check, const Parameter& parameter, double value) {
    switch (parameter.range) {
        case Range::finite:
            return check.finite(parameter.name, value);
        case Range::positive:
            return check.positive(parameter.name, value);
        case Range::not_negative:
            return check.not_negative(parameter.name, value);
        case Range::positive_or_infinite:
            if (value != std::numeric_limits<double>::infinity())
                check.require(value > 0, parameter.name, "positive", value);
    }
}

bool are_orthonormal(const std::vector<Vec3>& axes) {
    if (axes.size() != 3) return false;
    for (std::size_t i = 0; i < 3; ++i) {
        for (std::size_t j = 0; j <= i; ++j) {
            if (!(std::abs(dot(axes[i], axes[j]) - (i == j ? 1 : 0)) < 1e-6)) return false;
        }
    }
    return true;
}

bool is_usable(const Table& table, const Kind& kind) {
    const SsGrid& grid = table.grid;
    const auto size = std::ssize(table.values);
    return grid.cells > 0 && grid.cells < size && grid.mmax >= 0 && grid.mmax <= grid.lmax &&
           grid.lmax < 1024 && std::isfinite(grid.start) && grid.per_unit > 0 &&
           kind.table_size(grid) == size &&
           std::ranges::all_of(table.values, [](double value) { return std::isfinite(value); });
}

class LatestTables {
public:
    std::shared_ptr<const Table> find(const Part& part) {
        const std::scoped_lock lock(mutex_);
        for (const Entry& entry : entries_) {
            if (entry.kind == part.kind &&
                std::ranges::equal(entry.shape, Values(part.parameters).subspan(1)))
                return entry.table;
        }
        return nullptr;
    }

    void keep(const Part& part, std::shared_ptr<const Table> table) {
        const std::scoped_lock lock(mutex_);
        if (entries_.size() == kept_tables) entries_.pop_front();
        entries_.push_back(
            {part.kind, {part.parameters.begin() + 1, part.parameters.end()}, std::move(table)});
    }

private:
    struct Entry {
        std::string kind;
        std::vector<double> shape;
        std::shared_ptr<const Table> table;
    };
    std::mutex mutex_;
    std::deque<Entry> entries_;
};

LatestTables& latest_tables() {
    static LatestTables tables;
    return tables;
}

}  // namespace

const std::vector<Kind>& kinds() {
    static const std::vector<Kind> all = [] {
        std::vector<Kind> joined;
        for (const auto family :
             {sphere_kinds, halo_kinds, disk_kinds, tabulated_disk_kinds, expansion_kinds})
            std::ranges::move(family(), std::back_inserter(joined));
        return joined;
    }();
    return all;
}

const Kind& kind_named(std::string_view name) {
    const auto found =
        std::ranges::find(kinds(), name, [](const Kind& kind) { return std::string_view(kind.name); });
    if (found == kinds().end())
        throw InputError(fmt::format("no kind of potential is called {}", quote(name)));
    return *found;
}

void validate_structure(const Part& part) {
    const Kind& kind = kind_named(part.kind);
    const auto require = [&](bool good, std::string_view fault) {
        if (!good) throw InputError(fmt::format("{}: {}", kind.name, fault));
    };
    require(part.parameters.size() == kind.parameters.size(), "it has the wrong number of parameters");
    require(kind.table_size != nullptr ? part.table && is_usable(*part.table, kind) : !part.table,
            "its table is faulty");
    require(part.axes.empty() || are_orthonormal(part.axes),
            "its axes must be three unit vectors at right angles");
    const KeyChecks check{kind.name};
    check.finite("origin", part.origin);
    if (!part.spin) return;
    check.finite("angle", part.spin->angle);
    check.finite("pattern_speed", part.spin->pattern_speed);
}

void validate(const Part& part) {
    validate_structure(part);
    const Kind& kind = kind_named(part.kind);
    const KeyChecks check{kind.name};
    for (std::size_t i = 0; i < kind.parameters.size(); ++i)
        check_range(check, kind.parameters[i], part.parameters[i]);
    if (kind.check != nullptr) kind.check(check, part.parameters);
}

std::shared_ptr<const Table> table_of(const Part& part) {
    static const auto none = std::make_shared<const Table>();
    if (part.table) return std::make_shared<const Table>(*part.table);
    const Kind& kind = kind_named(part.kind);
    if (kind.tabulate == nullptr) return none;
    if (auto known = latest_tables().find(part)) return known;
    auto table = std::make_shared<const Table>(kind.tabulate(part.parameters));
    latest_tables().keep(part, table);
    return table;
}

bool needs_new_table(const Part& part) {
    return kind_named(part.kind).tabulate != nullptr && !latest_tables().find(part);
}

}  // namespace starstream::nbody
