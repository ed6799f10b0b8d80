#include "nbody/workunit/workunit.hpp"

#include <fmt/core.h>

#include <memory>

#include "nbody/potentials/validation.hpp"
#include "nbody/simulation/model.hpp"
#include "nbody/workunit/interpreter.hpp"

namespace starstream::nbody {
namespace {

using binding::Interpreter;
using binding::ScriptContext;
using binding::Session;

void push_function(lua_State* state, const char* name) {
    lua_getglobal(state, name);
    if (lua_isnil(state, -1)) throw ScriptError(fmt::format("the script defines no function {}", name));
    if (!lua_isfunction(state, -1)) lua::refuse_type(state, -1, name, "a function");
}

/// Leaves the function's first result at the top of the stack.
void call(lua_State* state, const char* name) {
    push_function(state, name);
    lua_call(state, 0, 1);
}

ScriptContext make_context(lua_State* state) {
    call(state, "makeContext");
    return binding::validated(state, binding::object_at<ScriptContext>(state, -1, "makeContext's result"));
}

bool is_lua_function(lua_State* state) {
    return lua_isfunction(state, -1) && lua_iscfunction(state, -1) == 0;
}

std::optional<Potential> built_in_potential(lua_State* state) {
    if (lua_isnil(state, -1) || is_lua_function(state)) return std::nullopt;
    if (const auto* const potential = binding::to_object<Potential>(state, -1)) return validated(*potential);
    lua::refuse_type(state, -1, "makePotential's result", "a Potential, nil or a function written in Lua");
}

void append_bodies(lua_State* state, int list, const Softening& softening, std::vector<Body>& bodies) {
    const auto count = static_cast<int>(lua_objlen(state, list));
    for (int item = 1; item <= count; ++item) {
        const auto what = [&] { return fmt::format("item {} of makeBodies' result {}", item, list); };
        lua_rawgeti(state, list, item);
        const Body* const body = binding::to_object<Body>(state, -1);
        if (body == nullptr) lua::refuse_type(state, -1, what(), "a Body");
        if (const auto fault = fault_of(*body, softening)) throw ScriptError(what() + ' ' + *fault);
        bodies.push_back(*body);
        lua_pop(state, 1);
    }
}

std::vector<Body> make_bodies(lua_State* state, const ScriptContext& context,
                              const std::optional<Potential>& potential) {
    push_function(state, "makeBodies");
    binding::push(state, context);
    if (potential) {
        binding::push(state, *potential);
    } else {
        lua_pushnil(state);
    }
    lua_call(state, 2, LUA_MULTRET);
    const int lists = lua_gettop(state);
    luaL_checkstack(state, LUA_MINSTACK, "too many results from makeBodies");

    std::size_t count = 0;
    for (int list = 1; list <= lists; ++list) {
        if (!lua_istable(state, list))
            lua::refuse_type(state, list, fmt::format("makeBodies' result {}", list), "a list of bodies");
        count += lua_objlen(state, list);
    }
    if (count == 0) throw ScriptError("makeBodies returned no bodies");
    if (count > max_bodies)
        throw ScriptError(
            fmt::format("makeBodies returned {} bodies, over the limit of {}", count, max_bodies));

    std::vector<Body> bodies;
    bodies.reserve(count);
    for (int list = lists; list >= 1; --list)
        append_bodies(state, list, context.softening, bodies);  // the original's order
    return bodies;
}

void add_lmc(WorkunitField& field, ScriptContext& context, Session& session) {
    if (!field.potential) throw ScriptError("LMC = true needs makePotential to return a Potential");
    if (!session.lmc_orbit)
        throw ScriptError("LMC = true needs a call of reverseOrbit_LMC, which sets the LMC's start");
    binding::adopt_lmc(context, session.lmc_orbit->inputs.model);
    field.lmc = lmc_start(std::move(*session.lmc_orbit), context, session.script.poll);
}

/// A script may trace several orbits. The run's is the latest of those that start nearest its bodies.
void report_tracer(const Workunit& workunit, const Session& session) {
    if (session.orbits.empty()) return;
    Vec3 centre{};
    for (const Body& body : workunit.bodies)
        centre += body.position / static_cast<double>(workunit.bodies.size());
    const ReverseOrbit* nearest = &session.orbits.front();
    for (const ReverseOrbit& orbit : session.orbits) {
        if (length(orbit.start.position - centre) <= length(nearest->start.position - centre))
            nearest = &orbit;
    }
    report(follow_tracer(workunit.context, workunit.field, *nearest, session.script.poll));
}

/// A potential written in Lua, in a state of its own.
class FieldFunction {
public:
    explicit FieldFunction(const Script& script) : interpreter_(script) {
        interpreter_.protect([this](lua_State* state) {
            call(state, "makePotential");
            if (!is_lua_function(state))
                lua::refuse_type(state, -1, "makePotential's result", "a function without makeContext too");
            reference_ = luaL_ref(state, LUA_REGISTRYINDEX);
        });
    }

    Vec3 acceleration(Vec3 point) {
        try {
            interpreter_.protect([this, &point](lua_State* state) {
                lua_rawgeti(state, LUA_REGISTRYINDEX, reference_);
                for (const double coordinate : {point.x, point.y, point.z}) lua_pushnumber(state, coordinate);
                lua_call(state, 3, 3);
                constexpr std::string_view what = "each of the potential function's three results";
                point = {lua::number_at(state, 1, what), lua::number_at(state, 2, what),
                         lua::number_at(state, 3, what)};
            });
        } catch (const ScriptError& error) {
            throw FieldFunctionError(error.what());
        }
        return point;
    }

private:
    Interpreter interpreter_;
    int reference_ = LUA_NOREF;
};

}  // namespace

struct WorkunitLoader::State {
    std::optional<Interpreter> interpreter;
    ScriptContext context;
    std::optional<Potential> potential;
    bool has_function = false;
};

WorkunitLoader::WorkunitLoader(const Script& script) : state_(std::make_unique<State>()) {
    ScriptContext& context = state_->context;
    const auto start = [&](const std::optional<Softening>& softening) {
        Interpreter& started = state_->interpreter.emplace(Session{.script = script, .softening = softening});
        started.protect([&](lua_State* state) { context = make_context(state); });
        started.session().softening = context.softening;
        return &started;
    };
    Interpreter* interpreter = start(std::nullopt);
    // A dwarf from the top level or from makeContext could not suit the softening, so those run again.
    if (interpreter->session().lacked_softening) interpreter = start(context.softening);

    interpreter->protect([&](lua_State* state) {
        call(state, "makePotential");
        state_->has_function = is_lua_function(state);
        state_->potential = built_in_potential(state);
    });
}

WorkunitLoader::~WorkunitLoader() = default;

const Context& WorkunitLoader::context() const { return state_->context; }

bool WorkunitLoader::has_field_function() const { return state_->has_function; }

Workunit WorkunitLoader::finish() && {
    const std::unique_ptr<State> loaded = std::move(state_);
    Interpreter& interpreter = loaded->interpreter.value();
    ScriptContext& context = loaded->context;
    Workunit workunit;
    workunit.field.potential = loaded->potential;
    interpreter.protect([&](lua_State* state) {
        workunit.bodies = make_bodies(state, context, workunit.field.potential);
        if (context.lmc) add_lmc(workunit.field, context, interpreter.session());
        workunit.context = static_cast<const Context&>(context);
    });
    if (loaded->has_function) workunit.field.function = load_field_function(interpreter.session().script);
    report_tracer(workunit, interpreter.session());
    return workunit;
}

Workunit load_workunit(const Script& script) { return WorkunitLoader(script).finish(); }

std::optional<HistogramSettings> load_histogram_settings(const Script& script) {
    std::optional<HistogramSettings> settings;
    Interpreter(script).protect([&settings](lua_State* state) {
        lua_getglobal(state, "makeHistogram");
        if (lua_isnil(state, -1)) return;
        call(state, "makeHistogram");
        settings = binding::object_at<HistogramSettings>(state, -1, "makeHistogram's result");
        settings->method = binding::read_shape_method(state);
    });
    return settings;
}

std::function<Vec3(Vec3)> load_field_function(const Script& script) {
    Script kept = script;
    kept.threads = nullptr;  // the function may outlive the pool
    return [function = std::make_shared<FieldFunction>(kept)](Vec3 point) {
        return function->acceleration(point);
    };
}

}  // namespace starstream::nbody
