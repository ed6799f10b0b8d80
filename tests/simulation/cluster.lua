-- A small cluster for the tests of a whole run. Each argument is KEY=VALUE, and sets one of the
-- choices below or else a key of the context.
local choice = { bodies = 200, shape = "plummer", galaxy = "disk", steps = 20, bins = 8 }
local context = { timeEvolve = 0.02, eps2 = 1e-3, theta = 0.8, useVlos = true, usePropMot = true }
for _, word in ipairs({ ... }) do
    local key, text = word:match("^([%w_]+)=(.*)$")
    local value = tonumber(text) or text
    if text == "true" or text == "false" then value = text == "true" end
    local target = choice[key] ~= nil and choice or context
    target[key] = value
end

-- Keeps the step count clear of rounding.
context.timestep = context.timeEvolve / (choice.steps - 0.5)

function makeContext()
    if context.LMC then context.LMCmass, context.LMCscale = 4e5, 15 end
    return NBodyCtx.create(context)
end

function makePotential()
    if choice.galaxy == "lua" then
        return function(x, y, z) return -100 * x, -100 * y, -100 * z end
    elseif choice.galaxy == "broken" then
        return function() error("no field here") end
    end
    return Potential.create{
        spherical = Spherical.hernquist{ mass = 1.5e5, scale = 0.7 },
        disk = Disk.miyamotoNagai{ mass = 4.5e5, scaleLength = 6.5, scaleHeight = 0.26 },
        disk2 = choice.galaxy == "bar"
                and Disk.orbitingBar{ mass = 1e5, scaleLength = 5, patternSpeed = 40, startAngle = 0.5 }
            or Disk.none{ mass = 1 },
        halo = Halo.logarithmic{ vhalo = 75, scaleLength = 12, flattenZ = 1 },
    }
end

function makeBodies(ctx, potential)
    if choice.shape == "file" then return predefinedModels.manual_bodies{ body_file = "bodies.txt" } end
    local position, velocity = Vector.create(7, -1.5, 1), Vector.create(10, 220, 20)
    if ctx.LMC then
        position, velocity = reverseOrbit_LMC{
            potential = potential, position = position, velocity = velocity,
            LMCposition = Vector.create(-1, -41, -28), LMCvelocity = Vector.create(-57, -226, 221),
            LMCmass = ctx.LMCmass, LMCscale = ctx.LMCscale, LMCDynaFric = false, coulomb_log = 0,
            tstop = ctx.timeEvolve, ftime = ctx.timeEvolve, dt = ctx.timestep / 10,
        }
    end
    local bodies = predefinedModels.plummer{
        nbody = choice.bodies, mass = 50, scaleRadius = 1,
        position = position, velocity = velocity, prng = DSFMT.create(argSeed),
    }
    for i, body in ipairs(bodies) do
        body.ignore = i % 5 == 0
        if choice.shape == "coincident" and i % 2 == 0 then body.position = position end
        if choice.shape == "massless" and i % 3 == 2 then body.mass = 0 end
    end
    if choice.shape == "outlier" then bodies[1].position = Vector.create(3e6, -1e6, 2e5) end
    return bodies
end

if choice.bins ~= "none" then
    function makeHistogram()
        return HistogramParams.create{
            phi = 0, theta = 0, psi = 0,
            lambdaStart = -40, lambdaEnd = 40, lambdaBins = choice.bins,
            betaStart = -40, betaEnd = 40, betaBins = 1,
        }
    end
end
