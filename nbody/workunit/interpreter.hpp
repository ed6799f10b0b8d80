#pragma once

#include "common/lua/sandbox.hpp"
#include "nbody/workunit/bindings.hpp"

namespace starstream::nbody::binding {

/// The keys under which a state's registry holds Script::seed and Script::draw.
inline constexpr const char* seed_key = "starstream.seed";
inline constexpr const char* draw_key = "starstream.draw";

/// A Lua state with the workunit interface, in which a script's top level has run.
class Interpreter {
public:
    explicit Interpreter(const Script& script);
    /// With what an earlier state has learnt.
    explicit Interpreter(Session session);

    /// As Sandbox::protect, with every InputError as a ScriptError.
    void protect(const std::function<void(lua_State*)>& body);

    [[nodiscard]] Session& session() { return session_; }

private:
    Session session_;  ///< the sandbox's functions refer to it, so it is destroyed last
    lua::Sandbox sandbox_;
};

}  // namespace starstream::nbody::binding
