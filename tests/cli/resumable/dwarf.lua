-- A small dwarf in a barred Galaxy, with all that a checkpoint must hold: a best-likelihood window
-- and a calibration pass. The sample checkpoints belong to this file, byte for byte.
-- Arguments: the number of bodies, and of steps.
local count, steps = ...
local mass, radius, duration = 12, 0.4, 0.03

function makeContext()
   return NBodyCtx.create{
      timeEvolve = duration, timestep = duration / steps, eps2 = 0.01,
      criterion = "TreeCode", theta = 1.0, useQuad = true,
      useBestLike = true, BestLikeStart = 0.5, useBetaDisp = false, calibrationRuns = 1,
   }
end

function makePotential()
   return Potential.create{
      spherical = Spherical.hernquist{ mass = 1.5e5, scale = 0.7 },
      disk = Disk.miyamotoNagai{ mass = 4.5e5, scaleLength = 6.5, scaleHeight = 0.26 },
      disk2 = Disk.orbitingBar{ mass = 4e4, scaleLength = 4, patternSpeed = 40, startAngle = 0.5 },
      halo = Halo.logarithmic{ vhalo = 73, scaleLength = 12, flattenZ = 1 },
   }
end

function makeBodies()
   local random = DSFMT.create(argSeed)
   local bodies = {}
   for i = 1, count do
      bodies[i] = Body.create{
         mass = mass / count,
         position = Vector.create(-14, -9, 12) + radius * random:randomUnitPoint(),
         velocity = Vector.create(-150, 80, 100) + 30 * random:randomUnitPoint(),
         ignore = i % 4 == 0,
      }
   end
   return bodies
end

function makeHistogram()
   return HistogramParams.create{
      phi = 128.79, theta = 54.39, psi = 90.70,
      lambdaStart = -20, lambdaEnd = 10, lambdaBins = 15, betaStart = -60, betaEnd = 60, betaBins = 1,
   }
end
