// The sandbox's pattern matcher against Lua's own, which the same program holds.
#include <gtest/gtest.h>

#include <array>
#include <memory>
#include <random>

#include "tests/lua/scripts.hpp"

namespace starstream::lua::test {
namespace {

/// Defines describe(subject, pattern, start): all that the four functions give, as one string.
constexpr const char* describer = R"(
    local function show(ok, ...)
      if not ok then return "error" end
      local words = {}
      for i = 1, select("#", ...) do words[i] = type((select(i, ...))) .. tostring((select(i, ...))) end
      return table.concat(words, ",")
    end
    local function all(s, p)
      local found = ""
      for a, b in s:gmatch(p) do found = found .. show(true, a, b) end
      return found
    end
    function describe(s, p, start)
      return table.concat({
        show(pcall(string.find, s, p)), show(pcall(string.find, s, p, start)),
        show(pcall(string.find, s, p, start, true)), show(pcall(string.match, s, p, start)),
        show(pcall(all, s, p)), show(pcall(string.gsub, s, p, "<%0%%%1>")),
        show(pcall(string.gsub, s, p, "%2", start)), show(pcall(string.gsub, s, p, { a = 7, b = false })),
        show(pcall(string.gsub, s, p, function(a, b) return b or a ~= "" and "[" .. a .. "]" end)),
      }, " | ")
    end)";

std::string describe(lua_State* state, const std::string& subject, const std::string& pattern, int start) {
    lua_settop(state, 0);
    lua_getglobal(state, "describe");
    lua_pushlstring(state, subject.data(), subject.size());
    lua_pushlstring(state, pattern.data(), pattern.size());
    lua_pushinteger(state, start);
    lua_call(state, 3, 1);
    return std::string(string_at(state, -1, "the description"));
}

TEST(Patterns, AgreeWithLuasOwnOnRandomInput) {
    const std::unique_ptr<lua_State, decltype(&lua_close)> stock(luaL_newstate(), &lua_close);
    luaL_openlibs(stock.get());
    ASSERT_EQ(luaL_dostring(stock.get(), describer), 0);
    Sandbox sandbox({.name = "test.lua"});
    sandbox.run(describer, {});

    const auto pieces = std::to_array<const char*>(
        {"a",  "a",    "b",    ".",      ".",     "*",     "+",     "-",    "?",    "(",
         ")",  "()",   "(.)",  "(a*)",   "^",     "$",     "%",     "%a",   "%D",   "%s",
         "%z", "%p",   "%U",   "%1",     "%2",    "%(",    "[",     "]",    "[^",   "%b",
         "%f", "%b()", "%baa", "%f[%w]", "[a-c]", "[^%d]", "[%a-]", "[]a]", "[+-%]"});
    const std::string letters("aaabbcA1 ()-]%^\0", 16);
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the cases must repeat
    for (int trial = 0; trial < 10'000; ++trial) {
        std::string subject;
        std::string pattern;
        for (auto left = random() % 10; left > 0; --left) subject += letters[random() % letters.size()];
        for (auto left = random() % 6; left > 0; --left) pattern += pieces.at(random() % pieces.size());
        const int start = static_cast<int>(random() % 25) - 12;
        std::string ours;
        sandbox.protect([&](lua_State* state) { ours = describe(state, subject, pattern, start); });
        ASSERT_EQ(ours, describe(stock.get(), subject, pattern, start))
            << "'" << subject << "' against '" << pattern << "' from " << start;
    }
}

}  // namespace
}  // namespace starstream::lua::test
