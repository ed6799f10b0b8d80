-- A few bodies in a Galaxy of given parts, with an LMC that feels their friction.
-- Arguments: SPHERICAL DISK DISK2 HALO LMC_PROFILE
nbodyMinVersion = "1.97"
local spherical, disk, disk2, halo, profile = ...

local thick = { mass = 4e5, scaleLength = 3, scaleHeight = 0.3 }
local thin = { mass = 1e5, scaleLength = 3 }
local massive = { mass = 2e6, scaleLength = 16 }
local disks = {
    miyamotoNagai = thick, doubleExponential = thick, sech2Exponential = thick, freeman = thin, exponential = thin,
    orbitingBar = { mass = 4e4, scaleLength = 5, patternSpeed = 40, startAngle = 0.5 }, none = { mass = 1 },
}
local halos = {
    logarithmic = { vhalo = 75, scaleLength = 12, flattenZ = 0.9 },
    triaxial = { vhalo = 116, scaleLength = 16, flattenX = 1.3, flattenY = 1, flattenZ = 1.2, triaxAngle = 96 },
    nfw = { vhalo = 120, scaleLength = 22 }, caustic = { vhalo = 75, scaleLength = 12 },
    allenSantillan = { mass = 5e5, scaleLength = 12, gamma = 2.02, lambda = 200 },
    ninkovic = { rho0 = 50, scaleLength = 12, lambda = 100 },
}
local lmc = { LMCfunction = profile, LMCmass = 4e5, LMCscale = 15, LMCscale2 = 17, coulomb_log = 15 }
lmc.LMCDynaFric = halo ~= "caustic"

local function withLmc(keys)
    for key, value in pairs(lmc) do keys[key] = value end
    return keys
end

function makeContext()
    return NBodyCtx.create(withLmc{ timeEvolve = 0.1, timestep = 0.005, eps2 = 0.01, criterion = "Exact", LMC = true })
end

function makePotential()
    return Potential.create(Spherical[spherical]{ mass = 1.5e5, scale = 0.7 }, Disk[disk](disks[disk]),
        Disk[disk2](disks[disk2]), Halo[halo](halos[halo] or massive))
end

function makeBodies(ctx, potential)
    local position, velocity = reverseOrbit_LMC(withLmc{
        potential = potential, position = Vector.create(-11, -15, 16), velocity = Vector.create(-180, 50, 140),
        LMCposition = Vector.create(-1, -41, -28), LMCvelocity = Vector.create(-57, -226, 221),
        tstop = 0.1, ftime = 0.1, dt = ctx.timestep / 10,
    })
    return predefinedModels.plummer{
        nbody = 30, mass = 1, scaleRadius = 15, position = position, velocity = velocity, prng = DSFMT.create(1),
    }
end
