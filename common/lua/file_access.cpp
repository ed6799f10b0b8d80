// The debug libraries' functions that take a file's name, routed through FileAccess.
#include "common/lua/file_access.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "common/lua/libraries.hpp"
#include "common/lua/values.hpp"
#include "common/path.hpp"
#include "common/text_input.hpp"

namespace starstream::lua {

FileBytes FileAccess::read_input(const std::string& name) const {
    return files->read(input_path ? input_path(name) : name, role, max_input_bytes);
}

std::string FileAccess::claim_addition(const std::string& name) const {
    std::string path = output_path ? output_path(name) : name;
    files->reserve(path, role);
    return path;
}

std::string FileAccess::claim_output(const std::string& name) const {
    std::string path = claim_addition(name);
    files->allow_reading_back(path, role);
    return path;
}

namespace {

/// As C sees it: up to the first zero byte.
std::string name_at(lua_State* state, int index) { return luaL_checkstring(state, index); }

void replace_name(lua_State* state, int index, const std::string& path) {
    lua_pushstring(state, path.c_str());
    lua_replace(state, index);
}

/// Lua's own function of the library at the top of the stack, kept in the registry.
class Original {
public:
    Original(lua_State* state, const char* name) {
        lua_getfield(state, -1, name);
        reference_ = luaL_ref(state, LUA_REGISTRYINDEX);
    }

    void push(lua_State* state) const { lua_rawgeti(state, LUA_REGISTRYINDEX, reference_); }

    /// Calls it with the whole stack, and leaves only its results.
    int operator()(lua_State* state) const {
        push(state);
        lua_insert(state, 1);
        lua_call(state, lua_gettop(state) - 1, LUA_MULTRET);
        return lua_gettop(state);
    }

private:
    int reference_;
};

/// Opens a file for reading. An input is opened as a temporary copy of the bytes that the guard saw.
class InputOpener {
public:
    InputOpener(lua_State* state, const FileAccess& access)
        : access_(access), open_(state, "open"), temporary_(state, "tmpfile") {}

    /// Leaves the handle alone on the stack, or throws InputError.
    void open(lua_State* state, const std::string& name) const {
        namespace fs = std::filesystem;
        lua_settop(state, 0);
        std::error_code absent;
        if (fs::is_character_file(as_path(name), absent) || fs::is_directory(as_path(name), absent) ||
            access_.files->may_read_back(name, FileAccess::role)) {
            lua_pushstring(state, name.c_str());
            if (open_(state) != 1) throw InputError(lua_tostring(state, 2));
            return;
        }
        const FileBytes bytes = access_.read_input(name);
        std::FILE* const copy =
            temporary_(state) == 1 ? *static_cast<std::FILE**>(lua_touserdata(state, 1)) : nullptr;
        if (copy == nullptr || std::fwrite(bytes->data(), 1, bytes->size(), copy) != bytes->size() ||
            std::fseek(copy, 0, SEEK_SET) != 0) {
            throw OutputError(fmt::format("cannot make a temporary copy of {}", name));
        }
    }

private:
    const FileAccess& access_;
    Original open_;
    Original temporary_;
};

int open_file(lua_State* state, const FileAccess& access, const InputOpener& opener, const Original& open) {
    const std::string name = name_at(state, 1);
    const std::string_view mode = luaL_optstring(state, 2, "r");
    const bool updates = mode.find('+') != std::string_view::npos;
    try {
        if (mode.starts_with('r') && !updates) {
            opener.open(state, name);
            return 1;
        }
        if (mode.starts_with('r')) static_cast<void>(access.read_input(name));
    } catch (const InputError& error) {
        lua_pushnil(state);
        lua_pushstring(state, error.what());
        lua_pushinteger(state, ENOENT);
        return 3;
    }
    std::error_code absent;
    const bool from_start = mode.starts_with('w') || !std::filesystem::exists(as_path(name), absent);
    const std::string path = from_start ? access.claim_output(name) : access.claim_addition(name);
    if (updates && !access.files->may_read_back(path, FileAccess::role))
        access.files->protect(path, FileAccess::role);
    replace_name(state, 1, path);
    return open(state);
}

/// Reports reads that cannot be repeated. The io library is at the top of the stack.
void watch_streams(lua_State* state, const FileAccess& access) {
    const auto note = [&access](lua_State* caller, int index) {
        std::FILE* const file = *static_cast<std::FILE**>(luaL_checkudata(caller, index, LUA_FILEHANDLE));
        if (file != nullptr && access.on_stream && (file == stdin || std::ftell(file) < 0))
            access.on_stream();
    };
    const Original input(state, "input");
    for (const char* const name : {"read", "lines"}) {
        set_field(state, name, [=, original = Original(state, name)](lua_State* caller) {
            input.push(caller);
            lua_call(caller, 0, 1);
            note(caller, lua_gettop(caller));
            lua_pop(caller, 1);
            return original(caller);
        });
        luaL_getmetatable(state, LUA_FILEHANDLE);
        intercept(state, name, [note](lua_State* caller) { note(caller, 1); });
        lua_pop(state, 1);
    }
}

void guard_io(lua_State* state, const FileAccess& access) {
    lua_getglobal(state, LUA_IOLIBNAME);
    watch_streams(state, access);
    const InputOpener opener(state, access);
    set_field(state, "open", [&access, opener, open = Original(state, "open")](lua_State* caller) {
        return open_file(caller, access, opener, open);
    });
    set_field(state, "input", [opener, input = Original(state, "input")](lua_State* caller) {
        if (lua_isstring(caller, 1) != 0) opener.open(caller, name_at(caller, 1));
        return input(caller);
    });
    set_field(state, "lines", [opener, lines = Original(state, "lines")](lua_State* caller) {
        if (lua_isnoneornil(caller, 1)) return lines(caller);
        opener.open(caller, name_at(caller, 1));
        lua_getfield(caller, 1, "lines");
        lua_insert(caller, 1);
        lua_call(caller, 1, 1);
        // The iterator's second upvalue makes it close the file at the end.
        lua_pushboolean(caller, 1);
        lua_setupvalue(caller, 1, 2);
        return 1;
    });
    set_field(state, "output", [&access, output = Original(state, "output")](lua_State* caller) {
        if (lua_isstring(caller, 1) != 0) replace_name(caller, 1, access.claim_output(name_at(caller, 1)));
        return output(caller);
    });
    lua_pop(state, 1);
}

void guard_os(lua_State* state, const FileAccess& access) {
    lua_getglobal(state, LUA_OSLIBNAME);
    intercept(state, "remove", [&access](lua_State* caller) {
        replace_name(caller, 1, access.claim_output(name_at(caller, 1)));
    });
    intercept(state, "getenv", [&access](lua_State* caller) {
        if (access.on_variable) access.on_variable(name_at(caller, 1));
    });
    intercept(state, "rename", [&access](lua_State* caller) {
        const std::string from = access.claim_addition(name_at(caller, 1));
        const std::string to = name_at(caller, 2);
        const bool own = access.files->may_read_back(from, FileAccess::role);
        replace_name(caller, 1, from);
        replace_name(caller, 2, own ? access.claim_output(to) : access.claim_addition(to));
    });
    lua_pop(state, 1);
}

/// Pushes the file's function and returns true, or pushes why it has none. Throws InputError if it is
/// unreadable.
bool load_file(lua_State* state, const FileAccess& access, const std::string& name) {
    const FileBytes bytes = access.read_input(name);
    return load_source(state, without_preamble(*bytes), ("@" + name).c_str()) == 0;
}

/// The search of `require` along package.path.
int find_module(lua_State* state, const FileAccess& access) {
    std::string module = name_at(state, 1);
    std::ranges::replace(module, '.', *LUA_DIRSEP);
    lua_getfield(state, LUA_REGISTRYINDEX, "_LOADED");
    lua_getfield(state, -1, LUA_LOADLIBNAME);
    lua_getfield(state, -1, "path");
    std::string_view patterns = string_at(state, -1, "package.path");
    std::string tried;
    for (std::string_view pattern; !(pattern = next_word(patterns, LUA_PATHSEP)).empty();) {
        const std::string name =
            luaL_gsub(state, std::string(pattern).c_str(), LUA_PATH_MARK, module.c_str());
        lua_pop(state, 1);
        try {
            if (load_file(state, access, name)) return 1;
        } catch (const InputError&) {
            tried += fmt::format("\n\tno file '{}'", name);
            continue;
        }
        return lua_error(state);
    }
    lua_pushstring(state, tried.c_str());
    return 1;
}

void guard_loaders(lua_State* state, const FileAccess& access) {
    set_global(state, "dofile", [&access](lua_State* caller) {
        lua_settop(caller, 1);
        if (!load_file(caller, access, name_at(caller, 1))) return lua_error(caller);
        lua_call(caller, 0, LUA_MULTRET);
        return lua_gettop(caller) - 1;
    });
    set_global(state, "loadfile", [&access](lua_State* caller) {
        try {
            if (load_file(caller, access, name_at(caller, 1))) return 1;
        } catch (const InputError& error) {
            lua_pushstring(caller, error.what());
        }
        lua_pushnil(caller);
        lua_insert(caller, -2);
        return 2;
    });
    constexpr int source_loader = 2;
    lua_getglobal(state, LUA_LOADLIBNAME);
    lua_getfield(state, -1, "loaders");
    Sandbox::of(state).push(state, [&access](lua_State* caller) { return find_module(caller, access); });
    lua_rawseti(state, -2, source_loader);
    lua_pop(state, 2);
}

}  // namespace

void guard_file_functions(lua_State* state, const FileAccess& access) {
    guard_io(state, access);
    guard_os(state, access);
    guard_loaders(state, access);
}

}  // namespace starstream::lua
