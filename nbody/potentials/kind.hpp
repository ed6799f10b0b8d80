// The kinds of part. One entry says all about a kind: its names in Python and Lua, its parameters and their
// ranges, its formula, and its potential. The entries are in kinds/*.cpp, beside their formulas.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "nbody/key_checks.hpp"
#include "nbody/potentials/part.hpp"
#include "nbody/potentials/potential.hpp"

namespace starstream::nbody {

enum class Range { finite, positive, not_negative, positive_or_infinite };

struct Parameter {
    const char* name;
    const char* dimension;  ///< a name in starstream.units, or "" for a pure number
    Range range;
    std::optional<double> fallback{};  ///< the default, if it has one
};

using Values = std::span<const double>;
using Keys = std::vector<const char*>;

/// The Lua class of a constructor, and the number by which a workunit knows it.
using LuaKind = std::variant<SphericalKind, DiskKind, HaloKind>;

/// A Lua constructor, such as `Disk.freeman`.
struct LuaForm {
    LuaKind kind;
    const char* name;
    Keys keys;                   ///< all are required
    const char* type = nullptr;  ///< what the member `type` reads as, if not the name
    Keys members{};              ///< those that hold the parameters, if not the keys
};

struct Kind {
    const char* name;               ///< in Python and in checkpoints
    const char* summary = nullptr;  ///< its class's docstring. Without one, Python has no such class.
    std::vector<Parameter> parameters;
    std::vector<LuaForm> lua{};
    SsPart (*constants)(Values);
    /// In the part's own frame, in kpc^2/Gyr^2. It vanishes far away, unless it grows without bound.
    double (*potential)(const SsPart&, const Table&, Vec3);
    /// For unit amplitude: it must not read the first parameter.
    Table (*tabulate)(Values) = nullptr;
    /// Whatever the parameters' ranges do not cover.
    void (*check)(const KeyChecks&, Values) = nullptr;
    /// For a kind whose Part brings its table: how many values that grid must have.
    std::int64_t (*table_size)(const SsGrid&) = nullptr;
};

[[nodiscard]] const std::vector<Kind>& kinds();

/// Throws InputError if there is none.
[[nodiscard]] const Kind& kind_named(std::string_view name);

/// Throws an InputError that names the kind and the parameter.
void validate(const Part& part);

/// The same, but with any values of the parameters.
void validate_structure(const Part& part);

/// Empty for a closed form. The latest few tables are kept, since a set-up asks for one many times.
[[nodiscard]] std::shared_ptr<const Table> table_of(const Part& part);

/// Whether table_of() would have to build one, which takes tens of milliseconds or more.
[[nodiscard]] bool needs_new_table(const Part& part);

}  // namespace starstream::nbody
