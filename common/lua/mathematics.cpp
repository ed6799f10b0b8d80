// The globals that stand in for Lua's math library in MilkyWay@home scripts.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <numbers>

#include "common/lua/libraries.hpp"
#include "common/lua/values.hpp"
#include "common/maths.hpp"

namespace starstream::lua {
namespace {

using std::numbers::pi;

template <class Value>
struct Named {
    const char* name;
    Value value;
};

constexpr auto constants = std::to_array<Named<double>>({
    {"pi", pi},
    {"pi_2", pi / 2},
    {"pi_4", pi / 4},
    {"pi_4_3", 4.18879020478639098462},
    {"pi_2_3", 2.09439510239319549231},
    {"pi_3_2", 4.71238898038468985769},
    {"pi2", 2 * pi},
    {"sqrt_2pi", 2.50662827463100050242},
    {"ee", std::numbers::e},
    {"log2e", std::numbers::log2e},
    {"log10e", std::numbers::log10e},
    {"ln2", std::numbers::ln2},
    {"ln10", std::numbers::ln10},
    {"sqrt2", std::numbers::sqrt2},
});

constexpr auto unary_functions = std::to_array<Named<double (*)(double)>>({
    {"sin", maths::sin},
    {"cos", maths::cos},
    {"tan", maths::tan},
    {"asin", maths::asin},
    {"acos", maths::acos},
    {"atan", maths::atan},
    {"sinh", maths::sinh},
    {"cosh", maths::cosh},
    {"tanh", maths::tanh},
    {"exp", maths::exp},
    {"exp2", maths::exp2},
    {"exp10", maths::exp10},
    {"log", maths::log},
    {"log10", maths::log10},
    {"sinpi", maths::sinpi},
    {"cospi", maths::cospi},
    {"tanpi", [](double x) { return maths::sinpi(x) / maths::cospi(x); }},
    {"sqrt", [](double x) { return std::sqrt(x); }},
    {"rsqrt", [](double x) { return 1 / std::sqrt(x); }},
    {"fabs", [](double x) { return std::fabs(x); }},
    {"floor", [](double x) { return std::floor(x); }},
    {"ceil", [](double x) { return std::ceil(x); }},
    {"sqr", [](double x) { return x * x; }},
    {"cube", [](double x) { return x * x * x; }},
    {"d2r", maths::radians},
    {"r2d", maths::degrees},
});

double scale_by_power_of_two(double x, double exponent) {
    constexpr double beyond_any_double = 4096;
    if (std::isnan(exponent)) return exponent;
    return std::ldexp(x, static_cast<int>(std::clamp(exponent, -beyond_any_double, beyond_any_double)));
}

constexpr auto binary_functions = std::to_array<Named<double (*)(double, double)>>({
    {"pow", power},
    {"hypot", maths::hypot},
    {"atan2", maths::atan2},
    {"fmod", [](double x, double y) { return std::fmod(x, y); }},
    {"ldexp", scale_by_power_of_two},
});

int list_length(lua_State* state, int index) {
    luaL_checktype(state, index, LUA_TTABLE);
    return static_cast<int>(lua_objlen(state, index));
}

/// Applies argument 1 to the items of the `lists` arguments after it, as far as the shortest goes.
int map_lists(lua_State* state, const char* name, int lists) {
    expect_arguments(state, name, lists + 1);
    luaL_checktype(state, 1, LUA_TFUNCTION);
    const int count = std::min(list_length(state, 2), list_length(state, lists + 1));
    lua_newtable(state);
    for (int i = 1; i <= count; ++i) {
        Sandbox::charge(state, 4);
        lua_pushvalue(state, 1);
        for (int list = 0; list < lists; ++list) lua_rawgeti(state, 2 + list, i);
        lua_call(state, lists, 1);
        lua_rawseti(state, -2, i);
    }
    return 1;
}

int fold_left(lua_State* state) {
    expect_arguments(state, "foldl", 3);
    luaL_checktype(state, 1, LUA_TFUNCTION);
    const int count = list_length(state, 3);
    lua_pushvalue(state, 2);
    for (int i = 1; i <= count; ++i) {
        Sandbox::charge(state, 4);
        lua_pushvalue(state, 1);
        lua_insert(state, -2);
        lua_rawgeti(state, 3, i);
        lua_call(state, 2, 1);
    }
    return 1;
}

int wall_clock(lua_State* state) {
    expect_arguments(state, "getTime", 0);
    const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
    lua_pushnumber(state, now.count());
    return 1;
}

}  // namespace

double power(double x, double y) {
    if (y == 2) return x * x;  // by far the commonest power, and correctly rounded
    Sandbox::charge_later(20);
    return maths::pow(x, y);
}

void set_unary_function(lua_State* state, const char* name, double (*function)(double)) {
    set_global(state, name, [name, function](lua_State* caller) {
        expect_arguments(caller, name, 1);
        lua_pushnumber(caller, function(luaL_checknumber(caller, 1)));
        return 1;
    });
}

void set_binary_function(lua_State* state, const char* name, double (*function)(double, double)) {
    set_global(state, name, [name, function](lua_State* caller) {
        expect_arguments(caller, name, 2);
        const double x = luaL_checknumber(caller, 1);
        lua_pushnumber(caller, function(x, luaL_checknumber(caller, 2)));
        return 1;
    });
}

void open_mathematics(lua_State* state) {
    for (const auto& constant : constants) set_global(state, constant.name, constant.value);
    for (const auto& function : unary_functions) set_unary_function(state, function.name, function.value);
    for (const auto& function : binary_functions) set_binary_function(state, function.name, function.value);
    set_global(state, "map", [](lua_State* caller) { return map_lists(caller, "map", 1); });
    set_global(state, "zipWith", [](lua_State* caller) { return map_lists(caller, "zipWith", 2); });
    set_global(state, "foldl", &fold_left);
    set_global(state, "getTime", &wall_clock);
}

}  // namespace starstream::lua
