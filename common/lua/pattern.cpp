#include "common/lua/pattern.hpp"

#include <algorithm>
#include <cctype>

#include "common/lua/sandbox.hpp"

namespace starstream::lua {
namespace {

/// Whether `%letter` accepts `c`. The sandbox runs in the "C" locale.
bool in_named_class(unsigned char c, unsigned char letter) {
    const auto unless_negated = [letter](int member) { return (member != 0) != (std::isupper(letter) != 0); };
    switch (std::tolower(letter)) {
        case 'a':
            return unless_negated(std::isalpha(c));
        case 'c':
            return unless_negated(std::iscntrl(c));
        case 'd':
            return unless_negated(std::isdigit(c));
        case 'l':
            return unless_negated(std::islower(c));
        case 'p':
            return unless_negated(std::ispunct(c));
        case 's':
            return unless_negated(std::isspace(c));
        case 'u':
            return unless_negated(std::isupper(c));
        case 'w':
            return unless_negated(std::isalnum(c));
        case 'x':
            return unless_negated(std::isxdigit(c));
        case 'z':
            return unless_negated(c == 0 ? 1 : 0);
        default:
            return c == letter;
    }
}

/// Whether `c` is among `members`, the text between a set's brackets.
bool in_set(unsigned char c, std::string_view members) {
    const bool negated = members.starts_with('^');
    const auto byte = [members](std::size_t i) { return static_cast<unsigned char>(members[i]); };
    for (std::size_t i = negated ? 1 : 0; i < members.size(); ++i) {
        bool found = false;
        if (members[i] == '%') {
            found = in_named_class(c, ++i < members.size() ? byte(i) : ']');
        } else if (i + 2 < members.size() && members[i + 1] == '-') {
            found = byte(i) <= c && c <= byte(i + 2);
            i += 2;
        } else {
            found = byte(i) == c;
        }
        if (found) return !negated;
    }
    return negated;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace

PatternMatcher::PatternMatcher(lua_State* state, std::string_view subject, std::string_view pattern)
    : state_(state), subject_(subject), pattern_(pattern.substr(0, pattern.find('\0'))) {
    work(pattern_.size());
}

void PatternMatcher::work(std::size_t steps) { Sandbox::charge(state_, static_cast<double>(steps)); }

char PatternMatcher::pattern_at(std::size_t item) const {
    return item < pattern_.size() ? pattern_[item] : '\0';
}

std::size_t PatternMatcher::match_at(std::size_t start) {
    count_ = 0;
    const std::size_t end = match(start, 0, 0);
    if (end != no_match) whole_ = subject_.substr(start, end - start);
    return end;
}

std::size_t PatternMatcher::class_end(std::size_t item) const {
    if (pattern_[item] == '%') {
        if (item + 1 == pattern_.size()) throw ScriptError("malformed pattern (ends with '%')");
        return item + 2;
    }
    if (pattern_[item] != '[') return item + 1;
    const std::size_t first = item + (pattern_at(item + 1) == '^' ? 2 : 1);
    for (std::size_t i = first; i < pattern_.size(); i += pattern_[i] == '%' ? 2 : 1) {
        if (pattern_[i] == ']' && i != first) return i + 1;
    }
    throw ScriptError("malformed pattern (missing ']')");
}

bool PatternMatcher::in_class(char c, std::size_t item, std::size_t end) {
    work(end - item);
    const auto byte = static_cast<unsigned char>(c);
    if (pattern_[item] == '%') return in_named_class(byte, static_cast<unsigned char>(pattern_[item + 1]));
    if (pattern_[item] == '[') return in_set(byte, pattern_.substr(item + 1, end - item - 2));
    return pattern_[item] == '.' || pattern_[item] == c;
}

bool PatternMatcher::accepts(std::size_t at, std::size_t item, std::size_t end) {
    return at < subject_.size() && in_class(subject_[at], item, end);
}

// NOLINTBEGIN(misc-no-recursion): backtracking, with the depth limited in match()
std::size_t PatternMatcher::match(std::size_t at, std::size_t item, int depth) {
    constexpr int deepest = 200;
    if (depth > deepest) throw ScriptError("pattern too complex");
    while (at != no_match && item < pattern_.size()) {
        const char first = pattern_[item];
        const char second = pattern_at(item + 1);
        work(2);
        if (first == '(') return open_capture(at, item + 1, depth + 1);
        if (first == ')') return close_capture(at, item + 1, depth + 1);
        if (first == '$' && second == '\0') return at == subject_.size() ? at : no_match;
        if (first == '%' && (second == 'b' || second == 'f' || is_digit(second))) {
            at = match_special(at, item);
            continue;
        }
        const std::size_t end = class_end(item);
        work(end - item);
        if (std::string_view("?*+-").find(pattern_at(end)) != std::string_view::npos)
            return repeat(at, item, end, depth + 1);
        at = accepts(at, item, end) ? at + 1 : no_match;
        item = end;
    }
    return at;
}

std::size_t PatternMatcher::repeat(std::size_t at, std::size_t item, std::size_t quantifier, int depth) {
    const char kind = pattern_[quantifier];
    if (kind == '-') {
        for (;; ++at) {
            if (const std::size_t end = match(at, quantifier + 1, depth); end != no_match) return end;
            if (!accepts(at, item, quantifier)) return no_match;
        }
    }
    const std::size_t fewest = kind == '+' ? 1 : 0;
    const std::size_t most = kind == '?' ? 1 : subject_.size();
    std::size_t count = 0;
    while (count < most && accepts(at + count, item, quantifier)) ++count;
    for (++count; count-- > fewest;) {
        if (const std::size_t end = match(at + count, quantifier + 1, depth); end != no_match) return end;
    }
    return no_match;
}

std::size_t PatternMatcher::open_capture(std::size_t at, std::size_t item, int depth) {
    if (count_ == LUA_MAXCAPTURES) throw ScriptError("too many captures");
    const bool position = pattern_at(item) == ')';
    captures_.at(count_++) = {position ? Kind::position : Kind::open, at, at};
    const std::size_t end = match(at, position ? item + 1 : item, depth);
    if (end == no_match) --count_;
    return end;
}

std::size_t PatternMatcher::close_capture(std::size_t at, std::size_t item, int depth) {
    int index = count_ - 1;
    while (index >= 0 && captures_.at(index).kind != Kind::open) --index;
    if (index < 0) throw ScriptError("invalid pattern capture");
    Capture& capture = captures_.at(index);
    capture = {Kind::closed, capture.start, at};
    const std::size_t end = match(at, item, depth);
    if (end == no_match) capture.kind = Kind::open;
    return end;
}
// NOLINTEND(misc-no-recursion)

/// Matches `%bxy`, `%f[set]` or `%1`, and moves `item` past it.
std::size_t PatternMatcher::match_special(std::size_t at, std::size_t& item) {
    const char kind = pattern_[item + 1];
    item += 2;
    if (kind == 'b') {
        if (item + 2 > pattern_.size()) throw ScriptError("unbalanced pattern");
        item += 2;
        return match_balanced(at, pattern_[item - 2], pattern_[item - 1]);
    }
    if (kind == 'f') {
        if (pattern_at(item) != '[') throw ScriptError("missing '[' after '%f' in pattern");
        const std::size_t set = item;
        item = class_end(set);
        const char before = at == 0 ? '\0' : subject_[at - 1];
        const char after = at == subject_.size() ? '\0' : subject_[at];
        return !in_class(before, set, item) && in_class(after, set, item) ? at : no_match;
    }
    const int index = kind - '1';
    if (index < 0 || index >= count_ || captures_.at(index).kind == Kind::open)
        throw ScriptError("invalid capture index");
    const Capture& capture = captures_.at(index);
    const std::string_view text = subject_.substr(capture.start, capture.end - capture.start);
    work(text.size() / 16);
    return capture.kind == Kind::closed && subject_.substr(at).starts_with(text) ? at + text.size()
                                                                                 : no_match;
}

std::size_t PatternMatcher::match_balanced(std::size_t at, char opener, char closer) {
    if (!subject_.substr(at).starts_with(opener)) return no_match;
    std::size_t unclosed = 1;
    while (++at < subject_.size()) {
        work(1);
        if (subject_[at] == closer) {
            if (--unclosed == 0) return at + 1;
        } else if (subject_[at] == opener) {
            ++unclosed;
        }
    }
    return no_match;
}

void PatternMatcher::push_capture(int index) const {
    if (index >= std::max(count_, 1)) throw ScriptError("invalid capture index");
    if (count_ == 0) {
        lua_pushlstring(state_, whole_.data(), whole_.size());
        return;
    }
    const Capture& capture = captures_.at(index);
    if (capture.kind == Kind::open) throw ScriptError("unfinished capture");
    if (capture.kind == Kind::position) {
        lua_pushinteger(state_, static_cast<lua_Integer>(capture.start) + 1);
    } else {
        lua_pushlstring(state_, subject_.data() + capture.start, capture.end - capture.start);
    }
}

int PatternMatcher::push_captures() const {
    const int count = std::max(count_, 1);
    luaL_checkstack(state_, count, "too many captures");
    for (int i = 0; i < count; ++i) push_capture(i);
    return count;
}

}  // namespace starstream::lua
