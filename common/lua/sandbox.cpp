#include "common/lua/sandbox.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

#include "common/floating_point.hpp"
#include "common/lua/libraries.hpp"
#include "common/system.hpp"

namespace starstream::lua {
namespace {

constexpr int instructions_per_check = 200;
constexpr std::int64_t steps_per_clock_reading = 10'000;
constexpr double seconds_per_poll = 0.01;
constexpr std::size_t bytes_per_step = 4;  // the cost of new memory: filling, hashing and collecting it

thread_local Sandbox* running = nullptr;

/// Marks a sandbox as running on this thread.
class Activation {
public:
    explicit Activation(Sandbox* sandbox) : outer_(std::exchange(running, sandbox)) {}
    ~Activation() { running = outer_; }
    Activation(const Activation&) = delete;
    Activation& operator=(const Activation&) = delete;

private:
    Sandbox* outer_;
};

/// A script's message as one bounded line that cannot pose as a result tag.
std::string plain_text(std::string_view message) {
    constexpr std::size_t longest = 2000;
    std::string shown;
    for (std::size_t i = 0; i < std::min(message.size(), longest); ++i) {
        const std::string_view rest = message.substr(i);
        const auto byte = static_cast<unsigned char>(rest.front());
        const bool opens_tag = byte == '<' && !rest.starts_with("< ") && !rest.starts_with("<=") &&
                               !rest.starts_with("<'") && !rest.starts_with("<eof>") &&
                               !rest.starts_with("<name>");  // the last three are the parser's
        if (opens_tag) {
            shown += "\\x3c";
        } else {
            shown += byte < ' ' || byte == 0x7f ? ' ' : rest.front();
        }
    }
    return message.size() > longest ? shown + "..." : shown;
}

/// "name:line: " of the innermost Lua function, or nothing.
std::string position_in_script(lua_State* state) {
    lua_Debug frame{};
    for (int level = 0; lua_getstack(state, level, &frame) != 0; ++level) {
        lua_getinfo(state, "Sl", &frame);
        if (frame.currentline > 0) return fmt::format("{}:{}: ", frame.short_src, frame.currentline);
    }
    return {};
}

struct ProtectedCall {
    const std::function<void(lua_State*)>& body;
    std::exception_ptr thrown;
};

int run_protected(lua_State* state) {
    auto& call = *static_cast<ProtectedCall*>(lua_touserdata(state, 1));
    lua_settop(state, 0);
    try {
        call.body(state);
    } catch (const ScriptError& error) {
        lua_pushstring(state, error.what());
        return lua_error(state);
    } catch (const std::exception&) {
        call.thrown = std::current_exception();
    }
    return 0;
}

}  // namespace

Sandbox::Sandbox(Options options) : options_(std::move(options)) {
    lua_host::seed_random(0);
    state_ = lua_newstate(&allocate, this);
    if (state_ == nullptr) throw std::bad_alloc();
    lua_sethook(state_, &count_instructions, LUA_MASKCOUNT, instructions_per_check);
    try {
        protect([this](lua_State* state) {
            open_standard_libraries(state, options_.debug_libraries);
            open_mathematics(state);
        });
    } catch (...) {
        lua_close(state_);
        throw;
    }
}

Sandbox::~Sandbox() { lua_close(state_); }

Sandbox& Sandbox::of(lua_State* state) {
    void* self = nullptr;
    lua_getallocf(state, &self);
    return *static_cast<Sandbox*>(self);
}

void Sandbox::protect(const std::function<void(lua_State*)>& body) {
    const Activation activation(this);
    const PlainLocale locale;
    reset_floating_point_mode();
    steps_ = 0;
    step_limit_ = options_.limits.steps;
    next_clock_reading_ = steps_per_clock_reading;
    start_time_.reset();
    next_poll_time_ = 0;
    ProtectedCall call{body, nullptr};
    lua_settop(state_, 0);
    const int status = lua_cpcall(state_, &run_protected, &call);
    if (stop_) std::rethrow_exception(stop_);
    if (call.thrown) std::rethrow_exception(call.thrown);
    if (status == LUA_ERRMEM) {
        fail(fmt::format("not enough memory: a script may use {} MiB", options_.limits.memory >> 20));
    }
    if (status == 0) return;
    if (lua_isstring(state_, -1) != 0) fail(lua_tostring(state_, -1));
    fail(fmt::format("the script raised a {} value as an error", luaL_typename(state_, -1)));
}

void Sandbox::fail(std::string_view message) const {
    // Lua starts its own messages with the name, of which it keeps only the end if it is long.
    const bool named = message.starts_with(options_.name + ":") || message.starts_with("...");
    throw ScriptError(plain_text(named ? message : options_.name + ": " + std::string(message)));
}

void Sandbox::run(std::string_view text, std::span<const std::string> arguments) {
    text = without_preamble(text);
    protect([&](lua_State* state) {
        if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
            throw ScriptError("the script is in UTF-16; save it as UTF-8");
        if (load_source(state, text, ("@" + options_.name).c_str()) != 0) lua_error(state);
        luaL_checkstack(state, static_cast<int>(arguments.size()), "too many arguments");
        for (const std::string& argument : arguments)
            lua_pushlstring(state, argument.data(), argument.size());
        lua_call(state, static_cast<int>(arguments.size()), 0);
    });
}

void Sandbox::push(lua_State* state, Function function) {
    lua_pushlightuserdata(state, &functions_.emplace_back(std::move(function)));
    lua_pushcclosure(state, &call_function, 1);
}

int Sandbox::call_function(lua_State* state) {
    constexpr int steps_per_call = 10;
    of(state).steps_ += steps_per_call;
    try {
        return (*static_cast<const Function*>(lua_touserdata(state, lua_upvalueindex(1))))(state);
    } catch (const FileConflict&) {
        Sandbox& self = of(state);
        if (!self.stop_) self.stop_ = std::current_exception();
        static_cast<void>(self.may_go_on(state));
        lua_settop(state, 0);
        lua_pushliteral(state, "the script was stopped");
    } catch (const std::exception& error) {  // Lua's own errors are of another type, and pass
        lua_settop(state, 0);
        lua_pushstring(state, (position_in_script(state) + error.what()).c_str());
    }
    return lua_error(state);
}

void Sandbox::allow(std::int64_t steps, std::size_t bytes) {
    step_limit_ += steps;
    options_.limits.memory += bytes;
}

void Sandbox::charge(lua_State* state, double steps) {
    Sandbox& self = of(state);
    const double affordable = static_cast<double>(self.step_limit_) + 1;
    self.steps_ += static_cast<std::int64_t>(steps < affordable ? std::max(steps, 0.0) : affordable);
    if (!self.may_go_on(state)) throw ScriptError("the script was stopped");
}

void Sandbox::charge_or_raise(lua_State* state, std::size_t steps) {
    Sandbox& self = of(state);
    self.steps_ += static_cast<std::int64_t>(steps);
    if (!self.may_go_on(state)) luaL_error(state, "the script was stopped");
}

void Sandbox::charge_later(std::size_t steps) noexcept {
    if (running != nullptr) running->steps_ += static_cast<std::int64_t>(steps);
}

bool Sandbox::may_go_on(lua_State* state) {
    if (!stop_) {
        try {
            if (steps_ > step_limit_) {
                fail(fmt::format("{}stopped at the limit of {} instructions for one call",
                                 position_in_script(state), step_limit_));
            }
            if (steps_ >= next_clock_reading_) watch_clock(state);
            return true;
        } catch (...) {
            stop_ = std::current_exception();
        }
    }
    // From here on each instruction fails, so no pcall can carry on.
    lua_sethook(state, &count_instructions, LUA_MASKCOUNT, 1);
    return false;
}

void Sandbox::watch_clock(lua_State* state) {
    next_clock_reading_ = steps_ + steps_per_clock_reading;
    const double now = thread_processor_seconds();
    if (!start_time_) start_time_ = now;
    const double allowed = options_.limits.seconds_per_step * static_cast<double>(step_limit_);
    if (now - *start_time_ > allowed) {
        fail(fmt::format("{}stopped at the limit of {:.3g} s of processor time for one call",
                         position_in_script(state), allowed));
    }
    if (now >= next_poll_time_ && options_.poll) {
        next_poll_time_ = now + seconds_per_poll;
        options_.poll();
    }
}

void Sandbox::count_instructions(lua_State* state, lua_Debug* /*position*/) {
    charge_or_raise(state, instructions_per_check);
    of(state).collect_if_short(state);
}

// Lua 5.1 lets garbage grow to the size of the live data, and does not collect when an allocation fails.
void Sandbox::collect_if_short(lua_State* state) {
    const std::size_t limit = options_.limits.memory;
    memory_after_collection_ = std::min(memory_after_collection_, memory_);
    if (memory_ < limit - limit / 8 || memory_ < memory_after_collection_ + limit / 16) return;
    lua_gc(state, LUA_GCCOLLECT, 0);
    memory_after_collection_ = memory_;
}

void* Sandbox::allocate(void* self, void* block, std::size_t old_size, std::size_t new_size) {
    auto& sandbox = *static_cast<Sandbox*>(self);
    if (new_size > old_size) {
        const std::size_t growth = new_size - old_size;
        if (growth > sandbox.options_.limits.memory - sandbox.memory_) return nullptr;
        sandbox.steps_ += static_cast<std::int64_t>(growth / bytes_per_step);
    }
    void* moved = nullptr;
    if (new_size == 0) {
        std::free(block);
    } else if (moved = std::realloc(block, new_size); moved == nullptr) {
        return nullptr;
    }
    sandbox.memory_ = sandbox.memory_ - old_size + new_size;
    return moved;
}

}  // namespace starstream::lua
