"""Writes gd1_mock.ecsv: a simulated stream on an orbit like GD-1's, observed with errors like Gaia's."""

import astropy.units as u
import numpy as np
import starstream
from astropy.coordinates import SkyCoord
from astropy.table import Table

ERRORS = {
    "distance": 0.3 * u.kpc,
    "pmra": 0.15 * u.mas / u.yr,
    "pmdec": 0.15 * u.mas / u.yr,
    "radial_velocity": 2 * u.km / u.s,
}

frame = starstream.Frame.from_pole(pole=(34.5987, 29.7331), origin=(200, 59.4504))
today = SkyCoord(
    ra=148.94 * u.deg,
    dec=36.16 * u.deg,
    distance=7.56 * u.kpc,
    pm_ra_cosdec=-5.33 * u.mas / u.yr,
    pm_dec=-12.20 * u.mas / u.yr,
    radial_velocity=6.9 * u.km / u.s,
)
cluster = starstream.Progenitor(starstream.dwarf.Plummer(2e4 * u.Msun, 30 * u.pc, count=4000), today=today)
galaxy = starstream.potential.MilkyWayPotential2022()
model = starstream.Model(cluster, galaxy, duration=2 * u.Gyr, frame=frame, seed=2010)

# Every fourth body of 5 solar masses is seen, so that each star of the catalogue stands for 20.
seen = starstream.run(model).bodies[::4].to_table(physical=True)
in_field = (abs(seen["phi1"] + 40 * u.deg) < 35 * u.deg) & (abs(seen["phi2"]) < 6 * u.deg)
stars = seen[in_field]["ra", "dec", *ERRORS]
random = np.random.default_rng(2010)
for name, error in ERRORS.items():
    stars[name] += error * random.standard_normal(len(stars))
    stars[f"{name}_error"] = error
stars.round(3)
stars.meta = {"origin": "a simulation by examples/gd1_mock.py; these are not observed stars"}
Table(stars).write("gd1_mock.ecsv", overwrite=True)
