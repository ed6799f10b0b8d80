// What Lua calls in place of the C library where that differs between hosts or takes long enough to
// count against a script's limit. redirects.txt has the names.
#include <cxxabi.h>

#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string_view>

#include "common/lua/libraries.hpp"
#include "common/lua/sandbox.hpp"
#include "common/maths.hpp"
#include "common/nan.hpp"
#include "common/random.hpp"

namespace {

namespace maths = starstream::maths;
using starstream::lua::Sandbox;

thread_local starstream::Random math_random(0);

/// Lua formats one value at a time, into a buffer that it has sized for the format.
int format_value(char* buffer, const char* format, std::va_list values) {
    if (std::string_view("eEfgG").find(std::string_view(format).back()) == std::string_view::npos)
        return std::vsprintf(buffer, format, values);
    // The sign of a NaN depends on the processor that made it.
    const double value = va_arg(values, double);
    return std::sprintf(buffer, format, starstream::with_plain_nan(value));
}

}  // namespace

extern "C" {

// The archive reaches these by a fixed offset, which a shared module cannot do for another's data.
std::FILE* starstream_lua_stdin = nullptr;
std::FILE* starstream_lua_stdout = nullptr;
std::FILE* starstream_lua_stderr = nullptr;

double starstream_lua_acos(double x) { return maths::acos(x); }
double starstream_lua_asin(double x) { return maths::asin(x); }
double starstream_lua_atan(double x) { return maths::atan(x); }
double starstream_lua_atan2(double y, double x) { return maths::atan2(y, x); }
double starstream_lua_cos(double x) { return maths::cos(x); }
double starstream_lua_cosh(double x) { return maths::cosh(x); }
double starstream_lua_exp(double x) { return maths::exp(x); }
double starstream_lua_log(double x) { return maths::log(x); }
double starstream_lua_log10(double x) { return maths::log10(x); }
double starstream_lua_sin(double x) { return maths::sin(x); }
double starstream_lua_sinh(double x) { return maths::sinh(x); }
double starstream_lua_tan(double x) { return maths::tan(x); }
double starstream_lua_tanh(double x) { return maths::tanh(x); }
double starstream_lua_pow(double x, double y) { return starstream::lua::power(x, y); }

int starstream_lua_rand() { return static_cast<int>(math_random.close_open() * RAND_MAX); }
void starstream_lua_srand(unsigned seed) { math_random = starstream::Random(seed); }

// Comparing or converting a string is one instruction, however long the string is.
int starstream_lua_strcoll(const char* a, const char* b) {
    Sandbox::charge_later(std::strlen(a) / 16);
    return std::strcmp(a, b);
}

double starstream_lua_strtod(const char* text, char** end) {
    Sandbox::charge_later(std::strlen(text));
    return std::strtod(text, end);
}

// Each Lua error is a C++ exception, which takes microseconds.
void* starstream_lua_allocate_exception(std::size_t size) {
    Sandbox::charge_later(1000);
    return abi::__cxa_allocate_exception(size);
}

int starstream_lua_sprintf(char* buffer, const char* format, ...) {
    Sandbox::charge_later(50);
    std::va_list values;
    va_start(values, format);
    const int length = format_value(buffer, format, values);
    va_end(values);
    return length;
}

/// The name that sprintf has in a fortified build.
int starstream_lua_sprintf_chk(char* buffer, int /*flag*/, std::size_t /*size*/, const char* format, ...) {
    Sandbox::charge_later(50);
    std::va_list values;
    va_start(values, format);
    const int length = format_value(buffer, format, values);
    va_end(values);
    return length;
}

}  // extern "C"

namespace starstream::lua {

void connect_standard_streams() {
    static std::once_flag once;
    std::call_once(once, [] {
        starstream_lua_stdin = stdin;
        starstream_lua_stdout = stdout;
        starstream_lua_stderr = stderr;
    });
}

void restart_math_random() { starstream_lua_srand(0); }

}  // namespace starstream::lua
