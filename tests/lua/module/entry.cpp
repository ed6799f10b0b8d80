#include "common/lua/sandbox.hpp"

extern "C" void run_in_sandbox(const char* text) {
    starstream::lua::Sandbox({.name = "module"}).run(text, {});
}
