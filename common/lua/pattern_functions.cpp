// string.find, match, gmatch and gsub, on the metered matcher.
#include <algorithm>

#include "common/lua/libraries.hpp"
#include "common/lua/pattern.hpp"
#include "common/lua/values.hpp"

namespace starstream::lua {
namespace {

constexpr std::size_t no_match = PatternMatcher::no_match;

std::string_view string_argument(lua_State* state, int index) {
    std::size_t size = 0;
    const char* const text = luaL_checklstring(state, index, &size);
    return {text, size};
}

/// Removes a leading `^`, and says whether there was one.
bool take_anchor(std::string_view& pattern) {
    const bool anchored = pattern.starts_with('^');
    if (anchored) pattern.remove_prefix(1);
    return anchored;
}

/// Argument 3 as an offset. It counts from 1, or back from the end.
std::size_t start_offset(lua_State* state, std::string_view subject) {
    const auto size = static_cast<lua_Integer>(subject.size());
    const lua_Integer start = luaL_optinteger(state, 3, 1);
    return static_cast<std::size_t>(std::clamp<lua_Integer>(start < 0 ? size + start : start - 1, 0, size));
}

int push_range(lua_State* state, std::size_t start, std::size_t end) {
    lua_pushinteger(state, static_cast<lua_Integer>(start) + 1);
    lua_pushinteger(state, static_cast<lua_Integer>(end));
    return 2;
}

int find_plain(lua_State* state, std::string_view subject, std::string_view text) {
    for (std::size_t at = start_offset(state, subject); at + text.size() <= subject.size(); ++at) {
        Sandbox::charge(state, 1 + static_cast<double>(text.size()) / 16);
        if (subject.substr(at).starts_with(text)) return push_range(state, at, at + text.size());
    }
    lua_pushnil(state);
    return 1;
}

int search(lua_State* state, bool with_range) {
    const std::string_view subject = string_argument(state, 1);
    std::string_view pattern = string_argument(state, 2);
    if (with_range && (lua_toboolean(state, 4) != 0 || pattern.find_first_of("^$*+?.([%-") == no_match))
        return find_plain(state, subject, pattern);
    const bool anchored = take_anchor(pattern);
    PatternMatcher matcher(state, subject, pattern);
    const std::size_t first = start_offset(state, subject);
    for (std::size_t at = first; at <= (anchored ? first : subject.size()); ++at) {
        const std::size_t end = matcher.match_at(at);
        if (end == no_match) continue;
        if (!with_range) return matcher.push_captures();
        push_range(state, at, end);
        return 2 + (matcher.capture_count() == 0 ? 0 : matcher.push_captures());
    }
    lua_pushnil(state);
    return 1;
}

/// One turn of gmatch. Takes the subject, the pattern and an offset; gives the next offset and the captures.
int next_match(lua_State* state) {
    const std::string_view subject = string_argument(state, 1);
    PatternMatcher matcher(state, subject, string_argument(state, 2));
    for (auto at = static_cast<std::size_t>(lua_tointeger(state, 3)); at <= subject.size(); ++at) {
        const std::size_t end = matcher.match_at(at);
        if (end == no_match) continue;
        lua_pushinteger(state, static_cast<lua_Integer>(std::max(end, at + 1)));
        return 1 + matcher.push_captures();
    }
    return 0;
}

/// The iterator of gmatch. Its upvalues are next_match and that function's three arguments.
int iterate(lua_State* state) {
    lua_settop(state, 0);
    for (int i = 1; i <= 4; ++i) lua_pushvalue(state, lua_upvalueindex(i));
    lua_call(state, 3, LUA_MULTRET);
    if (lua_gettop(state) == 0) return 0;
    luaL_checkstack(state, 1, "too many captures");
    lua_pushvalue(state, 1);
    lua_replace(state, lua_upvalueindex(4));
    return lua_gettop(state) - 1;
}

void add_template(lua_State* state, luaL_Buffer& result, const PatternMatcher& matcher,
                  std::string_view matched) {
    const std::string_view text = string_argument(state, 3);
    for (std::size_t i = 0; i < text.size(); ++i) {
        Sandbox::charge(state, 1);
        const bool escaped = text[i] == '%';
        if (escaped) ++i;
        const char c = i < text.size() ? text[i] : '\0';
        if (escaped && c == '0') {
            luaL_addlstring(&result, matched.data(), matched.size());
        } else if (escaped && c >= '1' && c <= '9') {
            matcher.push_capture(c - '1');
            luaL_addvalue(&result);
        } else {
            luaL_addlstring(&result, &c, 1);
        }
    }
}

void add_replacement(lua_State* state, luaL_Buffer& result, const PatternMatcher& matcher,
                     std::string_view matched) {
    if (lua_isstring(state, 3) != 0) {
        add_template(state, result, matcher, matched);
        return;
    }
    if (lua_istable(state, 3)) {
        matcher.push_capture(0);
        lua_gettable(state, 3);
    } else {
        lua_pushvalue(state, 3);
        lua_call(state, matcher.push_captures(), 1);
    }
    if (lua_toboolean(state, -1) == 0) {
        lua_pop(state, 1);
        lua_pushlstring(state, matched.data(), matched.size());
    }
    if (lua_isstring(state, -1) == 0) refuse_type(state, -1, "a replacement value", "a string");
    luaL_addvalue(&result);
}

int substitute(lua_State* state) {
    const std::string_view subject = string_argument(state, 1);
    std::string_view pattern = string_argument(state, 2);
    luaL_argcheck(state, lua_isstring(state, 3) != 0 || lua_istable(state, 3) || lua_isfunction(state, 3), 3,
                  "string/function/table expected");
    const lua_Integer most = luaL_optinteger(state, 4, static_cast<lua_Integer>(subject.size()) + 1);
    const bool anchored = take_anchor(pattern);
    PatternMatcher matcher(state, subject, pattern);
    luaL_Buffer result;
    luaL_buffinit(state, &result);
    lua_Integer count = 0;
    std::size_t at = 0;
    for (bool more = true; more && count < most;) {
        const std::size_t end = matcher.match_at(at);
        if (end != no_match) {
            ++count;
            add_replacement(state, result, matcher, subject.substr(at, end - at));
        }
        more = !anchored && at < subject.size();
        if (end != no_match && end > at) {
            at = end;
        } else if (at < subject.size()) {
            luaL_addlstring(&result, &subject[at++], 1);
        }
    }
    luaL_addlstring(&result, subject.data() + at, subject.size() - at);
    luaL_pushresult(&result);
    lua_pushinteger(state, count);
    return 2;
}

}  // namespace

void open_patterns(lua_State* state) {
    set_field(state, "find", [](lua_State* caller) { return search(caller, true); });
    set_field(state, "match", [](lua_State* caller) { return search(caller, false); });
    set_field(state, "gsub", &substitute);
    Sandbox::of(state).push(state, &next_match);
    const int step = luaL_ref(state, LUA_REGISTRYINDEX);
    for (const char* name : {"gmatch", "gfind"}) {
        set_field(state, name, [step](lua_State* caller) {
            string_argument(caller, 1);
            string_argument(caller, 2);
            lua_settop(caller, 2);
            lua_rawgeti(caller, LUA_REGISTRYINDEX, step);
            lua_insert(caller, 1);
            lua_pushinteger(caller, 0);
            lua_pushcclosure(caller, &iterate, 4);
            return 1;
        });
    }
}

}  // namespace starstream::lua
