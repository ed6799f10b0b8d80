// C++ values as Lua objects. An object holds its own copy, and a member is read as a copy too.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "common/lua/values.hpp"

namespace starstream::nbody::binding {

/// The name that scripts know a type by. Its address identifies the type.
template <class T>
inline constexpr const char* class_name = nullptr;

/// The memory of the object at `index`, or null if that is no object of the class.
[[nodiscard]] void* object_memory(lua_State* state, int index, const char* const& name);

/// Makes the userdata at the top of the stack an object of the class.
void set_class(lua_State* state, const char* const& name);

/// Lua aligns an object only as it would a double.
template <class T>
inline constexpr std::size_t padded_size = sizeof(T) + (alignof(T) > alignof(double) ? alignof(T) : 0);

template <class T>
T* within(void* memory) {
    std::size_t space = padded_size<T>;
    return static_cast<T*>(std::align(alignof(T), sizeof(T), memory, space));
}

template <class T>
[[nodiscard]] T* to_object(lua_State* state, int index) {
    void* const memory = object_memory(state, index, class_name<T>);
    return memory == nullptr ? nullptr : within<T>(memory);
}

template <class T>
[[nodiscard]] T& object_at(lua_State* state, int index, std::string_view what) {
    if (T* const object = to_object<T>(state, index)) return *object;
    lua::refuse_type(state, index, what, std::string("a ") + class_name<T>);
}

/// The object that a method is called on.
template <class T>
[[nodiscard]] T& self(lua_State* state) {
    return object_at<T>(state, 1, "the method's object");
}

/// The object under a required key. It stays on the stack, which keeps it alive.
template <class T>
[[nodiscard]] T& object_key(const lua::Keys& keys, const char* key) {
    keys.push(key);
    if (T* const object = to_object<T>(keys.state(), -1)) return *object;
    return object_at<T>(keys.state(), -1, keys.label(key));
}

/// Pushes a number, a boolean or an object, and returns 1 for a lua::Function to return.
template <class T>
int push(lua_State* state, const T& value) {
    if constexpr (std::is_same_v<T, bool>) {
        lua_pushboolean(state, value ? 1 : 0);
    } else if constexpr (std::is_arithmetic_v<T>) {
        lua_pushnumber(state, static_cast<double>(value));
    } else {
        static_assert(class_name<T> != nullptr);
        std::construct_at(within<T>(lua_newuserdata(state, padded_size<T>)), value);
        set_class(state, class_name<T>);
    }
    return 1;
}

/// The value at the top of the stack.
template <class T>
[[nodiscard]] T top(lua_State* state, std::string_view what) {
    if constexpr (std::is_same_v<T, bool>) {
        return lua::boolean_at(state, -1, what);
    } else if constexpr (std::is_integral_v<T>) {
        return lua::whole_number(lua::number_at(state, -1, what), what, INT32_MIN, INT32_MAX);
    } else if constexpr (std::is_arithmetic_v<T>) {
        return lua::number_at(state, -1, what);
    } else {
        return object_at<T>(state, -1, what);
    }
}

/// The list at the top of the stack. The sandbox does not see the copy's memory, hence the limit.
[[nodiscard]] std::vector<double> top_numbers(lua_State* state, std::string_view what, std::size_t longest);

/// One member of a class. Its functions get the object's memory.
struct Member {
    const char* name;
    std::function<void(lua_State*, void*)> get;  ///< pushes the value
    /// Takes the value at the top of the stack, which messages call `what`. Unset if read-only.
    std::function<void(lua_State*, void*, std::string_view what)> set;
};

using Members = std::vector<Member>;

/// The data member of a T at the end of a path of pointers to members.
template <class T, class... Path>
[[nodiscard]] Member member(const char* name, Path... path) {
    return {name, [path...](lua_State* state, void* object) { push(state, (*within<T>(object).*....*path)); },
            [path...](lua_State* state, void* object, std::string_view what) {
                auto& value = (*within<T>(object).*....*path);
                value = top<std::remove_reference_t<decltype(value)>>(state, what);
            }};
}

[[nodiscard]] lua::Names names_of(const Members& members);

/// Sets each member that `keys` has a value for, after refusing the absence of any `required` one.
void assign(const lua::Keys& keys, const Members& members, void* object, const lua::Names& required);

struct Method {
    const char* name;  ///< one that starts with "__" is a metamethod
    lua::Function function;
};

void define_class(lua_State* state, const char* const& name, const Members& members,
                  const std::vector<Method>& methods);

/// Makes the class, and a global table of its name for the constructors and methods. `members` must
/// outlive the state. Without a `__tostring`, an object prints its members.
template <class T>
void define_class(lua_State* state, const Members& members, std::vector<Method> methods) {
    if constexpr (!std::is_trivially_destructible_v<T>) {
        methods.push_back({"__gc", [](lua_State* caller) {
                               std::destroy_at(&self<T>(caller));
                               return 0;
                           }});
    }
    define_class(state, class_name<T>, members, methods);
}

/// Makes `==` compare values, not identities.
template <class T>
[[nodiscard]] Method equality() {
    return {"__eq", [](lua_State* state) {
                return push(state, self<T>(state) == object_at<T>(state, 2, "the right side of =="));
            }};
}

}  // namespace starstream::nbody::binding
