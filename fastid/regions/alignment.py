"""Checks that images show the same pixels of the Sun."""

import re
from contextlib import suppress
from datetime import datetime

import numpy as np

from ..io import Header
from .geometry import Geometry, read_geometry
from .images import Image

MOST_SHIFT = 1.0  # pixels
ROTATION = 9.5 / 3600  # arcsec a second, at disc centre
TIME = re.compile(r"(\d{4})\D(\d\d)\D(\d\d)\D(\d\d):(\d\d):(\d\d)")
TIME_KEYS = ("T_OBS", "DATE-OBS", "DATE_OBS")  # T_REC can be half an hour from these


def _times(header: Header) -> dict[str, datetime]:
    times = {}
    for key in TIME_KEYS:
        found = TIME.search(f"{header.get(key)} {header.get('TIME-OBS')}")
        if found:
            with suppress(ValueError):
                times[key] = datetime.fromisoformat("{}-{}-{} {}:{}:{}".format(*found.groups()))
    return times


def _time_difference(one: Image, other: Image, pixel_scale: float) -> str | None:
    a, b = _times(one.header), _times(other.header)
    if not (a and b):
        return None
    shared = next((key for key in a if key in b), "")
    first, second = (times.get(shared, next(iter(times.values()))) for times in (a, b))
    seconds = abs((first - second).total_seconds())
    if (shift := seconds * ROTATION / pixel_scale) <= MOST_SHIFT:
        return None
    return (
        f"they were taken {seconds / 60:,.0f} minutes apart ({first} and {second}), "
        f"in which the Sun turns by {shift:,.1f} pixels"
    )


def _grid_differences(a: Geometry, b: Geometry, shape: tuple[int, ...]) -> list[str]:
    reach, found = max(shape) / 2, []
    if a.projection and b.projection and a.projection != b.projection:
        return [f"their projections are {a.projection} and {b.projection}"]
    if abs(a.pixel_scale / b.pixel_scale - 1) * reach > MOST_SHIFT:
        found.append(f"their pixels span {a.pixel_scale:.4g} and {b.pixel_scale:.4g} arcsec")
    if np.linalg.det(a.matrix) * np.linalg.det(b.matrix) < 0:
        found.append("one is a mirror image of the other")
    elif np.radians(turn := abs((a.roll - b.roll + 180) % 360 - 180)) * reach > MOST_SHIFT:
        found.append(f"one is rotated by {turn:.3g} degrees from the other")
    if found or not (a.projection and b.projection):
        return found
    centre = np.array(shape[::-1]) / 2
    step = a.matrix @ (centre - a.origin) - b.matrix @ (centre - b.origin)
    step += np.radians((np.subtract(a.reference, b.reference) + 180) % 360 - 180) * a.radius
    x, y = np.linalg.solve(a.matrix, step)
    if np.hypot(x, y) > MOST_SHIFT:
        found.append(f"one is shifted by {abs(x):.1f} pixels in x and {abs(y):.1f} in y")
    return found


def check_alignment(one: Image, other: Image, trust_headers: bool) -> None:
    """Without headers to go by, only the shapes can be compared."""
    a, b = (read_geometry(image.header) if trust_headers else None for image in (one, other))
    shape, found = one.values.shape, []
    if shape != other.values.shape:
        found.append(f"their shapes are {shape} and {other.values.shape}")
    if a and b:
        found += _grid_differences(a, b, shape)
    if (known := a or b) and (late := _time_difference(one, other, known.pixel_scale)):
        found.append(late)
    if found:
        way_out = (
            "resample one onto the other"
            if shape != other.values.shape
            else "if only the headers are wrong, say so with --aligned (aligned=True)"
        )
        raise ValueError(
            f"{one.role} and {other.role} are not aligned: {'; '.join(found)}; {way_out}"
        )
