"""GADGET-style HDF5 snapshots, which pynbody and yt open. docs/file-formats.md has the layout."""

import dataclasses
import io
import os
from typing import Any

import h5py
import numpy as np

from starstream import _core
from starstream._common import AnyPath, protecting
from starstream.bodies import Bodies
from starstream.errors import InputError
from starstream.frames import Frame
from starstream.units import KM_PER_S_PER_KPC_PER_GYR

FORMAT_VERSION = 2

# GADGET's usual units, in cgs, so that a reader which assumes them is right.
_KPC = 3.0856775814913673e21
_KM_PER_S = 1e5
_MASS = 1e10 * 1.988409870698051e33

# For each of the bodies' arrays: its dataset, the factor to the file's unit, that unit, and the
# powers of length, mass and velocity in it.
_DATASETS = {
    "position": ("Coordinates", 1.0, _KPC, (1, 0, 0)),
    "velocity": ("Velocities", KM_PER_S_PER_KPC_PER_GYR, _KM_PER_S, (0, 0, 1)),
    "mass": ("Masses", _core.SOLAR_MASSES_PER_UNIT / 1e10, _MASS, (0, 1, 0)),
    "potential": ("Potential", KM_PER_S_PER_KPC_PER_GYR**2, _KM_PER_S**2, (0, 0, 2)),
}
_DARK_TYPE, _STAR_TYPE = 1, 4


def write_snapshot(path: AnyPath, bodies: Bodies) -> None:
    """Writes dark bodies as PartType1 and stars as PartType4, in kpc, km/s and 10^10 solar masses.

    Raises FileConflictError if `path` is a file that the bodies came from.
    """
    protecting(bodies._sources).add_output(path, "write_snapshot")
    members = {_DARK_TYPE: np.flatnonzero(bodies.dark), _STAR_TYPE: np.flatnonzero(~bodies.dark)}
    image = io.BytesIO()
    with h5py.File(image, "w") as file:
        counts = np.array([len(members.get(kind, ())) for kind in range(6)], np.uint32)
        file.create_group("Header").attrs.update(_header(bodies, counts))
        units = {"UnitLength_in_cm": _KPC, "UnitMass_in_g": _MASS, "UnitVelocity_in_cm_per_s": _KM_PER_S}
        file.create_group("Units").attrs.update(units, UnitTime_in_s=_KPC / _KM_PER_S)
        own = file.create_group("Starstream").attrs
        known = {"time_in_Gyr": bodies.time, **(dataclasses.asdict(bodies.frame) if bodies.frame else {})}
        own.update({key: value for key, value in known.items() if value is not None})
        own["format_version"] = FORMAT_VERSION
        for kind, rows in members.items():
            if len(rows):
                _write_particles(file.create_group(f"PartType{kind}"), bodies, rows)
    _core.write_file(path, image.getvalue())


def _header(bodies: Bodies, counts: Any) -> dict[str, Any]:
    flags = ("Sfr", "Cooling", "Feedback", "StellarAge", "Metals")
    return {
        "NumPart_ThisFile": counts,
        "NumPart_Total": counts,
        "NumPart_Total_HighWord": np.zeros(6, np.uint32),
        "MassTable": np.zeros(6),
        "NumFilesPerSnapshot": 1,
        "Time": (bodies.time or 0.0) / KM_PER_S_PER_KPC_PER_GYR,
        "Time_GYR": bodies.time or 0.0,
        # An isolated system: no box and no expansion.
        "BoxSize": 0.0,
        "Redshift": 0.0,
        "Omega0": 0.0,
        "OmegaLambda": 0.0,
        "HubbleParam": 1.0,
        "Flag_DoublePrecision": 1,
        **{f"Flag_{flag}": 0 for flag in flags},
    }


def _write_particles(group: Any, bodies: Bodies, rows: Any) -> None:
    for field, (name, factor, unit, powers) in _DATASETS.items():
        if getattr(bodies, field) is None:
            continue
        dataset = group.create_dataset(name, data=getattr(bodies, field)[rows] * factor)
        dataset.attrs.update(zip(("length_scaling", "mass_scaling", "velocity_scaling"), powers, strict=True))
        dataset.attrs.update(to_cgs=unit, a_scaling=0, h_scaling=0)
    group["ParticleIDs"] = (rows + 1).astype(np.uint32)  # GADGET's must be unique, and a script's need not be
    group["BodyIDs"] = bodies.id[rows]
    group["BodyTypes"] = bodies.type[rows]


def is_snapshot(path: AnyPath) -> bool:
    """Whether the file is HDF5."""
    return os.path.isfile(path) and os.access(path, os.R_OK) and bool(h5py.is_hdf5(path))


def _frame(own: dict[str, Any]) -> Frame | None:
    if "sun_distance" not in own:
        return None
    return Frame(
        own["sun_distance"],
        own["sun_velocity"],
        own.get("stream_angles"),
        own.get("left_handed", True),  # version 1 knew no other
        own.get("sun_height", 0.0),
        own.get("galactic_centre"),
    )


def read_snapshot(path: AnyPath) -> Bodies:
    """The bodies of a file of `write_snapshot`, in their first order."""
    name = os.fspath(path)
    try:
        with h5py.File(path, "r") as file:
            own = dict(file["Starstream"].attrs)
            if own["format_version"] > FORMAT_VERSION:
                raise InputError(f"{name} was written by a later release of Starstream")
            kinds = [kind for kind in (_DARK_TYPE, _STAR_TYPE) if f"PartType{kind}" in file]
            if not kinds:
                raise InputError(f"{name} holds no body")

            def joined(dataset: str) -> Any:
                return np.concatenate([file[f"PartType{kind}/{dataset}"][()] for kind in kinds])

            arrays = {
                field: joined(dataset) / factor
                for field, (dataset, factor, *_) in _DATASETS.items()
                if field != "potential" or dataset in file[f"PartType{kinds[0]}"]
            }
            bodies = Bodies(
                **arrays,
                id=joined("BodyIDs"),
                dark=np.repeat(kinds, file["Header"].attrs["NumPart_ThisFile"][kinds]) == _DARK_TYPE,
                time=float(own["time_in_Gyr"]) if "time_in_Gyr" in own else None,
                frame=_frame(own),
                type=joined("BodyTypes") if own["format_version"] > 1 else None,
            )
            return bodies[np.argsort(joined("ParticleIDs"))]
    except (KeyError, OSError) as error:
        raise InputError(f"{name} is not a whole snapshot of Starstream's: {error}") from None
