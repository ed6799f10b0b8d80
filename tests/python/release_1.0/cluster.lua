-- A small, quick cluster. Arguments: mass, radius, bodies, steps, and optionally "slow" for an endless set-up.
local mass, radius, count, steps, mode = ...
assert(tonumber(mass) < 30, "too heavy")

function makeContext()
   while mode == "slow" do end
   return NBodyCtx.create{
      timeEvolve = 0.02, timestep = 0.02 / steps, eps2 = 0.01, theta = 1, SimpleOutput = false, sunGCDist = 8.2,
      useBestLike = true, BestLikeStart = 0.9, useVlos = true, useDist = true,
   }
end

function makePotential()
   return Potential.create{
      spherical = Spherical.hernquist{ mass = 1.5e5, scale = 0.7 },
      disk = Disk.miyamotoNagai{ mass = 4.5e5, scaleLength = 6.5, scaleHeight = 0.26 },
      halo = Halo.logarithmic{ vhalo = 73, scaleLength = 12, flattenZ = 1 },
   }
end

function makeBodies()
   local random = DSFMT.create(argSeed)
   local bodies = {}
   for i = 1, count do
      bodies[i] = Body.create{
         mass = mass / count, ignore = i % 4 == 0,
         position = Vector.create(-14, -9, 12) + radius * random:randomUnitPoint(),
         velocity = Vector.create(-150, 80, 100) + 30 * random:randomUnitPoint(),
      }
   end
   return bodies
end

function makeHistogram()
   return HistogramParams.create{
      phi = 128, theta = 54, psi = 90,
      lambdaStart = -30, lambdaEnd = 20, lambdaBins = 10, betaStart = -60, betaEnd = 60, betaBins = 1,
   }
end
