"""Reading astropy's frames and coordinates. Importing this module imports astropy."""

from typing import Any

import astropy.coordinates as coord
import astropy.units as u
import numpy as np

from starstream import units
from starstream._common import Floats
from starstream.errors import InputError

# gala gives some frames' matrices to eight digits.
_ROTATION_TOLERANCE = 3e-7


def as_frame(value: Any, name: str) -> Any:
    """The frame of a SkyCoord, of a frame's class or of a frame's name, or a frame as it is."""
    if isinstance(value, str):
        value = coord.frame_transform_graph.lookup_name(value) or value
    if isinstance(value, type) and issubclass(value, coord.BaseCoordinateFrame):
        value = value()
    if isinstance(value, coord.SkyCoord):
        value = value.frame
    if not isinstance(value, coord.BaseCoordinateFrame):
        raise InputError(f"{name} must be one of astropy's frames or coordinates, not {value!r:.60}")
    return value


def axes_of(frame: Any) -> Floats | None:
    """The rows are the frame's x, y and z in the ICRS. None unless it is the ICRS turned or mirrored."""
    probes = np.vstack([np.eye(3), [-0.48, 0.6, -0.64]])
    at_rest = coord.CartesianDifferential(np.zeros(probes.T.shape) * (u.km / u.s))
    places = coord.CartesianRepresentation(probes.T * u.kpc, differentials=at_rest)
    try:
        seen = frame.replicate_without_data().realize_frame(places).transform_to(coord.ICRS())
    except coord.ConvertError:
        return None
    images: Floats = units.length.array(seen.cartesian.xyz).T
    axes = images[:3]
    faults = [axes @ axes.T - np.eye(3), probes @ axes - images, units.speed.array(seen.velocity.d_xyz)]
    return axes if all(abs(fault).max() < _ROTATION_TOLERANCE for fault in faults) else None


def direction(vector: Floats) -> tuple[float, float]:
    """Its longitude and latitude in degrees, without the last digits, which differ from host to host."""
    place = coord.UnitSphericalRepresentation.from_cartesian(coord.CartesianRepresentation(vector))
    return round(units.angle(place.lon), 11), round(units.angle(place.lat), 11)


def _is_icrs(frame: Any) -> bool:
    return type(frame) is coord.ICRS  # an offset frame is a subclass


def observables(coordinates: Any, name: str) -> dict[str, Any]:
    """The quantities that the coordinates hold of ra, dec, distance, pmra, pmdec and radial_velocity.

    A NaN in one stays in that one, where astropy's own transformation would spread it to the others.
    """
    frame = as_frame(coordinates, name)
    if not frame.has_data:
        raise InputError(f"{name} is a frame without coordinates")
    if not _is_icrs(frame) and axes_of(frame) is None:
        frame = frame.transform_to(coord.ICRS())
    place, motion = frame.data, frame.data.differentials.get("s")
    spherical = isinstance(place, coord.SphericalRepresentation | coord.UnitSphericalRepresentation)
    if not spherical or isinstance(motion, coord.CartesianDifferential):
        place = frame.represent_as(coord.SphericalRepresentation, coord.SphericalCosLatDifferential)
        motion = place.differentials.get("s")

    found = {}
    if hasattr(place, "distance") and place.distance.unit != u.one:
        found["distance"] = place.distance
    if hasattr(motion, "d_distance"):
        found["radial_velocity"] = motion.d_distance
    on_sky = coord.UnitSphericalRepresentation(place.lon, place.lat)
    if hasattr(motion, "d_lat"):
        eastward = motion.d_lon * np.cos(place.lat) if hasattr(motion, "d_lon") else motion.d_lon_coslat
        on_sky = on_sky.with_differentials(coord.UnitSphericalCosLatDifferential(eastward, motion.d_lat))
    if not _is_icrs(frame):
        turned = frame.realize_frame(on_sky).transform_to(coord.ICRS())
        rate = coord.UnitSphericalCosLatDifferential if on_sky.differentials else None
        on_sky = turned.represent_as(coord.UnitSphericalRepresentation, rate)
    found.update(ra=on_sky.lon, dec=on_sky.lat)
    if on_sky.differentials:
        found.update(pmra=on_sky.differentials["s"].d_lon_coslat, pmdec=on_sky.differentials["s"].d_lat)
    return found
