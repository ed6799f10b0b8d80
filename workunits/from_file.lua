-- Bodies from a file, under their own gravity alone, summed pair by pair.
--
--   starstream nbody -f from_file.lua -o bodies.txt figure_eight.bodies [DURATION]
--
-- The default duration is one period of the orbit in figure_eight.bodies.
local file, duration = ...
assert(file, "expected the name of a body file")

function makeContext()
  return NBodyCtx.create{
    timeEvolve = duration or 6.32591398,
    timestep = 0.001,
    eps2 = 1e-12,
    criterion = "Exact",
  }
end

function makePotential()
  return nil
end

function makeBodies()
  return predefinedModels.manual_bodies{ body_file = file }
end
