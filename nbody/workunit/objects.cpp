#include "nbody/workunit/objects.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "common/text_input.hpp"

namespace starstream::nbody::binding {
namespace {

/// The registry holds each class's metatable under the address of its name.
void push_registry_key(lua_State* state, const char* const& name) {
    lua_pushlightuserdata(state, const_cast<const char**>(&name));  // Lua never writes through it
}

void push_metatable(lua_State* state, const char* const& name) {
    push_registry_key(state, name);
    lua_rawget(state, LUA_REGISTRYINDEX);
}

/// The metamethods of one class. Their first argument is the object.
struct Access {
    const char* const* name;
    const Members* members;

    [[nodiscard]] void* object(lua_State* state) const {
        if (void* const memory = object_memory(state, 1, *name)) return memory;
        lua::refuse_type(state, 1, "the object", *name);
    }

    [[nodiscard]] const Member* find(std::string_view key) const {
        const auto found = std::ranges::find(*members, key, &Member::name);
        return found == members->end() ? nullptr : &*found;
    }

    int read(lua_State* state) const {
        const std::string_view key = lua::string_at(state, 2, "a member's name");
        if (const Member* const member = find(key)) {
            member->get(state, object(state));
            return 1;
        }
        push_metatable(state, *name);
        lua_getfield(state, -1, "__metatable");
        lua_pushvalue(state, 2);
        lua_rawget(state, -2);
        if (lua_isnil(state, -1)) throw ScriptError(fmt::format("{} has no member {}", *name, quote(key)));
        return 1;
    }

    int write(lua_State* state) const {
        const std::string_view key = lua::string_at(state, 2, "a member's name");
        const Member* const member = find(key);
        if (member == nullptr || !member->set)
            throw ScriptError(fmt::format("{} has no member {} that can be set", *name, quote(key)));
        member->set(state, object(state), key);
        return 0;
    }

    int describe(lua_State* state) const {
        std::string text = fmt::format("{} {{", *name);
        for (const Member& member : *members) {
            member.get(state, object(state));
            if (lua_isboolean(state, -1)) {
                lua_pushstring(state, lua_toboolean(state, -1) != 0 ? "true" : "false");
            } else if (lua_istable(state, -1)) {
                const std::vector<double> list = top_numbers(state, member.name, lua_objlen(state, -1));
                lua_pushstring(state, fmt::format("{{ {:g} }}", fmt::join(list, ", ")).c_str());
            } else if (lua_isnil(state, -1)) {
                lua_pushliteral(state, "nil");
            } else if (lua_isuserdata(state, -1) != 0) {
                luaL_callmeta(state, -1, "__tostring");
            }
            text += fmt::format("{} {} = {}", &member == members->data() ? "" : ",", member.name,
                                lua::string_at(state, -1, member.name));
            lua_settop(state, 1);
        }
        lua_pushstring(state, (text + " }").c_str());
        return 1;
    }
};

}  // namespace

void* object_memory(lua_State* state, int index, const char* const& name) {
    void* const memory = lua_touserdata(state, index);
    if (memory == nullptr || lua_getmetatable(state, index) == 0) return nullptr;
    push_metatable(state, name);
    const bool same = lua_rawequal(state, -1, -2) != 0;
    lua_pop(state, 2);
    return same ? memory : nullptr;
}

void set_class(lua_State* state, const char* const& name) {
    push_metatable(state, name);
    lua_setmetatable(state, -2);
}

std::vector<double> top_numbers(lua_State* state, std::string_view what, std::size_t longest) {
    if (!lua_istable(state, -1)) lua::refuse_type(state, -1, what, "a list of numbers");
    if (lua_objlen(state, -1) > longest)
        throw ScriptError(fmt::format("{} may hold at most {} numbers", what, longest));
    std::vector<double> numbers(lua_objlen(state, -1));
    int index = 0;
    for (double& number : numbers) {
        lua_rawgeti(state, -1, ++index);
        number = lua::number_at(state, -1, fmt::format("{}, item {},", what, index));
        lua_pop(state, 1);
    }
    return numbers;
}

lua::Names names_of(const Members& members) {
    lua::Names names;
    for (const Member& member : members) names.push_back(member.name);
    return names;
}

void assign(const lua::Keys& keys, const Members& members, void* object, const lua::Names& required) {
    for (const char* key : required) {
        keys.push(key);
        lua_pop(keys.state(), 1);
    }
    for (const Member& member : members) {
        if (!member.set || !keys.has(member.name)) continue;
        keys.push(member.name);
        member.set(keys.state(), object, keys.label(member.name));
        lua_pop(keys.state(), 1);
    }
}

void define_class(lua_State* state, const char* const& name, const Members& members,
                  const std::vector<Method>& methods) {
    const auto add_methods = [&](bool meta) {
        for (const Method& method : methods) {
            if (std::string_view(method.name).starts_with("__") == meta)
                lua::set_field(state, method.name, method.function);
        }
    };
    push_registry_key(state, name);
    lua_newtable(state);
    const Access access{&name, &members};
    lua::set_field(state, "__index", [access](lua_State* caller) { return access.read(caller); });
    lua::set_field(state, "__newindex", [access](lua_State* caller) { return access.write(caller); });
    lua::set_field(state, "__tostring", [access](lua_State* caller) { return access.describe(caller); });
    add_methods(true);
    lua_pushstring(state, name);
    lua_setfield(state, -2, "__name");

    lua_newtable(state);
    add_methods(false);
    lua_pushvalue(state, -1);
    lua_setglobal(state, name);
    lua_setfield(state, -2, "__metatable");  // all that getmetatable shows, so a script adds no finaliser
    lua_rawset(state, LUA_REGISTRYINDEX);
}

}  // namespace starstream::nbody::binding
