-- A stripe of production size for bench/separation.py, which draws a MOCK catalogue from it.
-- The footprint is that of SDSS stripe 23, and the model is near that stripe's published fit.

wedge = 23

background = { epsilon = 0.998, q = 0.55 }

streams = {
   { epsilon = -1.1, mu = 196, r = 41, theta = 1.67, phi = 0.22, sigma = 25 },
   { epsilon = -1.2, mu = 190, r = 14.6, theta = 1.77, phi = 0.86, sigma = 3.7 },
   { epsilon = -3.0, mu = 133, r = 14.2, theta = 2.25, phi = 1.11, sigma = 1.65 },
}

-- The stripe, then a cut.
area = {
   { r_min = 16, r_max = 22.5, r_steps = 1400, mu_min = 133, mu_max = 230, mu_steps = 1600,
     nu_min = -1.25, nu_max = 1.25, nu_steps = 640 },
   { r_min = 16, r_max = 22.5, r_steps = 1400, mu_min = 207, mu_max = 209, mu_steps = 36,
     nu_min = -1.25, nu_max = -0.8, nu_steps = 116 },
}
