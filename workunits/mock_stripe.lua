-- An invented model on the footprint of SDSS stripe 82, and the truth behind the MOCK catalogue
-- mock_stripe_stars.txt, which holds no observed star.
--
--   starstream separation -f -a mock_stripe.lua -s mock_stripe_stars.txt
--
-- The catalogue was drawn with
--
--   starstream separation -f -a mock_stripe.lua --mock 8000 --seed 1 -o mock_stripe_stars.txt

wedge = 82

background = { epsilon = 0.998, q = 0.55 }

streams = {
   { epsilon = -0.8, mu = 391, r = 26, theta = 1.0, phi = 0.6, sigma = 3.5 },
   { epsilon = -2.0, mu = 362, r = 15, theta = 2.0, phi = 0.4, sigma = 0.8 },
}

-- The stripe, then a cut, such as one leaves around a globular cluster.
area = {
   { r_min = 16, r_max = 22.5, r_steps = 700, mu_min = 350, mu_max = 400, mu_steps = 800,
     nu_min = -1.25, nu_max = 1.25, nu_steps = 320 },
   { r_min = 16, r_max = 22.5, r_steps = 700, mu_min = 375, mu_max = 377, mu_steps = 32,
     nu_min = -1.25, nu_max = 0, nu_steps = 160 },
}
