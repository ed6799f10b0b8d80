-- A potential and bodies written in Lua: massless stars on circular orbits in Henon's isochrone.
--
--   starstream nbody -f lua_potential.lua -o bodies.txt --seed 1
--
-- A Lua potential runs on one CPU core, so prefer the built-in ones for large runs.
local mass, scale = 1e6, 4

-- The acceleration at (x, y, z), from the potential -mass / (scale + sqrt(scale^2 + r^2)).
local function isochrone(x, y, z)
  local s = sqrt(scale ^ 2 + x ^ 2 + y ^ 2 + z ^ 2)
  local pull = -mass / (s * (scale + s) ^ 2)
  return pull * x, pull * y, pull * z
end

function makeContext()
  return NBodyCtx.create{ timeEvolve = 0.5, timestep = 5e-4, eps2 = 0.01, criterion = "Exact" }
end

function makePotential()
  return isochrone
end

function makeBodies()
  local prng, bodies = DSFMT.create(argSeed), {}
  for radius = 1, 20 do
    local angle = prng:random(0, pi2)
    local speed = sqrt(-radius * isochrone(radius, 0, 0))
    bodies[radius] = Body.create{
      mass = 0,
      position = radius * Vector.create(cos(angle), sin(angle), 0),
      velocity = speed * Vector.create(-sin(angle), cos(angle), 0),
    }
  end
  return bodies
end
