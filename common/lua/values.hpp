// Checked access to a script's values, for use inside Sandbox::protect and lua::Function.
// Whatever is refused here is a ScriptError that names the function and the key.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/lua/sandbox.hpp"

namespace starstream::lua {

void set_global(lua_State* state, const char* name, double value);
void set_global(lua_State* state, const char* name, Function function);
void set_unary_function(lua_State* state, const char* name, double (*function)(double));
void set_binary_function(lua_State* state, const char* name, double (*function)(double, double));

/// Sets a field of the table at the top of the stack.
void set_field(lua_State* state, const char* name, Function function);

/// Wraps the function in a field of the table at the top of the stack. `before` sees the arguments of
/// each call, and may change them or throw.
void intercept(lua_State* state, const char* name, std::function<void(lua_State*)> before);

/// The value at `index`, if it is a number or a string that reads as one.
[[nodiscard]] std::optional<double> to_number(lua_State* state, int index);

/// The same, or an error that says that `what` must be a number.
[[nodiscard]] double number_at(lua_State* state, int index, std::string_view what);
[[nodiscard]] bool boolean_at(lua_State* state, int index, std::string_view what);

/// Valid while the value stays on the stack. A number counts as a string.
[[nodiscard]] std::string_view string_at(lua_State* state, int index, std::string_view what);

/// Throws "`what` must be `expected`, not" the type of the value at `index`.
[[noreturn]] void refuse_type(lua_State* state, int index, std::string_view what, std::string_view expected);

/// `value` cut toward zero. Refused unless that lies from `lowest` to `highest`.
[[nodiscard]] std::int64_t whole_number(double value, std::string_view what, std::int64_t lowest,
                                        std::int64_t highest);

/// Refuses a call of `function` with any other number of arguments.
void expect_arguments(lua_State* state, std::string_view function, int count);

using Names = std::vector<const char*>;

/// The named values of a table or a call. A nil value is an absent key.
class Keys {
public:
    /// Reads the table at `index`, and refuses a key that is not in `names`. `what` names the table
    /// in messages. It, `names` and the table must outlive this object.
    Keys(lua_State* state, int index, std::string_view what, const Names& names);

    /// The arguments of a call `what{...}`.
    [[nodiscard]] static Keys named(lua_State* state, std::string_view what, const Names& names);

    /// The same, or those of `what(...)`, in the order of `names`.
    [[nodiscard]] static Keys named_or_positional(lua_State* state, std::string_view what,
                                                  const Names& names);

    [[nodiscard]] lua_State* state() const { return state_; }
    [[nodiscard]] bool positional() const { return table_ == 0; }
    [[nodiscard]] bool has(const char* key) const;

    /// Pushes a required value.
    void push(const char* key) const;

    [[nodiscard]] double number(const char* key) const;
    [[nodiscard]] double number(const char* key, double fallback) const;
    [[nodiscard]] bool boolean(const char* key) const;
    [[nodiscard]] bool boolean(const char* key, bool fallback) const;
    [[nodiscard]] std::string string(const char* key) const;

    /// How messages name a key.
    [[nodiscard]] std::string label(const char* key) const;

private:
    Keys(lua_State* state, std::string_view what, const Names& names);
    void push_or_nil(const char* key) const;

    lua_State* state_;
    std::string_view what_;
    const Names* names_;
    int table_ = 0;  ///< its index on the stack, or 0 for positional arguments
    int arguments_ = 0;
};

}  // namespace starstream::lua
