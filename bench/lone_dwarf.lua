-- The production dwarf with no Galaxy, for 0.2 Gyr. It writes its bodies at the start and every 0.02 Gyr.
-- Arguments: any of original (for `eps2 = 0`), mirrored and taper.
local options = {}
for _, name in ipairs{ ... } do options[name] = true end

local count = 40000

function makePotential() return nil end

function makeContext()
  return NBodyCtx.create{
    timeEvolve = 0.2, timestep = 0.0005, eps2 = calculateEps2(count, 0.2, 0.8, 12, 48, 0), theta = 1,
    InitialOutput = true, MultiOutput = true, OutputFreq = 40,
  }
end

function makeBodies()
  return predefinedModels.mixeddwarf{
    nbody = count, prng = DSFMT.create(argSeed), position = Vector.create(), velocity = Vector.create(),
    comp1 = Dwarf.plummer{ mass = 12, scaleLength = 0.2 },
    comp2 = Dwarf.plummer{ mass = 48, scaleLength = 0.8 },
    eps2 = options.original and 0, mirrored = options.mirrored, taper = options.taper,
  }
end
