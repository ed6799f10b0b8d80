"""Models the GD-1 stream, scores the model against a catalogue, and draws both in gd1.png."""

from pathlib import Path

import astropy.units as u
import starstream
from astropy.coordinates import SkyCoord
from astropy.table import QTable
from starstream.plot import track

# The frame of Koposov, Rix & Hogg (2010). gala's GD1Koposov10() serves as well.
frame = starstream.Frame.from_pole(pole=(34.5987, 29.7331), origin=(200, 59.4504))
stars = QTable.read(Path(__file__).with_name("gd1_mock.ecsv"))
data = starstream.Histogram.from_catalogue(
    stars, frame, phi1=(-70, -10), phi2=(-5, 3), bins=12, star_mass=20 * u.Msun
)

today = SkyCoord(
    ra=148.94 * u.deg,
    dec=36.16 * u.deg,
    distance=7.56 * u.kpc,
    pm_ra_cosdec=-5.33 * u.mas / u.yr,
    pm_dec=-12.20 * u.mas / u.yr,
    radial_velocity=6.9 * u.km / u.s,
)
cluster = starstream.dwarf.Plummer(mass=2e4 * u.Msun, scale_radius=30 * u.pc, count=2000)
model = starstream.Model(
    starstream.Progenitor(cluster, today=today),
    potential=starstream.potential.MilkyWayPotential2022(),
    duration=2 * u.Gyr,
    data=data,
)

outcome = starstream.run(model)
print(model, outcome.likelihood, sep="\n")
track(outcome.bodies, data, stars).savefig("gd1.png")
