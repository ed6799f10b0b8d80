wedge, convolve, sun_r0 = 10, 30, 8
defaultArgMapping({ 0.5, "0.99", -1, 190, sqrt(400), pi / 4, 0.6, 4 })
background.r0, background.a, background.innerPower = 13, 1e-9, 0.7
area = { { r_min = 16, r_max = 22, r_steps = 7, mu_min = 150, mu_max = 230, mu_steps = 8, nu_min = -1, nu_max = 1, nu_steps = 3 } }
