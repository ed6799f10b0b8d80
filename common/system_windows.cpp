#include <windows.h>

#include <algorithm>
#include <bit>
#include <cstdint>

#include "common/system.hpp"

namespace starstream {

// A process starts in one group of at most 64 processors.
int available_cores() {
    DWORD_PTR allowed = 0;
    DWORD_PTR all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return std::max(1, std::popcount(allowed));
}

double thread_processor_seconds() {
    FILETIME unused{};
    FILETIME kernel{};
    FILETIME user{};
    GetThreadTimes(GetCurrentThread(), &unused, &unused, &kernel, &user);
    constexpr double tick_seconds = 1e-7;
    return tick_seconds *
           static_cast<double>(std::bit_cast<std::uint64_t>(kernel) + std::bit_cast<std::uint64_t>(user));
}

// Only the programs are built for Windows, and they never leave the "C" locale.
PlainLocale::PlainLocale() = default;
PlainLocale::~PlainLocale() = default;

}  // namespace starstream
