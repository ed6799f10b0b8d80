// Runs a workunit's Lua script. Every failure is a ScriptError.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/error.hpp"
#include "common/lua/file_access.hpp"
#include "common/thread_pool.hpp"
#include "nbody/body.hpp"
#include "nbody/context.hpp"
#include "nbody/potentials/workunit_field.hpp"
#include "nbody/scoring/histogram_settings.hpp"

namespace starstream::nbody {

/// A script and all that it may see.
struct Script : lua::FileAccess {
    std::string name;  ///< for messages
    std::string text;
    std::vector<std::string> arguments;
    std::uint32_t seed = 0;
    std::uint32_t draw = 0;  ///< any but 0 gives each DSFMT that the script creates another stream
    bool debug_libraries = false;
    bool standalone = true;  ///< the global `isStandalone`

    /// Called often while the script runs. What it throws ends the script, and cannot be caught there.
    std::function<void()> poll;

    ThreadPool* threads = nullptr;  ///< speeds up load_workunit(), and changes no result
};

/// A validated simulation, ready for its first step.
struct Workunit {
    Context context;
    WorkunitField field;
    std::vector<Body> bodies;
};

/// Loads a workunit in two parts, since the first is quick and tells what kind of job the second will make.
class WorkunitLoader {
public:
    /// Calls `makeContext` and `makePotential`.
    explicit WorkunitLoader(const Script& script);
    ~WorkunitLoader();

    [[nodiscard]] const Context& context() const;
    [[nodiscard]] bool has_field_function() const;

    /// Calls `makeBodies`.
    [[nodiscard]] Workunit finish() &&;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Both parts.
[[nodiscard]] Workunit load_workunit(const Script& script);

/// Calls `makeHistogram` in a fresh state. Empty if the script has no such function.
[[nodiscard]] std::optional<HistogramSettings> load_histogram_settings(const Script& script);

/// The function that `makePotential` returns in a fresh state, for a run that resumes.
[[nodiscard]] std::function<Vec3(Vec3)> load_field_function(const Script& script);

/// The error of a Lua potential that fails during a run.
struct FieldFunctionError : ScriptError {
    using ScriptError::ScriptError;
};

}  // namespace starstream::nbody
