-- Bodies from one generator, and a single step too short to matter.
-- Arguments: LEVEL GENERATOR, where a dwarf's is the name of its halo.
local level, generator = ...
nbodyMinVersion = level

function makeContext() return NBodyCtx.create{ timeEvolve = 1e-9, timestep = 1e-9, eps2 = 1e-4, theta = 1 } end
function makePotential() return nil end

local halos = {
    plummer = {},
    general_hernquist = {},
    nfw = {},
    cored = { r1 = 0.7, rc = 0.6 },
    einasto = { n = 2 },
    tapered = { r1 = 0.7, rc = 0.6, rcut = 4.5 },
}

function makeBodies()
    local keys = {
        nbody = 200, prng = DSFMT.create(1), position = Vector.create(20, 10, 15), velocity = Vector.create(),
    }
    if generator == "sphere" then
        keys.mass, keys.scaleRadius = 12, 0.2
        return predefinedModels.plummer(keys)
    elseif generator == "isotropic" then
        keys.mass1, keys.scaleRadius1, keys.mass2, keys.scaleRadius2 = 12, 0.2, 48, 0.8
        return predefinedModels.isotropic(keys)
    elseif generator == "king" then
        keys.comp1, keys.nbody_baryon = Dwarf.king{ mass = 12, scaleLength = 1, W0 = 5 }, keys.nbody
        keys.comp2 = Dwarf.plummer{ mass = 0, scaleLength = 1 }
        return predefinedModels.mixeddwarf(keys)
    end
    local halo = halos[generator]
    halo.mass, halo.scaleLength = 48, 0.8
    keys.comp1 = Dwarf.plummer{ mass = 12, scaleLength = 0.2 }
    keys.comp2 = Dwarf[halo.rcut and "cored" or generator](halo)
    return predefinedModels.mixeddwarf(keys)
end
