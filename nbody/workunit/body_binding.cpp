#include <fmt/core.h>

#include "nbody/workunit/bindings.hpp"

namespace starstream::nbody::binding {

void admit_bodies(lua_State* state, Session& session, std::size_t count) {
    constexpr std::int64_t steps_per_body = 1000;
    constexpr std::size_t bytes_per_body = 256;  // a Body and its place in a list take 120
    if (count > max_bodies - session.bodies_made)
        throw ScriptError(fmt::format("a workunit may make at most {} bodies", max_bodies));
    session.bodies_made += count;
    lua::Sandbox::of(state).allow(steps_per_body * static_cast<std::int64_t>(count), bytes_per_body * count);
}

void open_bodies(lua_State* state, Session& session) {
    static const Members members = {
        member<Body>("mass", &Body::mass), member<Body>("position", &Body::position),
        member<Body>("velocity", &Body::velocity),
        Member{"ignore", [](lua_State* caller, void* body) { push(caller, within<Body>(body)->dark()); },
               [](lua_State* caller, void* body, std::string_view what) {
                   within<Body>(body)->type = plain_type(top<bool>(caller, what));
               }}};
    static const lua::Names names = names_of(members);
    const auto create = [&session](lua_State* caller) {
        const auto keys = lua::Keys::named_or_positional(caller, "Body.create", names);
        Body body;
        body.mass = keys.number("mass");
        body.position = object_key<Vec3>(keys, "position");
        body.velocity = object_key<Vec3>(keys, "velocity");
        body.type = plain_type(keys.boolean("ignore", false));
        admit_bodies(caller, session, 1);
        return push(caller, body);
    };
    define_class<Body>(state, members, {{"create", create}});
}

}  // namespace starstream::nbody::binding
