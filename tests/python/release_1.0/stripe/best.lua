wedge = 82
convolve = 120

background = { epsilon = 0.998, q = 0.560060041403455 }

streams = {
   { epsilon = -1, mu = 380, r = 20,
     theta = 1.2, phi = 0.5, sigma = 3 },
}

area = {
   { r_min = 16, r_max = 22, r_steps = 20,
     mu_min = 360, mu_max = 400, mu_steps = 20,
     nu_min = -1.25, nu_max = 1.25, nu_steps = 4 },
}
