#pragma once

#include <string>

#include "nbody/workunit/workunit.hpp"

namespace starstream::nbody::test {

/// A valid workunit, followed by `change`, which may alter its globals.
inline Script script_with(const std::string& change) {
    Script script;
    script.name = "test.lua";
    script.seed = 7;
    script.text = R"(
        V = Vector.create
        settings = { timeEvolve = 1, timestep = 0.125, eps2 = 0.01, theta = 0.5 }
        parts = { spherical = Spherical.hernquist{ mass = 1e5, scale = 0.7 },
                  disk = Disk.miyamotoNagai{ mass = 4e5, scaleLength = 6, scaleHeight = 0.3 },
                  halo = Halo.logarithmic{ vhalo = 70, scaleLength = 12, flattenZ = 1 } }
        bodies = { Body.create(1, V(10, 0, 0), V(0, 200, 0)) }
        function makeContext() return NBodyCtx.create(settings) end
        function makePotential() return Potential.create(parts) end
        function makeBodies() return bodies end
        function makeHistogram() return HistogramParams.create(grid) end
        grid = { phi = 1, theta = 2, psi = 3, lambdaStart = -4, lambdaEnd = 5, lambdaBins = 6.9,
                 betaStart = -7, betaEnd = 8, betaBins = 9 }
        function with(base, extra)
          for key, value in pairs(extra) do base[key] = value end
          return base
        end
        function placed(keys)
          return with({ nbody = 10, position = V(), velocity = V(), prng = DSFMT.create(1) }, keys)
        end
        function dwarf(keys)
          local pair = { comp1 = Dwarf.plummer{ mass = 12, scaleLength = 0.2 },
                         comp2 = Dwarf.nfw{ mass = 48, scaleLength = 0.8 } }
          return predefinedModels.mixeddwarf(placed(with(pair, keys)))
        end
        function lmcOrbit(keys)
          return reverseOrbit_LMC(with({
            potential = makePotential(), position = V(10, 0, 20), velocity = V(0, 150, 0),
            LMCposition = V(-1, -41, -28), LMCvelocity = V(-57, -226, 221), LMCmass = 4e5, LMCscale = 15,
            LMCDynaFric = true, tstop = 1, ftime = 1, dt = 0.0125 }, keys))
        end
    )" + change;
    return script;
}

inline Workunit load(const std::string& change) { return load_workunit(script_with(change)); }

/// The message that refuses the script, or nothing if it loads.
inline std::string error_of(const Script& script) {
    try {
        static_cast<void>(load_workunit(script));
        static_cast<void>(load_histogram_settings(script));
    } catch (const ScriptError& error) {
        return error.what();
    }
    return {};
}

inline std::string error_of(const std::string& change) { return error_of(script_with(change)); }

}  // namespace starstream::nbody::test
