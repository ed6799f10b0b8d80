-- A coarse stripe with one stream and one cut. The sample checkpoints belong to this file.
wedge = 15
convolve = 20

background = { epsilon = 0.99, q = 0.6 }
streams = { { epsilon = -1.5, mu = 190, r = 20, theta = 1.2, phi = 0.4, sigma = 4 } }

area = {
   { r_min = 16, r_max = 22.5, r_steps = 60, mu_min = 150, mu_max = 230, mu_steps = 80,
     nu_min = -1.25, nu_max = 1.25, nu_steps = 40 },
   { r_min = 16, r_max = 22.5, r_steps = 60, mu_min = 200, mu_max = 204, mu_steps = 8,
     nu_min = -1.25, nu_max = 0, nu_steps = 10 },
}
