-- The Orphan Stream's progenitor: stars in a dark halo, in a Galaxy that the Large Magellanic Cloud
-- disturbs. It takes the six arguments of MilkyWay@home's searches, and optionally a body count:
--
--   starstream nbody -f dwarf_lmc.lua -z model.hist --seed 1 -np 6 -p 4.0 1.0 0.2 0.2 12.0 0.2
--
--   1 the length of the run, Gyr          4 stellar radius / (stellar + dark radius)
--   2 that length / the look-back time    5 the stellar mass, in units of 222,288.47 solar masses
--   3 the stellar radius, kpc             6 stellar mass / total mass
--   7 bodies, half of them stars; 40,000 if absent
local arguments = map(function(word)
  return assert(tonumber(word), "not a number: " .. word)
end, { ... })
assert(#arguments == 6 or #arguments == 7, "expected six arguments, and optionally a body count")

local duration, timeRatio, starRadius, radiusRatio, starMass, massRatio, count = unpack(arguments)
count = count or 40000
local lookBack = duration / timeRatio
local stars = Dwarf.plummer{ mass = starMass, scaleLength = starRadius }
local halo = Dwarf.plummer{
  mass = starMass * (1 / massRatio - 1),
  scaleLength = starRadius * (1 / radiusRatio - 1),
}
local lmc = { mass = 449865.888, scale = 15, coulombLog = 0.470003629 }

-- The step that suits one component, with the other's mass inside its radius added to its own.
local function stepFor(own, other)
  local share = (own.scaleLength / hypot(own.scaleLength, other.scaleLength)) ^ 3
  return calculateTimestep(own.mass + share * other.mass, own.scaleLength)
end

function makeContext()
  local starStep, haloStep = stepFor(stars, halo), stepFor(halo, stars)
  return NBodyCtx.create{
    timeEvolve = duration,
    timeBack = lookBack,
    timestep = starStep < haloStep and starStep or haloStep,
    eps2 = calculateEps2(count, stars.scaleLength, halo.scaleLength, stars.mass, halo.mass, 0),
    theta = 1,
    LMC = true, LMCmass = lmc.mass, LMCscale = lmc.scale,
    LMCDynaFric = true, coulomb_log = lmc.coulombLog,
    -- The score's terms, besides the stream's shape and mass.
    useBetaDisp = true, useBetaComp = true, useVlos = true, useDist = true, usePropMot = true,
  }
end

function makePotential()
  return Potential.create{
    spherical = Spherical.hernquist{ mass = 152954.402, scale = 0.7 },
    disk = Disk.miyamotoNagai{ mass = 445865.888, scaleLength = 6.5, scaleHeight = 0.26 },
    halo = Halo.logarithmic{ vhalo = 74.61, scaleLength = 12, flattenZ = 1 },
  }
end

function makeBodies(ctx, potential)
  -- This call also sets where the LMC starts.
  local position, velocity = reverseOrbit_LMC{
    potential = potential,
    position = lbrToCartesian(ctx, Vector.create(258, 45.8, 21.5)),
    velocity = Vector.create(-185.5, 54.7, 147.4),
    LMCposition = Vector.create(-1.1, -41.1, -27.9),
    LMCvelocity = Vector.create(-57, -226, 221),
    LMCmass = ctx.LMCmass, LMCscale = ctx.LMCscale,
    LMCDynaFric = ctx.LMCDynaFric, coulomb_log = ctx.coulomb_log,
    tstop = lookBack, ftime = duration, dt = ctx.timestep / 10,
  }
  return predefinedModels.mixeddwarf{
    nbody = count,
    comp1 = stars,
    comp2 = halo,
    position = position,
    velocity = velocity,
    prng = DSFMT.create(argSeed),
  }
end

function makeHistogram()
  return HistogramParams.create{
    phi = 128.79, theta = 54.39, psi = 90.70,
    lambdaStart = -150, lambdaEnd = 150, lambdaBins = 50,
    betaStart = -15, betaEnd = 15, betaBins = 1,
  }
end
