// Lua 5.1's string patterns (reference manual, section 5.4.1). Lua's own matcher cannot be interrupted
// and recurses without a bound, so one short pattern could hang or crash it. This one pays as it goes.
#pragma once

#include <array>
#include <cstddef>
#include <lua.hpp>
#include <string_view>

namespace starstream::lua {

class PatternMatcher {
public:
    static constexpr std::size_t no_match = std::string_view::npos;

    /// A leading `^` is the caller's business. The work is charged to the sandbox of `state`.
    PatternMatcher(lua_State* state, std::string_view subject, std::string_view pattern);

    /// The end of the match that starts at `start`, or no_match. Throws ScriptError for a bad pattern.
    [[nodiscard]] std::size_t match_at(std::size_t start);

    [[nodiscard]] int capture_count() const { return count_; }

    /// Pushes a capture of the last match, counted from 0. With no captures, 0 is the whole match.
    void push_capture(int index) const;

    /// Pushes all of them, and returns how many.
    [[nodiscard]] int push_captures() const;

private:
    enum class Kind { open, closed, position };
    struct Capture {
        Kind kind;
        std::size_t start;
        std::size_t end;
    };

    // `at` indexes the subject and `item` the pattern.
    std::size_t match(std::size_t at, std::size_t item, int depth);
    std::size_t open_capture(std::size_t at, std::size_t item, int depth);
    std::size_t close_capture(std::size_t at, std::size_t item, int depth);
    std::size_t repeat(std::size_t at, std::size_t item, std::size_t quantifier, int depth);
    std::size_t match_special(std::size_t at, std::size_t& item);
    std::size_t match_balanced(std::size_t at, char opener, char closer);
    [[nodiscard]] std::size_t class_end(std::size_t item) const;
    bool in_class(char c, std::size_t item, std::size_t end);
    bool accepts(std::size_t at, std::size_t item, std::size_t end);
    [[nodiscard]] char pattern_at(std::size_t item) const;
    void work(std::size_t steps);

    lua_State* state_;
    std::string_view subject_;
    std::string_view pattern_;
    std::string_view whole_;
    std::array<Capture, LUA_MAXCAPTURES> captures_{};
    int count_ = 0;
};

}  // namespace starstream::lua
