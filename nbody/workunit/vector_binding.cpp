#include <fmt/core.h>

#include "common/nan.hpp"
#include "nbody/workunit/bindings.hpp"

namespace starstream::nbody::binding {
namespace {

Vec3 operand(lua_State* state, int index) { return object_at<Vec3>(state, index, "an operand"); }

int create(lua_State* state) {
    if (lua_gettop(state) == 0) return push(state, Vec3{});
    lua::expect_arguments(state, "Vector.create", 3);
    return push(state, Vec3{lua::number_at(state, 1, "Vector.create: 'x'"),
                            lua::number_at(state, 2, "Vector.create: 'y'"),
                            lua::number_at(state, 3, "Vector.create: 'z'")});
}

int multiply(lua_State* state) {
    if (const auto factor = lua::to_number(state, 1)) return push(state, *factor * operand(state, 2));
    const Vec3 a = operand(state, 1);
    if (const auto factor = lua::to_number(state, 2)) return push(state, a * *factor);
    return push(state, dot(a, operand(state, 2)));
}

int divide(lua_State* state) {
    const Vec3 a = operand(state, 1);
    if (const auto divisor = lua::to_number(state, 2)) return push(state, a / *divisor);
    const Vec3 b = operand(state, 2);
    return push(state, Vec3{a.x / b.x, a.y / b.y, a.z / b.z});
}

int to_text(lua_State* state) {
    const Vec3 a = self<Vec3>(state);
    lua_pushstring(state, fmt::format("{{ {:g}, {:g}, {:g} }}", with_plain_nan(a.x), with_plain_nan(a.y),
                                      with_plain_nan(a.z))
                              .c_str());
    return 1;
}

int norm(lua_State* state) { return push(state, length(self<Vec3>(state))); }

}  // namespace

void open_vectors(lua_State* state) {
    static const Members members = {member<Vec3>("x", &Vec3::x), member<Vec3>("y", &Vec3::y),
                                    member<Vec3>("z", &Vec3::z)};
    define_class<Vec3>(state, members,
                       {{"create", &create},
                        {"length", &norm},
                        {"abs", &norm},
                        {"dist", [](lua_State* s) { return push(s, length(operand(s, 1) - operand(s, 2))); }},
                        {"cross", [](lua_State* s) { return push(s, cross(operand(s, 1), operand(s, 2))); }},
                        {"__add", [](lua_State* s) { return push(s, operand(s, 1) + operand(s, 2)); }},
                        {"__sub", [](lua_State* s) { return push(s, operand(s, 1) - operand(s, 2)); }},
                        {"__unm", [](lua_State* s) { return push(s, -operand(s, 1)); }},
                        {"__mul", &multiply},
                        {"__div", &divide},
                        {"__tostring", &to_text}});
}

}  // namespace starstream::nbody::binding
