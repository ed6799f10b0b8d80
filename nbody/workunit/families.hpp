// Classes with one constructor for each kind of model, such as `Disk.freeman{...}`.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "nbody/names.hpp"
#include "nbody/workunit/objects.hpp"

namespace starstream::nbody::binding {

template <class T>
struct Constructor {
    decltype(T::kind) kind;
    lua::Names keys;             ///< the required ones
    const char* type = nullptr;  ///< what the member `type` reads as, if not the name
    const char* optional_key = nullptr;
    const char* alias = nullptr;  ///< a name to take in place of the kind's

    [[nodiscard]] const char* name() const { return alias != nullptr ? alias : name_of(kind); }
};

template <class T>
class Family {
public:
    /// `finish` checks and completes a new value.
    Family(Members members, std::vector<Constructor<T>> constructors, void (*finish)(T&))
        : members_(std::move(members)), constructors_(std::move(constructors)), finish_(finish) {
        members_.push_back(
            {"type", [this](lua_State* state, void* object) { push_type(state, object); }, {}});
    }
    Family(const Family&) = delete;
    Family& operator=(const Family&) = delete;

    /// Defines the class, and a global table `catalogue` with the same constructors.
    void define(lua_State* state, const char* catalogue) const {
        std::vector<Method> methods;
        lua_newtable(state);
        for (const Constructor<T>& constructor : constructors_) {
            methods.push_back({constructor.name(), [this, &constructor](lua_State* caller) {
                                   return create(caller, constructor);
                               }});
            lua::set_field(state, constructor.name(), methods.back().function);
        }
        lua_setglobal(state, catalogue);
        methods.push_back(equality<T>());
        define_class<T>(state, members_, methods);
    }

private:
    int create(lua_State* state, const Constructor<T>& constructor) const {
        const std::string what = std::string(class_name<T>) + "." + constructor.name();
        T value;
        value.kind = constructor.kind;
        lua::Names names = constructor.keys;
        if (constructor.optional_key != nullptr) names.push_back(constructor.optional_key);
        assign(lua::Keys::named(state, what, names), members_, &value, constructor.keys);
        finish_(value);
        return push(state, value);
    }

    void push_type(lua_State* state, void* object) const {
        const auto found = std::ranges::find(constructors_, within<T>(object)->kind, &Constructor<T>::kind);
        lua_pushstring(state, found->type != nullptr ? found->type : found->name());
    }

    Members members_;
    std::vector<Constructor<T>> constructors_;
    void (*finish_)(T&);
};

}  // namespace starstream::nbody::binding
