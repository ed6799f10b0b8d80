// A Lua 5.1 interpreter for scripts from a remote server. It reaches no file or process, computes the
// same bits on every host, and stops a script that runs away.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <lua.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/error.hpp"

namespace starstream::lua {

/// Steps and memory count the script's own doings, so they are the same on every host.
struct Limits {
    /// For each outermost call. A step is one instruction, or about as much work in a built-in.
    std::int64_t steps = 500'000'000;
    std::size_t memory = std::size_t{1} << 30;  ///< bytes
    /// Processor time for each step of the limit, some twenty times the usual. It ends a call whose
    /// work no count sees, such as filling a table with keys that collide.
    double seconds_per_step = 120e-9;
};

struct Options {
    std::string name;              ///< the script's, for messages
    bool debug_libraries = false;  ///< adds math, io, os, debug, package, dofile, loadfile and mkdir
    /// Called often while the script runs. What it throws ends the script, and cannot be caught there.
    std::function<void()> poll{};
    Limits limits{};
};

/// A C++ function for scripts. It returns its count of results, and a std::exception that it throws
/// becomes a Lua error at the caller's line. A FileConflict ends the script, as what `poll` throws does.
using Function = std::function<int(lua_State*)>;

/// Has the base, coroutine, string and table libraries, and the global mathematics that MilkyWay@home
/// scripts expect (`sin`, `sqr`, `pi`, `map` ...). One thread at a time may use it.
class Sandbox {
public:
    explicit Sandbox(Options options);
    ~Sandbox();
    Sandbox(const Sandbox&) = delete;
    Sandbox& operator=(const Sandbox&) = delete;

    /// Runs `body` on an empty stack with a fresh budget of steps: the only way in, since any Lua call
    /// may fail. A Lua error, a passed limit or a ScriptError from `body` is thrown as a ScriptError
    /// that starts with the script's name; other exceptions pass unchanged. Calls do not nest.
    void protect(const std::function<void(lua_State*)>& body);

    /// Runs a script's top level, with `arguments` as its `...`. It may have a byte order mark, a `#!`
    /// line and any line ends; a precompiled chunk is refused.
    void run(std::string_view text, std::span<const std::string> arguments);

    /// The sandbox that a state or any of its coroutines belongs to.
    [[nodiscard]] static Sandbox& of(lua_State* state);

    /// Pushes `function`, which lives as long as the sandbox.
    void push(lua_State* state, Function function);

    /// For a built-in: counts work that it is about to do, and throws if the script must stop.
    static void charge(lua_State* state, double steps);

    /// The same for Lua's own code, which gets a Lua error in place of the exception.
    static void charge_or_raise(lua_State* state, std::size_t steps);

    /// Raises this call's limit on steps, and the limit on memory, in return for useful work.
    void allow(std::int64_t steps, std::size_t bytes);

    /// Whether a limit or `poll` has ended the script. It then stays ended.
    [[nodiscard]] bool stopped() const { return stop_ != nullptr; }

    /// Counts work where no exception may be thrown, for the sandbox that this thread is running.
    static void charge_later(std::size_t steps) noexcept;

private:
    static void* allocate(void* self, void* block, std::size_t old_size, std::size_t new_size);
    static void count_instructions(lua_State* state, lua_Debug* position);
    static int call_function(lua_State* state);
    [[nodiscard]] bool may_go_on(lua_State* state);
    void watch_clock(lua_State* state);
    void collect_if_short(lua_State* state);
    [[noreturn]] void fail(std::string_view message) const;

    Options options_;
    std::deque<Function> functions_;
    std::int64_t steps_ = 0;  ///< taken in this call
    std::int64_t step_limit_ = 0;
    std::int64_t next_clock_reading_ = 0;  ///< in steps
    std::optional<double> start_time_;     ///< this call's first reading of the thread's processor time
    double next_poll_time_ = 0;
    std::size_t memory_ = 0;
    std::size_t memory_after_collection_ = 0;
    std::exception_ptr stop_;
    lua_State* state_ = nullptr;
};

}  // namespace starstream::lua
