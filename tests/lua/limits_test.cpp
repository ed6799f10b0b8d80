#include <gmock/gmock.h>

#include "tests/lua/scripts.hpp"

namespace starstream::lua::test {
namespace {

using testing::HasSubstr;

// A second for each step keeps the clock out of the tests that count.
Options limited(std::int64_t steps, std::size_t memory = 64 << 20) {
    return {.name = "test.lua", .limits = {.steps = steps, .memory = memory, .seconds_per_step = 1}};
}

TEST(Limits, EveryEndlessScriptIsStopped) {
    const std::string start = "local function spin() while true do end end local long = ('a'):rep(20000) ";
    for (const char* script : {
             "spin()",
             "local function f() return f() end f()",
             "while true do pcall(spin) end",
             "pcall(spin)",
             "xpcall(spin, spin)",
             "xpcall(error, spin)",
             "while true do pcall(error) end",
             "while true do coroutine.resume(coroutine.create(spin)) end",
             "coroutine.wrap(function() while true do pcall(spin) end end)()",
             "while true do coroutine.wrap(function() end)() end",
             "load(function() return ' ' end)",
             "while true do loadstring(long) end",
             "table.sort({ 1, 2 }, spin)",
             "table.insert({}, -2e9, 1)",
             "string.rep('', 2e9)",
             "long:find('.-.-.-.-.-b')",
             "long:gsub(('a?'):rep(100) .. 'b', '')",
             "for _ in long:gmatch('a*a*a*a*b') do end",
             "long:rep(10):find(long .. 'b', 1, true)",
             "while true do local _ = long .. long end",
             "while true do local _ = long < long end",
             "while true do collectgarbage() end",
         }) {
        EXPECT_THAT(error_of(start + script, limited(2'000'000)), HasSubstr("limit of 2000000 instructions"))
            << script;
    }
}

TEST(Limits, WorkThatNoCountSeesMeetsTheClock) {
    const Options options{.name = "test.lua",
                          .limits = {.steps = 1'000'000'000'000, .seconds_per_step = 5e-14}};
    EXPECT_THAT(error_of(R"(
        local t = {}
        for i = 1, 1e5 do t[i] = i end
        for i = 1, 1e5 do t[i] = nil end
        while true do next(t) end)",
                         options),
                HasSubstr("processor time"));
}

TEST(Limits, EachCallHasItsOwnBudgetWhichWorkCanRaise) {
    Sandbox sandbox(limited(100'000));
    sandbox.protect([&](lua_State* state) {
        set_global(state, "earn", [&](lua_State*) {
            sandbox.allow(100'000, 0);
            return 0;
        });
    });
    for (int call = 0; call < 5; ++call) sandbox.run("for i = 1, 80000 do end", {});
    sandbox.run("earn() for i = 1, 180000 do end", {});
    EXPECT_THROW(sandbox.run("for i = 1, 180000 do end", {}), ScriptError);
}

TEST(Limits, MemoryIsBoundedAndGarbageDoesNotCount) {
    const Options options = limited(1'000'000'000, 8 << 20);
    for (const char* script :
         {"local t = {} while true do t[#t + 1] = {} end", "local s = 'x' while true do s = s .. s end"}) {
        EXPECT_THAT(error_of(script, options), HasSubstr("a script may use 8 MiB")) << script;
    }
    EXPECT_EQ(error_of("local t = {} for i = 1, 65000 do t[i] = {} end for i = 1, 500000 do local _ = {} end",
                       options),
              "");
}

TEST(Limits, DeepRecursionIsAnError) {
    EXPECT_THAT(error_of("local function f() return 1 + f() end f()"), HasSubstr("stack overflow"));
    EXPECT_THAT(error_of("local function f() string.gsub('a', '.', f) end f()"), HasSubstr("stack overflow"));
    EXPECT_THAT(error_of("string.match(('a'):rep(1e5), ('a?'):rep(1e5))"), HasSubstr("too complex"));
}

TEST(Poll, WhatItThrowsEndsTheScriptUncaught) {
    struct Quit {};
    Sandbox sandbox({.name = "test.lua", .poll = [] { throw Quit(); }});
    EXPECT_THROW(sandbox.run("while true do pcall(function() while true do end end) end", {}), Quit);
}

}  // namespace
}  // namespace starstream::lua::test
