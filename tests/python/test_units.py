"""Quantities become the package's numbers, in which G is 1, and come back."""

import subprocess
import sys

import astropy.units as u
import numpy as np
import pytest
from astropy.constants import G
from astropy.table import MaskedColumn
from astropy.utils.masked import Masked
from starstream import InputError, units

DIMENSIONS = [each for each in vars(units).values() if isinstance(each, units.Dimension)]


def test_a_circular_speed_needs_no_g():
    mass, radius = 1e11 * u.Msun, 8000 * u.pc
    expected = units.speed(np.sqrt(G * mass / radius))
    assert np.sqrt(units.mass(mass) / units.length(radius)) == pytest.approx(expected, rel=1e-15)
    assert units.density(mass / radius**3) == pytest.approx(units.mass(mass) / 8**3, rel=1e-15)
    assert units.speed(1 * u.km / u.s) == pytest.approx(1 / units.KM_PER_S_PER_KPC_PER_GYR, rel=1e-15)
    assert units.frequency(40 * u.km / u.s / u.kpc) == pytest.approx(units.speed(40 * u.km / u.s))


@pytest.mark.parametrize("dimension", DIMENSIONS, ids=lambda each: each.description)
def test_numbers_pass_and_quantities_return(dimension):
    numbers = np.array([[0.1, 2, -3e7]])
    assert dimension(0.1) == 0.1 and np.array_equal(dimension.array(numbers), numbers)
    assert dimension.quantity(numbers).unit == u.Unit(dimension.customary)
    assert dimension.array(dimension.quantity(numbers)) == pytest.approx(numbers, rel=1e-15)
    with pytest.raises(InputError, match=f"width must be {dimension.description}, but is in K"):
        dimension(3 * u.K, "width")


def test_lists_columns_and_masks():
    assert units.length.vector([1 * u.kpc, 0, 500 * u.pc]) == (1, 0, 0.5)
    mask = [False, True]
    for value in (MaskedColumn([500, 1], mask=mask, unit="pc"), Masked([500, 1] * u.pc, mask)):
        assert np.array_equal(units.length.array(value), [0.5, np.nan], equal_nan=True)
    for faulty in ([1 * u.kpc, 2, 3], "123", None, [1, 2]):
        with pytest.raises(InputError, match="place"):
            units.length.vector(faulty, "place")


def test_plain_numbers_do_not_import_astropy():
    code = "import sys, starstream.units as units; units.mass(1); sys.exit('astropy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
