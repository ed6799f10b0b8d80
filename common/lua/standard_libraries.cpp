// Lua's own libraries, less what reaches outside, with a price on each built-in that can loop.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>
#include <string>

#include "common/lua/libraries.hpp"
#include "common/lua/values.hpp"
#include "common/path.hpp"
#include "common/text_input.hpp"

namespace starstream::lua {
namespace {

void open_library(lua_State* state, const char* name, lua_CFunction open) {
    lua_pushcfunction(state, open);
    lua_pushstring(state, name);
    lua_call(state, 1, 0);
}

void remove_global(lua_State* state, const char* name) {
    lua_pushnil(state);
    lua_setglobal(state, name);
}

double length_of(lua_State* state, int index) { return static_cast<double>(lua_objlen(state, index)); }

/// The results of `load` and `loadstring`: the function, or nil and a message.
int loaded(lua_State* state, int status) {
    if (status == 0) return 1;
    lua_pushnil(state);
    lua_insert(state, -2);
    return 2;
}

int load_string(lua_State* state) {
    const std::string_view text = string_at(state, 1, "loadstring's argument");
    return loaded(state, load_source(state, text, luaL_optstring(state, 2, text.data())));
}

int load_pieces(lua_State* state) {
    luaL_checktype(state, 1, LUA_TFUNCTION);
    const char* const name = luaL_optstring(state, 2, "=(load)");
    luaL_Buffer pieces;
    luaL_buffinit(state, &pieces);
    while (true) {
        Sandbox::charge(state, 10);
        lua_pushvalue(state, 1);
        if (const int status = lua_pcall(state, 0, 1, 0); status != 0) return loaded(state, status);
        if (lua_isnil(state, -1) || string_at(state, -1, "a piece of a chunk").empty()) break;
        luaL_addvalue(&pieces);
    }
    lua_pop(state, 1);
    luaL_pushresult(&pieces);
    return loaded(state, load_source(state, string_at(state, -1, "a chunk"), name));
}

// A handler of the error that stops a script would run inside the counting hook, uncounted.
int run_handler_unless_stopped(lua_State* state) {
    if (Sandbox::of(state).stopped()) return 1;
    lua_pushvalue(state, lua_upvalueindex(1));
    lua_insert(state, 1);
    lua_call(state, lua_gettop(state) - 1, 1);
    return 1;
}

void guard_handler(lua_State* state) {
    if (!lua_isfunction(state, 2)) return;
    lua_settop(state, 2);
    lua_pushcclosure(state, &run_handler_unless_stopped, 1);
}

/// Makes `tostring` number tables, functions and coroutines in the order that it meets them, since
/// their addresses differ from run to run.
void hide_addresses(lua_State* state) {
    constexpr const char* serials = "starstream.serials";
    luaL_newmetatable(state, serials);
    lua_pushliteral(state, "k");
    lua_setfield(state, -2, "__mode");
    lua_pushvalue(state, -1);
    lua_setmetatable(state, -2);
    lua_getglobal(state, "tostring");
    const lua_CFunction original = lua_tocfunction(state, -1);
    lua_pop(state, 2);
    set_global(state, "tostring", [original, count = 0](lua_State* caller) mutable {
        if (lua_topointer(caller, 1) == nullptr || luaL_getmetafield(caller, 1, "__tostring") != 0)
            return original(caller);
        luaL_getmetatable(caller, serials);
        lua_pushvalue(caller, 1);
        lua_rawget(caller, -2);
        const lua_Integer serial = lua_isnil(caller, -1) ? ++count : lua_tointeger(caller, -1);
        lua_pushvalue(caller, 1);
        lua_pushinteger(caller, serial);
        lua_rawset(caller, -4);
        lua_pushstring(caller, fmt::format("{}: {:#010x}", luaL_typename(caller, 1), serial).c_str());
        return 1;
    });
}

/// Pays for the numbers from argument `first` to argument `first + 1`: by default, a list's length.
void charge_range(lua_State* state, int first) {
    const double last = luaL_optnumber(state, first + 1, length_of(state, 1));
    Sandbox::charge(state, std::fabs(last - luaL_optnumber(state, first, 1)));
}

double argument_bytes(lua_State* state) {
    double bytes = 0;
    for (int i = 1; i <= lua_gettop(state); ++i)
        bytes += lua_type(state, i) == LUA_TSTRING ? length_of(state, i) : 1;
    return bytes;
}

void charge_strings(lua_State* state) { Sandbox::charge(state, argument_bytes(state)); }

void restrict_base(lua_State* state) {
    lua_pushvalue(state, LUA_GLOBALSINDEX);
    set_field(state, "loadstring", &load_string);
    set_field(state, "load", &load_pieces);
    intercept(state, "xpcall", &guard_handler);
    intercept(state, "unpack", [](lua_State* caller) { charge_range(caller, 2); });
    intercept(state, "tonumber", &charge_strings);
    intercept(state, "print", [](lua_State* caller) {
        Sandbox::charge(caller, 200 + 4 * argument_bytes(caller));  // dear, since it fills a disk
    });
    intercept(state, "collectgarbage", [](lua_State* caller) {
        const std::string_view option = luaL_optstring(caller, 1, "collect");
        constexpr double steps_per_kilobyte = 64;
        if (option == "collect" || option == "step")
            Sandbox::charge(caller, steps_per_kilobyte * lua_gc(caller, LUA_GCCOUNT, 0));
    });
    lua_pop(state, 1);
    hide_addresses(state);
    remove_global(state, "newproxy");  // its finalisers run with the counting hook off
}

void meter_strings(lua_State* state) {
    lua_getglobal(state, LUA_STRLIBNAME);
    for (const char* name : {"format", "lower", "upper", "reverse"}) intercept(state, name, &charge_strings);
    intercept(state, "rep", [](lua_State* caller) {
        Sandbox::charge(caller, (1 + length_of(caller, 1)) * luaL_checknumber(caller, 2));
    });
    lua_pop(state, 1);
}

void meter_tables(lua_State* state) {
    lua_getglobal(state, LUA_TABLIBNAME);
    intercept(state, "concat", [](lua_State* caller) { charge_range(caller, 3); });
    const auto charge_shift = [](int arguments) {
        return [arguments](lua_State* caller) {
            if (lua_gettop(caller) < arguments) return;
            Sandbox::charge(caller, std::fabs(length_of(caller, 1) - lua_tonumber(caller, 2)));
        };
    };
    intercept(state, "insert", charge_shift(3));
    intercept(state, "remove", charge_shift(2));
    intercept(state, "sort", [](lua_State* caller) {
        const std::size_t count = lua_objlen(caller, 1);
        Sandbox::charge(caller, static_cast<double>(count * std::bit_width(count)));
    });
    for (const char* name : {"maxn", "foreach", "foreachi"}) {
        intercept(state, name, [](lua_State* caller) {
            luaL_checktype(caller, 1, LUA_TTABLE);
            double entries = 0;
            for (lua_pushnil(caller); lua_next(caller, 1) != 0; lua_pop(caller, 1)) ++entries;
            Sandbox::charge(caller, 4 * std::max(entries, length_of(caller, 1)));
        });
    }
    lua_pop(state, 1);
}

void open_debug_libraries(lua_State* state) {
    open_library(state, LUA_MATHLIBNAME, &luaopen_math);
    open_library(state, LUA_IOLIBNAME, &luaopen_io);
    open_library(state, LUA_OSLIBNAME, &luaopen_os);
    open_library(state, LUA_DBLIBNAME, &luaopen_debug);
    open_library(state, LUA_LOADLIBNAME, &luaopen_package);
    set_global(state, "mkdir", [](lua_State* caller) {
        expect_arguments(caller, "mkdir", 1);
        std::filesystem::create_directory(as_path(string_at(caller, 1, "mkdir's argument")));
        return 0;
    });
}

}  // namespace

std::string_view without_preamble(std::string_view text) {
    text = without_byte_order_mark(text);
    if (text.starts_with('#')) text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
    return text;
}

int load_source(lua_State* state, std::string_view text, const char* chunk_name) {
    if (text.starts_with(LUA_SIGNATURE[0])) {
        lua_pushliteral(state, "precompiled chunks are not accepted");
        return LUA_ERRSYNTAX;
    }
    Sandbox::charge(state, 4 * static_cast<double>(text.size()));
    return luaL_loadbuffer(state, text.data(), text.size(), chunk_name);
}

void open_standard_libraries(lua_State* state, bool debug_libraries) {
    open_library(state, "", &luaopen_base);
    open_library(state, LUA_STRLIBNAME, &luaopen_string);
    open_library(state, LUA_TABLIBNAME, &luaopen_table);
    restrict_base(state);
    meter_strings(state);
    meter_tables(state);
    if (debug_libraries) {
        open_debug_libraries(state);
    } else {
        remove_global(state, "dofile");
        remove_global(state, "loadfile");
    }
}

}  // namespace starstream::lua
