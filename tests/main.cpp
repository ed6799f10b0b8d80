#include <gmock/gmock.h>

/// PoCL never frees its compiler. LeakSanitizer calls this, in a sanitized build.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() {
    return "leak:libpocl\nleak:libLLVM\nleak:libclang\n";
}

/// The sanitizer guesses the extent of a driver's thread-local memory, and with some layouts of the heap a
/// wrong guess crashes its search for leaks.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
    return "intercept_tls_get_addr=0";
}

int main(int argc, char** argv) {
    testing::InitGoogleMock(&argc, argv);
    return RUN_ALL_TESTS();
}
