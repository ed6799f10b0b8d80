// What Lua calls in place of the C library. configuration.hpp has the names.
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "common/lua/configuration.hpp"
#include "common/lua/libraries.hpp"
#include "common/lua/sandbox.hpp"
#include "common/nan.hpp"
#include "common/random.hpp"

namespace lua_host {
namespace {

using starstream::lua::Sandbox;

constexpr int deepest_nesting = 200;
constexpr std::size_t bytes_per_step = 16;

thread_local starstream::Random math_random(0);
thread_local int nesting = 0;

}  // namespace

void work(lua_State* state, std::size_t steps) { Sandbox::charge_or_raise(state, steps); }
void scan(lua_State* state, std::size_t bytes) { work(state, 1 + bytes / bytes_per_step); }

Nesting::Nesting(lua_State* state) {
    if (nesting > deepest_nesting) luaL_error(state, "pattern too complex");
    ++nesting;
}
Nesting::~Nesting() { --nesting; }

int draw_random() { return static_cast<int>(math_random.close_open() * largest_random); }
void seed_random(unsigned seed) { math_random = starstream::Random(seed); }
double raise(double x, double y) { return starstream::lua::power(x, y); }

// Comparing or converting a string is one instruction, however long the string is.
int compare_text(const char* a, const char* b) {
    Sandbox::charge_later(std::strlen(a) / bytes_per_step);
    return std::strcmp(a, b);
}

double read_number(const char* text, char** end) {
    Sandbox::charge_later(std::strlen(text));
    return std::strtod(text, end);
}

// Lua formats one value at a time, into a buffer that it has sized for the format.
int format_value(char* buffer, const char* format, ...) {
    Sandbox::charge_later(50);
    const bool is_float =
        std::string_view("eEfgG").find(std::string_view(format).back()) != std::string_view::npos;
    std::va_list values;
    va_start(values, format);
    // The sign of a NaN depends on the processor that made it.
    const int length = is_float
                           ? std::sprintf(buffer, format, starstream::with_plain_nan(va_arg(values, double)))
                           : std::vsprintf(buffer, format, values);
    va_end(values);
    return length;
}

// Each Lua error is a C++ exception, which takes microseconds.
void pay_for_error() { Sandbox::charge_later(1000); }

}  // namespace lua_host
