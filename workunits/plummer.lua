-- A star cluster that the Galaxy pulls into a tidal stream. It runs in seconds and needs no arguments:
--
--   starstream nbody -f plummer.lua -h plummer.hist --seed 1
--
-- plummer.hist was written by -z with --seed 2, so the score compares two draws of one model.
-- Optional arguments: MASS RADIUS. Units are kpc, Gyr and 222,288.47 solar masses.
local arguments = { ... }
local mass = arguments[1] or 12
local radius = arguments[2] or 0.2
local count = 2000
local duration = 2

function makeContext()
  return NBodyCtx.create{
    timeEvolve = duration,
    timestep = 2 * calculateTimestep(mass, radius),
    eps2 = calculateEps2(count, radius, 0),
    theta = 1,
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
  -- Trace the cluster back from where it is today, so that the run ends there.
  local position, velocity = reverseOrbit{
    potential = potential,
    position = lbrToCartesian(ctx, Vector.create(218, 53.5, 28.6)), -- l, b and distance
    velocity = Vector.create(-156, 79, 107),
    tstop = duration,
    dt = ctx.timestep / 10,
  }
  return predefinedModels.plummer{
    nbody = count,
    mass = mass,
    scaleRadius = radius,
    position = position,
    velocity = velocity,
    prng = DSFMT.create(argSeed),
  }
end

-- Twenty bins along the stream, in the frame of the Orphan Stream.
function makeHistogram()
  return HistogramParams.create{
    phi = 128.79, theta = 54.39, psi = 90.70,
    lambdaStart = -50, lambdaEnd = 50, lambdaBins = 20,
    betaStart = -15, betaEnd = 15, betaBins = 1,
  }
end
