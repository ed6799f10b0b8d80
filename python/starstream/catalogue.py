"""Observed stars, with their errors and weights."""

import dataclasses
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from starstream import _core, units
from starstream._common import AnyPath, Floats
from starstream.errors import InputError
from starstream.frames import OBSERVABLES, as_frame, stream_frame
from starstream.sky import Sky, observe

_MEASURED = ("distance", "pmra", "pmdec", "radial_velocity")
_STREAM_MOTIONS = ("pm_phi1_cosphi2", "pm_phi2")
_DIMENSIONS = {
    **OBSERVABLES,
    **{f"{name}_error": OBSERVABLES[name] for name in _MEASURED},
    "weight": units.number,
    "phi1": units.angle,
    "phi2": units.angle,
    **{name + suffix: units.proper_motion for name in _STREAM_MOTIONS for suffix in ("", "_error")},
}

_TEXT = (".csv", ".tsv", ".txt", ".dat")

_ASTROPY_NAMES = {
    "pm_ra_cosdec": "pmra",
    "pm_dec": "pmdec",
    "pm_ra_cosdec_error": "pmra_error",
    "pm_dec_error": "pmdec_error",
}


@dataclass(frozen=True, eq=False, init=False)
class Catalogue:
    """Stars in the ICRS. Each array has an entry for each star, which is NaN where it has no value.

        Catalogue(table, weight="membership")
        Catalogue(skycoord, radial_velocity_error=2 * u.km / u.s)
        Catalogue(ra=..., dec=..., pmra=..., pmdec=...)

    A table's columns go by the names below, in any letter case, or by astropy's for the proper motions.
    A keyword gives an array, one value for all stars, the name of a column, or None to leave a column out.
    With a stream's `frame`, `phi1` and `phi2` can take the place of `ra` and `dec`, and `pm_phi1_cosphi2` and
    `pm_phi2` that of `pmra` and `pmdec`.
    """

    ra: Floats
    """In degrees."""
    dec: Floats
    distance: Floats
    """From the Sun, in kpc."""
    distance_error: Floats
    """Each error is one standard deviation, and 0 unless it is given."""
    pmra: Floats
    """In mas/yr, with the factor cos δ. Proper motions are as observed, with the Sun's motion in them."""
    pmra_error: Floats
    pmdec: Floats
    pmdec_error: Floats
    radial_velocity: Floats
    """Heliocentric, as observed, in kpc/Gyr."""
    radial_velocity_error: Floats
    weight: Floats
    """Such as the probability of membership; 1 unless it is given."""

    def __init__(self, stars: Any = None, /, *, frame: Any = None, **columns: Any) -> None:
        if unknown := sorted(columns.keys() - _DIMENSIONS.keys()):
            raise InputError(f"a catalogue has no {unknown[0]}; it takes {', '.join(_DIMENSIONS)}")
        given = _columns_of(stars) | {name: _chosen(stars, name, value) for name, value in columns.items()}
        arrays = _as_arrays({name: value for name, value in given.items() if value is not None})

        def replaces(ours: tuple[str, str], equatorial: str) -> bool:
            chosen = set(ours) <= arrays.keys() and (ours[0] in columns or equatorial not in arrays)
            if chosen and frame is None:
                raise InputError(f"a catalogue in {' and '.join(ours)} needs the stream's frame")
            return chosen

        if replaces(("phi1", "phi2"), "ra"):
            arrays["ra"], arrays["dec"] = _core.from_stream(
                arrays["phi1"], arrays["phi2"], stream_frame(frame)
            )
        if not {"ra", "dec"} <= arrays.keys():
            names = ", ".join(map(repr, _names(stars) or arrays)) or "none"
            raise InputError(f"a catalogue needs ra and dec, or phi1 and phi2; its columns are {names:.200}")
        if replaces(_STREAM_MOTIONS, "pmra"):
            arrays.update(_equatorial_motions(arrays, frame))

        count = len(arrays["ra"])
        arrays.setdefault("weight", np.ones(count))
        for name in _MEASURED:
            if f"{name}_error" in columns and f"{name}_error" in arrays and name not in arrays:
                raise InputError(f"the catalogue has {name}_error, but no {name}")
            error = arrays.setdefault(f"{name}_error", np.zeros(count))
            # A value whose error is unknown cannot be weighed against the others.
            arrays[name] = np.where(np.isnan(error), np.nan, arrays.get(name, np.nan))
        for field in dataclasses.fields(self):
            _check(field.name, arrays[field.name])
            object.__setattr__(self, field.name, arrays[field.name])

    def __len__(self) -> int:
        return len(self.ra)

    def __getitem__(self, which: Any) -> "Catalogue":
        return Catalogue(
            **{field.name: getattr(self, field.name)[which] for field in dataclasses.fields(self)}
        )

    def sky(self, frame: Any) -> Sky:
        """The stars' coordinates in a Frame, or in an astropy or gala frame. A missing value stays NaN."""
        frame = as_frame(frame)
        zero = np.zeros(len(self))

        # At 1 kpc, and one motion at a time, so that a missing value spoils no other.
        def moving(*motion: Floats) -> Sky:
            places = np.column_stack([self.ra, self.dec, zero + 1])
            return observe(*_core.phase_space(places, np.column_stack(motion), frame), frame)

        return dataclasses.replace(
            moving(self.pmra, self.pmdec, zero),
            distance=self.distance,
            proper_motion_ra=self.pmra,
            proper_motion_dec=self.pmdec,
            radial_velocity=self.radial_velocity,
            line_of_sight_velocity_gsr=moving(zero, zero, self.radial_velocity).line_of_sight_velocity_gsr,
        )

    def _rows(self) -> Floats:
        """As the compiled module takes them."""
        return np.column_stack([getattr(self, field.name) for field in dataclasses.fields(self)])


def proper_motion_axes(places: Catalogue, frame: Any) -> Floats:
    """For each star, the matrix that turns (pmra, pmdec) into the proper motions along φ₁ and φ₂."""
    skies = [Catalogue(ra=places.ra, dec=places.dec, pmra=east, pmdec=1 - east).sky(frame) for east in (1, 0)]
    return np.transpose([[sky.proper_motion_phi1, sky.proper_motion_phi2] for sky in skies])


def turn(axes: Floats, values: Any, errors: Any) -> tuple[Floats, Floats]:
    """Two rows of values, and two of their errors, which are taken as independent, in other axes."""
    return np.einsum("sij,js->is", axes, values), np.sqrt(np.einsum("sij,js->is", axes**2, np.square(errors)))


def _equatorial_motions(arrays: dict[str, Floats], frame: Any) -> dict[str, Floats]:
    places = Catalogue(ra=arrays["ra"], dec=arrays["dec"])
    errors = [arrays.get(f"{name}_error", np.zeros(len(places))) for name in _STREAM_MOTIONS]
    for name, error in zip(_STREAM_MOTIONS, errors, strict=True):
        _check(f"{name}_error", error)
    back = proper_motion_axes(places, stream_frame(frame)).swapaxes(1, 2)
    (east, north), (east_error, north_error) = turn(back, [arrays[name] for name in _STREAM_MOTIONS], errors)
    return {"pmra": east, "pmdec": north, "pmra_error": east_error, "pmdec_error": north_error}


def as_catalogue(stars: Any, frame: Any = None) -> Catalogue:
    """A catalogue as it is, or that of a table or a SkyCoord."""
    return stars if isinstance(stars, Catalogue) else Catalogue(stars, frame=frame)


def read_table(path: AnyPath, velocity_unit: str | None = None) -> Any:
    """The astropy table in a file. `velocity_unit` serves its velocities where it states none."""
    from astropy.io.registry import IORegistryError
    from astropy.table import Table
    from astropy.units import Unit

    try:
        if Path(path).suffix.lower() in _TEXT:
            lines = Path(path).read_text("utf-8-sig").splitlines()
            table = Table.read(lines, **_text_format(lines))
        else:
            table = Table.read(os.path.abspath(path))  # astropy would download what looks like an address
        for name in table.colnames:
            if velocity_unit and _DIMENSIONS.get(_own_name(name)) is units.speed and table[name].unit is None:
                table[name].unit = Unit(velocity_unit)
    except (OSError, ValueError, IORegistryError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{os.fspath(path)} cannot be read as a table: {cause}") from None
    return table


def _text_format(lines: list[str]) -> dict[str, Any]:
    """By the separator in the heading. astropy's own guess knows no semicolon."""
    heading = next((line for line in lines if line.strip() and not line.startswith("#")), "")
    if not heading:
        raise ValueError("it is empty")
    if "\t" in heading:
        return {"format": "ascii.tab"}
    marks = [mark for mark in ";," if mark in heading]
    return {"format": "ascii", "delimiter": marks[0], "guess": False} if marks else {"format": "ascii"}


def _own_name(column: str) -> str:
    name = "_".join(column.lower().split())
    return _ASTROPY_NAMES.get(name, name)


def _is_coordinates(value: Any) -> bool:
    return hasattr(value, "transform_to")


def _names(table: Any) -> list[str]:
    """Of an astropy or pandas table, a dict or a structured array."""
    if hasattr(table, "keys"):
        return [str(name) for name in table.keys()]  # noqa: SIM118 (a table iterates over its rows)
    return list(getattr(getattr(table, "dtype", None), "names", None) or ())


class _Column:
    """A table's column, which must state the unit of a velocity."""

    def __init__(self, table: Any, name: str) -> None:
        self.name = name
        self.values = table[name]


def _columns_of(stars: Any) -> dict[str, Any]:
    if stars is None:
        return {}
    if _is_coordinates(stars):
        from starstream import _astropy

        return _astropy.observables(stars, "the catalogue")
    if not _names(stars):
        raise InputError(f"a catalogue comes from a table or a SkyCoord, not from {type(stars).__name__}")
    found: dict[str, Any] = {}
    for name in _names(stars):
        own = _own_name(name)
        if _is_coordinates(stars[name]):
            found = _columns_of(stars[name]) | found
        elif own in _DIMENSIONS:
            found[own] = _Column(stars, name)
    return found


def _chosen(stars: Any, name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if value not in _names(stars):
        raise InputError(f"{name}: the catalogue has no column {value!r}")
    return _Column(stars, value)


def _as_arrays(given: dict[str, Any]) -> dict[str, Floats]:
    arrays = {}
    for name, value in given.items():
        in_table = isinstance(value, _Column)
        # Catalogues mean km/s and the package kpc/Gyr, and the 2% between them would go unseen.
        if in_table and _DIMENSIONS[name] is units.speed and not units.has_unit(value.values):
            raise InputError(f"the column {value.name!r} needs a unit, such as km/s")
        if in_table:
            _check_numbers(value)
        arrays[name] = _DIMENSIONS[name].array(value.values if in_table else value, name)
    shapes = {name: array.shape for name, array in arrays.items() if array.ndim}
    if len(set(shapes.values())) > 1:
        raise InputError(f"a catalogue's columns must have one length, but their shapes are {shapes}")
    shape = next(iter(shapes.values()), ())
    return {name: np.broadcast_to(array, shape).flatten() for name, array in arrays.items()}


def _check_numbers(column: _Column) -> None:
    """A reader keeps a whole column as text for one cell that is no number, so this finds that cell."""
    cells = np.asarray(column.values)
    for index, cell in enumerate(cells.tolist() if cells.dtype.kind in "US" and cells.ndim == 1 else ()):
        try:
            float(cell)
        except ValueError:
            raise InputError(
                f"the column {column.name!r} holds {cell!r:.40} at index {index}, which is no number"
            ) from None


def _check(name: str, values: Floats) -> None:
    faulty, wanted = np.isinf(values), "finite, or NaN where it is missing"
    if name == "dec":
        faulty, wanted = abs(values) > 90, "from -90 to 90"
    elif name == "weight":
        faulty, wanted = faulty | ~(values >= 0), "finite and not negative"
    elif name == "distance" or name.endswith("_error"):
        faulty, wanted = faulty | (values < 0), "finite and not negative, or NaN where it is missing"
    if faulty.any():
        star = int(faulty.argmax())
        raise InputError(f"{name} must be {wanted}, but is {values[star]:g} at index {star}")
