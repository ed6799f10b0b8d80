-- The Orphan Stream's progenitor, its orbit and the LMC's mass, for `starstream-fit posterior` with the
-- bounds of orphan_posterior.toml. docs/orphan-stream.md has the commands and the results.
--
-- The Galaxy, the dwarf and the grid are those of orphan_live.lua. But a run ends today, where that one runs on
-- and seeks its best step. No step is longer than 2 Myr, and a dwarf that needs too many is an error.
-- COARSENESS lengthens the live search's step by that factor, up to those 2 Myr. MOST_STEPS counts without it.
-- At 4, an orbit at the dwarf's centre still has over 50 steps.
--
-- Arguments: TIME BARYON_RADIUS RADIUS_RATIO BARYON_MASS MASS_RATIO B R VX VY VZ LMC_MASS BODIES MOST_STEPS
--            COARSENESS
-- Typical:   4 0.2 0.2 12 0.2  45.8 21.5 -185.5 54.7 147.4 449865.888  40000 20000 4
-- Units: Gyr, kpc, degrees, 222288.47 solar masses.
nbodyMinVersion = "1.94"

local words = { ... }
assert(#words == 14, "orphan_posterior.lua takes 14 arguments")
for index, word in ipairs(words) do
  words[index] = assert(tonumber(word), "argument " .. index .. " is not a number")
end

local time, radiusRatio, massRatio = words[1], words[3], words[5]
local stars = { a = words[2], m = words[4] }
local dark = { a = stars.a / radiusRatio * (1 - radiusRatio), m = stars.m / massRatio * (1 - massRatio) }
local today = { l = 258, b = words[6], r = words[7], vx = words[8], vy = words[9], vz = words[10] }
local lmc = { mass = words[11], scale = 15, cutoff = 16, coulomb = 15 }
local count, mostSteps, coarseness = words[12], words[13], words[14]
local starCount = floor(count / 2)

-- a^3 over the mass of one sphere plus the other's mass inside a.
local function inverseDensity(own, other)
  local inside = other.m * own.a ^ 3 * (stars.a ^ 2 + dark.a ^ 2) ^ -1.5
  return own.a ^ 3 / (inside + own.m)
end

-- A diffuse dwarf would allow a step that is too long for its orbit, which turns by 2 degrees in 2 Myr.
local ofStars, ofDark = inverseDensity(stars, dark), inverseDensity(dark, stars)
local longest = 0.01 * (pi_4_3 * (ofStars < ofDark and ofStars or ofDark)) ^ 0.5
local function stepsOf(step) return ceil(time / (step < 0.002 and step or 0.002)) end
assert(stepsOf(longest) <= mostSteps, "the dwarf is too dense: it needs over " .. mostSteps .. " steps")

local starModel = Dwarf.plummer{ mass = stars.m, scaleLength = stars.a }

function makePotential()
  return Potential.create{
    spherical = Spherical.hernquist{ mass = 152954.402, scale = 0.7 },
    disk = Disk.miyamotoNagai{ mass = 445865.888, scaleLength = 6.5, scaleHeight = 0.26 },
    disk2 = Disk.none{ mass = 1 },
    halo = Halo.logarithmic{ vhalo = 74.61, scaleLength = 12, flattenZ = 1 },
  }
end

function makeContext()
  local clip, unclip = 2.5, 1.111
  return NBodyCtx.create{
    timeEvolve = time, timeBack = time, timestep = time / stepsOf(longest * coarseness),
    eps2 = calculateEps2Dwarf(starModel, starCount),
    criterion = "TreeCode", theta = 1.0, useQuad = true,
    b = today.b, r = today.r, vx = today.vx, vy = today.vy, vz = today.vz,
    sunGCDist = 8.0, sunVelx = 10.3, sunVely = 229.2, sunVelz = 6.9,
    LMC = true, LMCfunction = 1, LMCmass = lmc.mass, LMCscale = lmc.scale, LMCscale2 = lmc.cutoff,
    LMCDynaFric = true, coulomb_log = lmc.coulomb,
    useBestLike = false, IterMax = 6, SimpleOutput = true,
    useBetaDisp = true, useBetaComp = true, useVlos = true, useDist = true, useMomentum = true,
    useVelDisp = false, usePropMot = false,
    BetaSigma = clip, VelSigma = clip, DistSigma = clip, PMSigma = clip, MomentumSigma = clip,
    BetaCorrect = unclip, VelCorrect = unclip, DistCorrect = unclip, PMCorrect = unclip, MomentumCorrect = unclip,
  }
end

function makeBodies(ctx, potential)
  local position, velocity = reverseOrbit_LMC{
    potential = potential, ftime = time, tstop = time, dt = ctx.timestep / 10,
    position = lbrToCartesian(ctx, Vector.create(today.l, today.b, today.r)),
    velocity = Vector.create(today.vx, today.vy, today.vz),
    LMCposition = Vector.create(-0.52, -40.8, -26.5), LMCvelocity = Vector.create(-58.2, -231, 226),
    LMCfunction = 1, LMCmass = lmc.mass, LMCscale = lmc.scale, LMCscale2 = lmc.cutoff,
    LMCDynaFric = true, coulomb_log = lmc.coulomb,
  }
  return predefinedModels.mixeddwarf{
    nbody = count, nbody_baryon = starCount, prng = DSFMT.create(argSeed),
    position = position, velocity = velocity,
    comp1 = starModel, comp2 = Dwarf.plummer{ mass = dark.m, scaleLength = dark.a },
  }
end

function makeHistogram()
  return HistogramParams.create{
    phi = 128.79, theta = 54.39, psi = 90.70,
    lambdaStart = -33, lambdaEnd = 48, lambdaBins = 27,
    betaStart = -15, betaEnd = 15, betaBins = 1,
  }
end
