-- A small dwarf of stars alone on the Orphan Stream's orbit. A run takes about a tenth of a second, so that
-- the tutorial can make the hundreds that a posterior needs.
--
--   starstream nbody -f quick_stream.lua -z mock.hist --seed 2 -np 3 -p 1.2 0.6 3
--
-- Arguments: MASS RADIUS TIME [BODIES [B R VX VY VZ]]
-- Units: 222288.47 solar masses, kpc, Gyr, degrees.
nbodyMinVersion = "1.94"

local words = { ... }
assert(#words == 3 or #words == 4 or #words == 9, "quick_stream.lua takes 3, 4 or 9 arguments")

local function argument(index, default)
  local value = assert(tonumber(words[index] or default), "argument " .. index .. " is not a number")
  return value
end

local mass, radius, time, count = argument(1), argument(2), argument(3), argument(4, 1000)

function makeContext()
  return NBodyCtx.create{
    timeEvolve = time, timestep = time / ceil(time / 0.008), eps2 = (radius / 5) ^ 2, theta = 1,
    useBetaDisp = true, useBetaComp = true, useVlos = true, useDist = true, useMomentum = true,
  }
end

function makePotential()
  return Potential.create{
    spherical = Spherical.hernquist{ mass = 1.53e5, scale = 0.7 },
    disk = Disk.miyamotoNagai{ mass = 4.46e5, scaleLength = 6.5, scaleHeight = 0.26 },
    halo = Halo.logarithmic{ vhalo = 74.6, scaleLength = 12, flattenZ = 1 },
  }
end

function makeBodies(ctx, potential)
  local position, velocity = reverseOrbit{
    potential = potential,
    position = lbrToCartesian(ctx, Vector.create(258, argument(5, 45.8), argument(6, 21.5))),
    velocity = Vector.create(argument(7, -185.5), argument(8, 54.7), argument(9, 147.4)),
    tstop = time, dt = ctx.timestep,
  }
  return predefinedModels.plummer{
    nbody = count, mass = mass, scaleRadius = radius,
    position = position, velocity = velocity, prng = DSFMT.create(argSeed),
  }
end

function makeHistogram()
  return HistogramParams.create{
    phi = 128.79, theta = 54.39, psi = 90.70,
    lambdaStart = -33, lambdaEnd = 48, lambdaBins = 27,
    betaStart = -15, betaEnd = 15, betaBins = 1,
  }
end
