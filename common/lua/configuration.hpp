// Read at the end of Lua's luaconf.h. It makes Lua behave alike on every host, and turns those of its calls
// into the C library that differ between hosts, or that take long, to redirects.cpp.
#pragma once

#include <cstddef>
#include <cstdio>
#include <limits>

struct lua_State;

namespace lua_host {

/// Counts steps of the pattern matcher, and raises a Lua error if the script must stop.
void work(lua_State* state, std::size_t steps);
/// The same for bytes that the C library searches or compares.
void scan(lua_State* state, std::size_t bytes);

/// One level of the matcher's recursion. Raises a Lua error past the limit.
class Nesting {
public:
    explicit Nesting(lua_State* state);
    ~Nesting();
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
};

/// C leaves a conversion out of range undefined, and Arm's differs from x86's. This is x86's.
template <typename Integer>
constexpr Integer whole(double x) {
    constexpr Integer least = std::numeric_limits<Integer>::min();
    constexpr auto limit = -static_cast<double>(least);
    return x > -limit && x < limit ? static_cast<Integer>(x) : least;
}

constexpr unsigned long long whole_unsigned(double x) {
    if (x >= 0x1p63) return x < 0x1p64 ? static_cast<unsigned long long>(x) : 0;
    return static_cast<unsigned long long>(whole<long long>(x));
}

inline constexpr int largest_random = 2147483647;

int draw_random();
void seed_random(unsigned seed);
double raise(double x, double y);
int compare_text(const char* a, const char* b);
double read_number(const char* text, char** end);
int format_value(char* buffer, const char* format, ...);
void pay_for_error();

}  // namespace lua_host

// Lua's choice, BUFSIZ, differs between hosts, and a script's steps count the memory that it takes.
#undef LUAL_BUFFERSIZE
#define LUAL_BUFFERSIZE 8192

#if defined(LUA_CORE) || defined(LUA_LIB)

#include <math.h>    // NOLINT(modernize-deprecated-headers): Lua's own includes must find these read
#include <stdlib.h>  // NOLINT(modernize-deprecated-headers)
#include <string.h>  // NOLINT(modernize-deprecated-headers)

#include "common/file_system.hpp"
#include "common/maths.hpp"

#undef LUA_PATH_DEFAULT
#define LUA_PATH_DEFAULT                                                           \
    "./?.lua;" LUA_LDIR "?.lua;" LUA_LDIR "?/init.lua;" LUA_CDIR "?.lua;" LUA_CDIR \
    "?/init.lua;"                                                                  \
    "/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua"
#undef LUAI_THROW
#define LUAI_THROW(state, jump) (lua_host::pay_for_error(), throw(jump))
#undef lua_number2int
#define lua_number2int(i, x) ((i) = lua_host::whole<int>(x))
#undef lua_number2integer
#define lua_number2integer(i, x) ((i) = lua_host::whole<lua_Integer>(x))
#undef RAND_MAX
#define RAND_MAX lua_host::largest_random

#define acos starstream::maths::acos
#define asin starstream::maths::asin
#define atan starstream::maths::atan
#define atan2 starstream::maths::atan2
#define cos starstream::maths::cos
#define cosh starstream::maths::cosh
#define exp starstream::maths::exp
#define log starstream::maths::log
#define log10 starstream::maths::log10
#define sin starstream::maths::sin
#define sinh starstream::maths::sinh
#define tan starstream::maths::tan
#define tanh starstream::maths::tanh
#define pow lua_host::raise
#define rand lua_host::draw_random
#define srand lua_host::seed_random
#define sprintf lua_host::format_value
#define strcoll lua_host::compare_text
#define strtod lua_host::read_number
#define strtoul strtoull
#define tmpfile starstream::open_temporary_file

#endif
