#include "nbody/workunit/interpreter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "common/lua/libraries.hpp"
#include "common/text_input.hpp"

namespace starstream::nbody::binding {
namespace {

using Version = std::pair<int, int>;

/// The latest release of the original whose workunits run here.
constexpr Version supported = {1, newest_level};

std::string supported_text() { return fmt::format("{}.{}", supported.first, supported.second); }

void set_environment(lua_State* state, const Script& script) {
    lua::set_global(state, "argSeed", script.seed);
    lua_pushnumber(state, script.seed);
    lua_setfield(state, LUA_REGISTRYINDEX, seed_key);
    lua_pushnumber(state, script.draw);
    lua_setfield(state, LUA_REGISTRYINDEX, draw_key);
    lua::set_global(state, "NBODY_VERSION_MAJOR", supported.first);
    lua::set_global(state, "NBODY_VERSION_MINOR", supported.second);
    lua_pushstring(state, supported_text().c_str());
    lua_setglobal(state, "NBODY_VERSION");
    push(state, true);
    lua_setglobal(state, "isBOINCApplication");
    push(state, script.standalone);
    lua_setglobal(state, "isStandalone");
}

/// "major.minor". Anything may follow.
std::optional<Version> parse_version(std::string_view text) {
    Version version;
    const char* const end = text.data() + text.size();
    const auto major = std::from_chars(text.data(), end, version.first);
    if (major.ec != std::errc() || major.ptr == end || *major.ptr != '.') return std::nullopt;
    if (std::from_chars(major.ptr + 1, end, version.second).ec != std::errc()) return std::nullopt;
    return version;
}

}  // namespace

Level current_level(lua_State* state) {
    lua_pushliteral(state, "nbodyMinVersion");
    lua_rawget(state, LUA_GLOBALSINDEX);
    if (lua_isnil(state, -1)) {
        lua_pop(state, 1);
        return oldest_level;
    }
    const std::string_view text = trim(lua::string_at(state, -1, "the version in nbodyMinVersion"));
    const std::optional<Version> wanted = parse_version(text);
    if (!wanted) {
        throw ScriptError(
            fmt::format("nbodyMinVersion is {}, not a version such as '{}'", quote(text), supported_text()));
    }
    if (*wanted > supported) {
        throw ScriptError(fmt::format("nbodyMinVersion asks for version {}, and this program supports {}",
                                      quote(text), supported_text()));
    }
    lua_pop(state, 1);
    return std::max(*wanted, Version{1, oldest_level}).second;
}

Interpreter::Interpreter(const Script& script) : Interpreter(Session{script}) {}

Interpreter::Interpreter(Session session)
    : session_(std::move(session)),
      sandbox_({.name = session_.script.name,
                .debug_libraries = session_.script.debug_libraries,
                .poll = session_.script.poll}) {
    if (!session_.script.files) session_.script.files = std::make_shared<FileGuard>();
    protect([this](lua_State* state) {
        if (session_.script.debug_libraries) lua::guard_file_functions(state, session_.script);
        set_environment(state, session_.script);
        open_vectors(state);
        open_random(state);
        open_bodies(state, session_);
        open_context(state);
        open_histogram(state);
        open_potentials(state);
        open_orbits(state, session_);
        open_scales(state);
        open_generators(state, session_);
    });
    sandbox_.run(session_.script.text, session_.script.arguments);
    protect([](lua_State* state) { static_cast<void>(current_level(state)); });
}

void Interpreter::protect(const std::function<void(lua_State*)>& body) {
    sandbox_.protect([&body](lua_State* state) {
        try {
            body(state);
        } catch (const InputError& error) {
            throw ScriptError(error.what());
        }
    });
}

}  // namespace starstream::nbody::binding
