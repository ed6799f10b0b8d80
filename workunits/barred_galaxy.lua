-- A globular cluster in the inner Galaxy, where the rotating bar stirs its tidal tails.
--
--   starstream nbody -f barred_galaxy.lua -o bodies.txt --seed 1 [PATTERN_SPEED]
--
-- The pattern speed is in radians per Gyr, which is within 3% of km/s/kpc.
local patternSpeed = ... or 39
local count, mass, radius, duration = 1000, 2, 0.05, 0.3

function makeContext()
  return NBodyCtx.create{
    timeEvolve = duration,
    timestep = calculateTimestep(mass, radius),
    eps2 = calculateEps2(count, radius, 0),
    theta = 1,
  }
end

function makePotential()
  return Potential.create{
    spherical = Spherical.hernquist{ mass = 2e4, scale = 0.5 },
    disk = Disk.miyamotoNagai{ mass = 3e5, scaleLength = 3, scaleHeight = 0.28 },
    -- A bar is always the second disk. startAngle is its direction today, at the end of the run.
    disk2 = Disk.orbitingBar{
      mass = 4.5e4, scaleLength = 4, patternSpeed = patternSpeed, startAngle = d2r(28),
    },
    halo = Halo.nfwmass{ mass = 2e6, scaleLength = 16 },
  }
end

function makeBodies(ctx, potential)
  local position, velocity = reverseOrbit{
    potential = potential,
    position = Vector.create(-5, 1, 1.5),
    velocity = Vector.create(40, 170, 60),
    tstop = duration,
    dt = ctx.timestep / 10,
  }
  return predefinedModels.plummer{
    nbody = count, mass = mass, scaleRadius = radius,
    position = position, velocity = velocity, prng = DSFMT.create(argSeed),
  }
end
