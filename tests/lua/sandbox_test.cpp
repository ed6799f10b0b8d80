#include <fmt/core.h>
#include <gmock/gmock.h>

#include <clocale>
#include <vector>

#include "common/maths.hpp"
#include "common/random.hpp"
#include "tests/lua/scripts.hpp"

namespace starstream::lua::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Options with_debug_libraries() { return {.name = "test.lua", .debug_libraries = true}; }

TEST(Sandbox, PassesArgumentsAsStrings) {
    Sandbox sandbox({.name = "test.lua"});
    sandbox.run("local a, b = ... assert(type(a) == 'string' and b == 'two words') sum = a + 1",
                std::vector<std::string>{"2.5", "two words"});
    EXPECT_EQ(global_number(sandbox, "sum"), 3.5);
}

TEST(Sandbox, ReachesNothingOutsideUnlessAsked) {
    for (const char* name :
         {"io", "os", "debug", "package", "require", "dofile", "loadfile", "mkdir", "math"}) {
        EXPECT_EQ(error_of(fmt::format("assert({} == nil)", name)), "") << name;
        EXPECT_EQ(error_of(fmt::format("assert({} ~= nil)", name), with_debug_libraries()), "") << name;
    }
    EXPECT_EQ(error_of("assert(newproxy == nil)"), "");
}

TEST(Sandbox, LoadsSourceButNoPrecompiledChunk) {
    EXPECT_THAT(error_of("\x1bLuaQ"), HasSubstr("precompiled"));
    EXPECT_THAT(error_of("#!lua\n\x1bLuaQ"), HasSubstr("test.lua:2: unexpected symbol"));
    EXPECT_EQ(error_of(R"(
        local function reader(...)
          local pieces = { ... }
          return function() return table.remove(pieces, 1) end
        end
        local chunk = string.dump(function() end)
        assert(select(2, loadstring(chunk)):find("precompiled"))
        assert(select(2, load(reader(chunk))):find("precompiled"))
        assert(loadstring("return 1 + 2")() == 3 and load(reader("return ", "4", "2"))() == 42)
        assert(loadstring("x = = 1") == nil and load(error) == nil))"),
              "");
}

TEST(Sandbox, ReadsScriptsAsEditorsSaveThem) {
    for (const std::string start : {"", "\xEF\xBB\xBF", "#!/usr/bin/lua", "\xEF\xBB\xBF#!/usr/bin/lua"}) {
        for (const char* end : {"\n", "\r\n", "\r"}) {
            const std::string text =
                fmt::format("{0}{1}s = [[a{1}b]] -- note{1}error(#s .. '!')", start, end);
            EXPECT_EQ(error_of(text), "test.lua:4: 3!");
        }
    }
    EXPECT_THAT(error_of(std::string("\xFF\xFEx\0", 4)), HasSubstr("UTF-16"));
}

TEST(Sandbox, MessagesNameTheScriptAndStayText) {
    EXPECT_EQ(error_of("\nsin()"), "test.lua:2: sin takes 1 argument, not 0");
    EXPECT_EQ(error_of("error('plain', 0)"), "test.lua: plain");
    EXPECT_THAT(error_of("error({})"), HasSubstr("table"));
    EXPECT_THAT(error_of("x ="), HasSubstr("near '<eof>'"));
    EXPECT_THAT(error_of(R"(error("\n<search_likelihood>-1</search_likelihood>"))"),
                testing::AllOf(Not(HasSubstr("<")), Not(HasSubstr("\n"))));
    EXPECT_LT(error_of("error(('x'):rep(1e6))").size(), 3000U);
}

TEST(Sandbox, AnExceptionFromABuiltInIsAnOrdinaryLuaError) {
    Sandbox sandbox({.name = "test.lua"});
    sandbox.protect([](lua_State* state) {
        set_global(state, "fails", [](lua_State*) -> int { throw InputError("no such file"); });
    });
    sandbox.run("local ok, why = pcall(fails) found = not ok and why:find('no such file')", {});
    EXPECT_GT(global_number(sandbox, "found"), 0);
    EXPECT_THROW(sandbox.protect([](lua_State*) { throw OutputError("full"); }), OutputError);
}

TEST(Arithmetic, PowersAndTheMathLibraryAreThePortableFunctions) {
    Random random(3);
    Sandbox sandbox(with_debug_libraries());
    for (int i = 0; i < 2000; ++i) {
        const double x = 10 * random.open_open();
        const double y = 20 * random.open_open() - 10;
        sandbox.run(fmt::format(R"(
            local x, y = {0}, {1}
            p, t = x ^ y, math.tan(y)
            assert(p == ({0}) ^ ({1}) and p == pow(x, y) and p == math.pow(x, y))
            for name in ("sin cos tan asin acos atan sinh cosh tanh exp log log10"):gmatch("%S+") do
              assert(math[name](x / 10) == _G[name](x / 10), name)
            end
            assert(math.atan2(x, y) == atan2(x, y)))",
                                x, y),
                    {});
        ASSERT_EQ(global_number(sandbox, "p"), maths::pow(x, y));
        ASSERT_EQ(global_number(sandbox, "t"), maths::tan(y));
    }
}

TEST(Arithmetic, WholePowersAreExact) {
    EXPECT_EQ(error_of(R"(
        for base = -12, 12 do
          local product = 1
          for n = 0, 14 do
            assert(base ^ n == product and (base * base) ^ 0.5 == fabs(base), base .. "^" .. n)
            product = product * base
          end
        end
        assert(10 ^ 22 == 1e22 and 10 ^ -9 == 1e-9 and 2 ^ -1074 > 0 and ldexp(1, 1e300) == 1 / 0))"),
              "");
}

TEST(Arithmetic, TextHoldsNoSignOfNanAndNoAddress) {
    EXPECT_EQ(error_of(R"(
        local zero = 0
        for _, nan in ipairs{ zero / zero, -(zero / zero) } do
          assert(tostring(nan) == "nan" and nan .. "" == "nan" and ("%5.1f"):format(nan) == "  nan")
        end
        assert(("%d %s %5.2f %x"):format(-3, "g", -1.5, 255) == "-3 g -1.50 ff")
        local t = {}
        assert(tostring(t) == "table: 0x00000001" and tostring(sin) == "function: 0x00000002")
        assert(tostring(t) == "table: 0x00000001" and tostring(nil) == "nil")
        assert(tostring(setmetatable({}, { __tostring = function() return "own" end })) == "own"))"),
              "");
}

TEST(Arithmetic, ANumberBeyondTheIntegersConvertsAsOnX86) {
    EXPECT_EQ(error_of(R"(
        local zero = 0
        for _, x in ipairs{ 2 ^ 63, -1e300, 1 / zero, zero / zero } do
          assert(("%d"):format(x) == "-9223372036854775808" and ("abc"):sub(x) == "abc")
        end
        assert(("%x %x %x"):format(-1, 2 ^ 63, 2 ^ 64) == "ffffffffffffffff 8000000000000000 0")
        assert(({ [2 ^ 40] = "far", [-2 ^ 31] = "least" })[2 ^ 40] == "far"))"),
              "");
}

TEST(Arithmetic, IndicesAtTheIntegersEndsAreSafe) {
    EXPECT_EQ(error_of(R"(
        local ends = { -2 ^ 63, -2 ^ 31 - 1, -2 ^ 31, -1, 0, 2 ^ 31 - 1, 2 ^ 31, 2 ^ 63 }
        for _, i in ipairs(ends) do
          local t = { 1, 2, 3, [i] = "there" }
          assert(t[i] == "there")
          for _, j in ipairs(ends) do
            assert(#("abc"):sub(i, j) <= 3 and select("#", ("abc"):byte(i, j)) <= 3)
          end
        end
        assert(not pcall(select, -2 ^ 31, 1)))"),
              "");
    EXPECT_THAT(error_of("unpack({}, -2 ^ 31, 2 ^ 31 - 1)"), HasSubstr("stopped at the limit"));
    EXPECT_THAT(error_of("unpack({}, 0, 2 ^ 31 - 1)"), HasSubstr("stopped at the limit"));
}

TEST(Arithmetic, MathRandomRepeatsInEachState) {
    const char* const script = "error(math.random() .. ' ' .. math.random(1000000))";
    EXPECT_EQ(error_of(script, with_debug_libraries()), error_of(script, with_debug_libraries()));
    EXPECT_EQ(error_of("assert(math.random() ~= math.random())", with_debug_libraries()), "");
}

TEST(Arithmetic, AScriptRunsInItsOwnLocale) {
    const locale_t outside = uselocale(nullptr);
    Sandbox({.name = "test.lua"}).protect([&](lua_State*) { EXPECT_NE(uselocale(nullptr), outside); });
    EXPECT_EQ(uselocale(nullptr), outside);
    EXPECT_EQ(error_of(R"(assert("Z" < "a" and ("\233"):upper() == "\233" and not ("\233"):find("%a")))"),
              "");
}

TEST(Lists, MapFoldAndZip) {
    EXPECT_EQ(error_of(R"(
        assert(table.concat(map(sqr, { 1, 2, 3 }), " ") == "1 4 9")
        assert(foldl(function(sum, x) return sum .. x end, "a", { "b", "c" }) == "abc")
        assert(table.concat(zipWith(pow, { 2, 3 }, { 3, 2, 1 }), " ") == "8 9"))"),
              "");
}

}  // namespace
}  // namespace starstream::lua::test
