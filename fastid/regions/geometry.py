"""Where an image's pixels are on the Sun."""

from dataclasses import dataclass, replace
from math import cos, degrees, radians, sin, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..io import Header, first_number

Array = NDArray[Any]

SOLAR_RADIUS_MM = 696.0
SOLAR_RADIUS_ARCSEC = 959.63  # from 1 au
MAP_PROJECTIONS = ("CEA", "CAR")
ARCSEC_IN = {"arcs": 1.0, "arcm": 60.0, "deg": 3600.0, "rad": 3600 * degrees(1), "mas": 1e-3}


@dataclass(frozen=True, eq=False)
class Geometry:
    """A plane whose axes point west and north, in arcsec.

    On the sky, its origin is disc centre. On a heliographic map it is the reference point,
    and a distance is the angle that it would span at disc centre from 1 au.
    """

    matrix: Array  # takes a step in pixels (x, y) to one on the plane
    projection: str | None = None  # "sky" or one of MAP_PROJECTIONS; None if only a scale is known
    origin: tuple[float, float] = (0, 0)  # a pixel, from 0
    radius: float = SOLAR_RADIUS_ARCSEC
    observer_latitude: float = 0
    reference: tuple[float, float] = (0, 0)  # a map's: degrees from the meridian, and latitude

    @property
    def pixel_scale(self) -> float:
        (a, b), (c, d) = self.matrix.tolist()
        return sqrt(abs(a * d - b * c))

    @property
    def roll(self) -> float:
        """Degrees by which the image must be turned anticlockwise to put north up."""
        return degrees(np.arctan2(-self.matrix[0, 1], self.matrix[1, 1]))

    def pixels_in(self, megametres: float) -> float:
        return megametres / SOLAR_RADIUS_MM * self.radius / self.pixel_scale

    def resampled(self, step: Array, start: Array) -> "Geometry":
        """For a new grid whose pixel p lies at the old pixel `step @ p + start`."""
        origin = np.linalg.solve(step, self.origin - start)
        return replace(self, matrix=self.matrix @ step, origin=tuple(origin.tolist()))

    def shows_full_disc(self, shape: tuple[int, ...]) -> bool:
        reach = 0.9 * self.radius / self.pixel_scale
        sides = zip(self.origin, shape[::-1], strict=True)
        return self.projection == "sky" and all(reach <= at <= size - reach for at, size in sides)

    def _on_plane(self, x: Array, y: Array) -> tuple[Array, Array]:
        """In solar radii. An image that is not rolled keeps x and y apart, which is faster."""
        (a, b), (c, d) = (self.matrix / self.radius).tolist()
        x, y = x - self.origin[0], y - self.origin[1]
        return (a * x, d * y) if b == c == 0 else (a * x + b * y, c * x + d * y)

    def radii(self, x: Array, y: Array) -> Array:
        """On the sky, the distance from disc centre in solar radii."""
        return np.asarray(np.hypot(*self._on_plane(x, y)))

    def _direction(self, x: Array, y: Array) -> tuple[Array, Array, Array]:
        """From the Sun's centre: to the west, the north, and the meridian at the equator."""
        west, north = self._on_plane(x, y)
        if self.projection == "sky":
            sine = np.clip(np.hypot(west, north), 1e-12, 1)
            angle = np.arcsin(sine) - sine * radians(self.radius / 3600)
            west, north = (value * np.sin(angle) / sine for value in (west, north))
            front, longitude, latitude = np.cos(angle), 0.0, self.observer_latitude
        else:
            north = np.clip(north, -1, 1) if self.projection == "CEA" else np.sin(north)
            west, front = (f(west) * np.sqrt(1 - north**2) for f in (np.sin, np.cos))
            longitude, latitude = self.reference
        north, front = _rotate(north, front, latitude)
        west, front = _rotate(west, front, longitude)
        return west, north, front

    def heliographic(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Degrees west of the central meridian, and of latitude."""
        west, north, front = self._direction(x, y)
        return np.degrees(np.arctan2(west, front)), np.degrees(np.arcsin(np.clip(north, -1, 1)))

    def mu(self, shape: tuple[int, ...]) -> Array | None:
        """The cosine of each pixel's angle from disc centre, or 0 off the disc."""
        if self.projection is None:
            return None
        y, x = (np.arange(size, dtype=np.float32) for size in shape)
        if self.projection == "sky":
            west, north = self._on_plane(x, y[:, None])
            squared = (1 - west**2) - north**2
            return np.asarray(np.sqrt(np.maximum(squared, 0, out=squared), out=squared))
        _, north, front = self._direction(x, y[:, None])
        return np.asarray(np.maximum(_rotate(north, front, -self.observer_latitude)[1], 0))


def _rotate(side: Array, front: Array, angle: float) -> tuple[Array, Array]:
    c, s = cos(radians(angle)), sin(radians(angle))
    return c * side + s * front, c * front - s * side


def _read_matrix(header: Header) -> Array | None:
    """In the header's own unit."""

    def entries(name: str, diagonal: float) -> Array | None:
        keys = [f"{name}{i}_{j}" for i in "12" for j in "12"]
        defaults = zip(keys, (diagonal, 0, 0, diagonal), strict=True)
        values = [first_number(header, key, default=default) for key, default in defaults]
        return np.reshape(values, (2, 2)) if any(key in header for key in keys) else None

    turn, whole = entries("PC", 1), entries("CD", 0)
    across = first_number(header, "CDELT1", "CDELT2", "XSCALE", "IM_SCALE")
    if across is None or (turn is None and whole is not None):
        return whole
    kind = str(header.get("CTYPE1", "")).lower()
    if across == 1 and not header.get("CUNIT1") and not kind.startswith(("hpln", "solar")):
        return None  # a lone 1 is FITS's default, not a scale
    steps = np.diag([across, first_number(header, "CDELT2", "YSCALE", default=across)])
    if turn is not None:
        return np.asarray(steps @ turn)
    roll = first_number(header, "CROTA2", "CROTA")
    angle = radians(-first_number(header, "SOLAR_P", default=0) if roll is None else roll)
    return np.asarray(np.round([[cos(angle), -sin(angle)], [sin(angle), cos(angle)]], 15) @ steps)


def _read_unit(header: Header, is_map: bool, matrix: Array) -> float | None:
    """In arcsec. Without a unit the standard says degrees, but solar headers mean arcsec."""
    usual = "deg" if is_map or np.abs(matrix).max() < 0.01 else "arcsec"
    unit = str(header.get("CUNIT1") or usual).strip().lower()
    return next((value for name, value in ARCSEC_IN.items() if unit.startswith(name)), None)


def _read_radius(header: Header, pixel_scale: float) -> float:
    distance = first_number(header, "DSUN_OBS") or np.inf
    candidates = (
        first_number(header, "RSUN_OBS", "OBS_R0", default=0),
        3600 * degrees(1e6 * SOLAR_RADIUS_MM / distance),
    )
    radius = float(next((radius for radius in candidates if radius > 0), SOLAR_RADIUS_ARCSEC))
    # MDI's measured radius is in pixels, and goes stale when an image is resampled.
    measured = float(first_number(header, "R_SUN", default=0) * pixel_scale)
    return measured if abs(measured / radius - 1) < 0.04 else radius


def _read_reference(header: Header, axis: int) -> tuple[float, float] | None:
    """A pixel, from 0, and its coordinate."""
    name = "XY"[axis - 1]
    pixel, value = first_number(header, f"CRPIX{axis}"), first_number(header, f"CRVAL{axis}")
    middle, size = first_number(header, f"{name}CEN"), first_number(header, f"NAXIS{axis}")
    centre = first_number(header, f"{name}0")
    if centre is not None and (pixel is None or value is None):
        return centre if pixel is None else pixel - 1, 0
    if middle is not None and size and (pixel is None or value is None):
        return (size - 1) / 2, middle
    return None if pixel is None else (pixel - 1, value or 0)


def read_geometry(header: Header) -> Geometry | None:
    """From standard WCS keywords or older solar ones. None if there is no pixel scale."""
    kind, matrix = str(header.get("CTYPE1", "")).upper(), _read_matrix(header)
    is_map = kind.startswith(("CRLN", "HGLN"))
    if (
        matrix is None
        or not np.linalg.det(matrix)
        or not (unit := _read_unit(header, is_map, matrix))
    ):
        return None
    scaled = Geometry(matrix * unit * (radians(SOLAR_RADIUS_ARCSEC / 3600) if is_map else 1))
    across, up = _read_reference(header, 1), _read_reference(header, 2)
    if across is None or up is None:
        return scaled
    origin, value = np.transpose([across, up])
    angles = value * unit / 3600
    angles -= 360 * np.rint(angles / 360)
    latitude = first_number(header, "CRLT_OBS", "HGLT_OBS", "OBS_B0", "SOLAR_B0", "B0", default=0)
    if not is_map:
        origin = origin - np.linalg.solve(scaled.matrix, 3600 * angles)
        radius = _read_radius(header, scaled.pixel_scale)
        return Geometry(scaled.matrix, "sky", tuple(origin.tolist()), radius, latitude)
    meridian = first_number(header, "CRLN_OBS") if kind.startswith("CRLN") else 0
    if meridian is None or kind[-3:] not in MAP_PROJECTIONS:
        return scaled
    reference = float(angles[0] - meridian), float(angles[1])
    return Geometry(
        scaled.matrix, kind[-3:], tuple(origin.tolist()), SOLAR_RADIUS_ARCSEC, latitude, reference
    )
