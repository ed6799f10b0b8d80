#pragma once

#include "common/lua/sandbox.hpp"
#include "nbody/workunit/bindings.hpp"

namespace starstream::nbody::binding {

/// The key under which a state's registry holds Script::draw.
inline constexpr const char* draw_key = "starstream.draw";

/// A Lua state with the workunit interface, in which a script's top level has run.
class Interpreter {
public:
    explicit Interpreter(const Script& script);

    /// As Sandbox::protect, with every InputError as a ScriptError.
    void protect(const std::function<void(lua_State*)>& body);

    [[nodiscard]] Session& session() { return session_; }

private:
    Session session_;  ///< the sandbox's functions refer to it, so it is destroyed last
    lua::Sandbox sandbox_;
};

}  // namespace starstream::nbody::binding
