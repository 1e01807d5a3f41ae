"""Arrays, FITS files and sunpy Maps as images with a header."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..io import Header, first_number, read_image
from ..samples import as_image
from .grids import Array, Mask

GAUSS_IN = {"tesla": 1e4, "kgauss": 1e3} | dict.fromkeys(["g", "gauss", "mx/cm^2", "mx/cm2"], 1.0)
FIELD_UNITS = {"t", "mt", "kg", *GAUSS_IN}
BLACK = 1e-3  # of the brightest part. No umbra is this dark, but zeros that fill a gap are
RADIAL_NAME = re.compile(r"(^|[._-])br[._-]", re.IGNORECASE)  # no keyword tells, in a SHARP

# Codes of SHARP and SMARP bitmaps.
SHARP_CODES = (0, 1, 2, 33, 34)
ON_PATCH = 32
IN_SPOT = 16
FRAGMENTS, PENUMBRA, UMBRA = 1, 2, 3  # the codes of fastid's own masks


@dataclass(frozen=True, eq=False)
class Image:
    role: str  # what messages call it
    values: Array  # NaN where missing
    header: Header
    name: str = ""  # of its file

    @property
    def unit(self) -> str:
        return str(self.header.get("BUNIT", "")).replace(" ", "").lower()


def load_image(data: Any, role: str) -> Image:
    name = ""
    if isinstance(data, str | os.PathLike):
        name = Path(data).name
        data, header = read_image(Path(data))
    elif hasattr(data, "is_image"):  # a FITS HDU
        data, header = data.data, dict(data.header)
    else:
        header = {key.upper(): value for key, value in (getattr(data, "meta", None) or {}).items()}
        if getattr(data, "unit", None) is not None:
            header.setdefault("BUNIT", str(data.unit))
    values = as_image(data, role)
    if not name and (blank := first_number(header, "BLANK")) is not None:
        # sunpy scales the stored value for a missing pixel like any other.
        scale = first_number(header, "BSCALE", default=1)
        fill = blank * scale + first_number(header, "BZERO", default=0)
        values = np.where(np.abs(values - fill) < abs(scale) / 2, np.nan, values)
    size = {"NAXIS1": values.shape[1], "NAXIS2": values.shape[0]}
    return Image(role, values, header | size, name)


def _some_values(image: Image) -> Array:
    values = image.values.ravel()[:: image.values.size // 20_000 | 1]
    values = values[np.isfinite(values)]
    values = values if values.size else image.values[np.isfinite(image.values)]
    if values.size == 0:
        raise ValueError(f"every pixel of {image.role} is missing")
    return values


def _as_float32(values: Array, factor: float) -> Array:
    with np.errstate(over="ignore"):
        scaled = np.multiply(values, np.float64(factor), out=np.empty(values.shape, np.float32))
    scaled[np.isinf(scaled)] = np.nan
    return scaled


def as_brightness(image: Image) -> Array:
    """In float32, at a scale that suits it."""
    values = _some_values(image)
    if image.unit in FIELD_UNITS or np.percentile(values, 35) < -0.2 * np.percentile(values, 65):
        raise ValueError(
            f"{image.role} has the unit or the negative values of a magnetic field; "
            "give the continuum first and the magnetogram second"
        )
    brightness = _as_float32(image.values, 2.0 ** -int(np.frexp(np.percentile(values, 99))[1]))
    brightness[brightness < BLACK] = np.nan
    return brightness


def _gauss_in(image: Image) -> float:
    if image.unit in GAUSS_IN or not image.unit:
        return GAUSS_IN.get(image.unit, 1)
    from astropy import units

    unit = units.Unit(image.header["BUNIT"], parse_strict="silent")
    if unit.is_equivalent(units.G):
        return float(unit.to(units.G))
    if unit.is_equivalent(units.m / units.s):
        raise ValueError(f"{image.role} is in {unit}, so it is a map of velocity, not of the field")
    return 1


def as_gauss(image: Image) -> Array:
    values = _some_values(image)
    low, middle, high = np.percentile(values, [25, 50, 75])
    if image.unit not in FIELD_UNITS and values.min() >= 0 and middle > 3 * (high - low):
        raise ValueError(
            f"{image.role} is bright and positive everywhere, like a continuum image; "
            "give a map of the signed field"
        )
    return _as_float32(image.values, _gauss_in(image))


def is_radial(image: Image) -> bool:
    return bool(RADIAL_NAME.search(image.name))


def as_mask(image: Image, *, of_spots: bool) -> Mask:
    """What is not zero, or the fitting part of a SHARP, SMARP or fastid bitmap."""
    codes = np.nan_to_num(image.values)
    if image.header.get("CREATOR") == "fastid" and image.header.get("EXTNAME") == "MASK":
        return np.asarray(codes >= (PENUMBRA if of_spots else FRAGMENTS))
    if len(np.unique(codes.ravel()[:: codes.size // 20_000 | 1])) > 1000:
        raise ValueError(f"{image.role} has the many values of an image; give zeros and ones")
    is_smarp = "TARPNUM" in image.header and codes.max() > 2
    if not is_smarp and not (codes.max() > ON_PATCH and np.isin(codes, SHARP_CODES).all()):
        return np.asarray(codes != 0)
    if of_spots and not is_smarp:
        raise ValueError(
            f"{image.role} is a SHARP bitmap, which outlines the region and not its spots; "
            "give it as the region mask"
        )
    return np.asarray(codes.astype(np.int32) & (IN_SPOT if of_spots else ON_PATCH) != 0)
