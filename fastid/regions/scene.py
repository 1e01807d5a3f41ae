"""Co-aligned images on one grid: loaded, checked, cut out and rebinned."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import cos, radians
from typing import Any

import numpy as np

from ..io import Header, first_number
from ..options import real_number, whole_number
from ..samples import warn
from .alignment import check_alignment
from .geometry import Geometry
from .grids import Array, Turn, rebin
from .images import as_brightness, as_gauss, as_mask, is_radial, load_image
from .locating import SAME_SCALE, locate
from .settings import Settings, in_arcsec
from .smart import THRESHOLDS

HMI_PIXEL_SCALE = 0.504
PLACING_KEYS = re.compile(
    r"(CTYPE|CUNIT|CRPIX|CRVAL|CDELT|CROTA)[12]|(PC|CD|PV)[12]_\d|WCSNAME|L(ON|AT)POLE|"
    r"(CRL[NT]|HGL[NT]|DSUN|RSUN|T)_OBS|RSUN_REF|DATE[-_]OBS|TIME-OBS|T_REC|CAR_ROT|"
    r"[XY]0|R_SUN|SOLAR_(P|B0)|OBS_([BL]0|DIST)|TELESCOP|INSTRUME"
)


@dataclass(frozen=True, eq=False)
class Scene:
    layers: Mapping[str, Array]  # any of continuum, magnetogram, quiet, sunspot_mask, region_mask
    geometry: Geometry
    header: Header  # the keywords that place the grid
    scale_assumed: bool
    radial: bool  # the magnetogram holds the radial field, not that along the line of sight
    instrument: str  # whose thresholds suit it
    full_disc: bool
    given_masks: tuple[str, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        return next(iter(self.layers.values())).shape

    @cached_property
    def turn(self) -> Turn:
        return Turn.to_north_up(self.geometry.matrix)

    @cached_property
    def upright_mu(self) -> Array | None:
        mu = self.geometry.mu(self.shape)
        return None if mu is None else self.turn.apply(mu)

    def upright(self, layer: str, settings: Settings) -> Array:
        """An image with north as near up as turns can put it, and NaN toward the limb."""
        image, mu = self.turn.apply(self.layers[layer]), self.upright_mu
        least = cos(radians(settings.limb_angle))
        return image if mu is None or mu.min() >= least else np.where(mu < least, np.nan, image)

    def complete(self, settings: Settings) -> Settings:
        """Fills in the thresholds that depend on the instrument."""
        seed, fragment = THRESHOLDS[self.instrument]
        return replace(
            settings,
            seed_field=settings.seed_field or seed,
            fragment_field=settings.fragment_field or fragment,
        )


def _regridded(scene: Scene, layers: dict[str, Array], factor: float, start: Array) -> Scene:
    """The new grid's pixel p lies at the old pixel `factor * p + start`."""
    header = dict(scene.header)
    for key in header:
        if (value := first_number(header, key)) is None:
            continue
        if key.startswith("CD"):
            header[key] = value * factor
        elif key == "R_SUN":
            header[key] = value / factor
        elif key in ("X0", "Y0", "CRPIX1", "CRPIX2"):
            first = int(key.startswith("CRPIX"))
            header[key] = (
                float(value - first - start[int(key in ("Y0", "CRPIX2"))]) / factor + first
            )
    geometry = scene.geometry.resampled(factor * np.eye(2), start)
    return replace(scene, layers=layers, geometry=geometry, header=header)


def check_cutout(scene: Scene, cutout: Sequence[int]) -> Array:
    if np.shape(cutout) != (4,):
        raise ValueError(f"cutout must be (x_min, x_max, y_min, y_max), not {cutout!r}")
    left, right, bottom, top = (whole_number("each edge of cutout", edge, 0) for edge in cutout)
    if not (left < right <= scene.shape[1] and bottom < top <= scene.shape[0]):
        raise ValueError(
            f"the cut-out x = {left}:{right}, y = {bottom}:{top} is empty or outside images of "
            f"{scene.shape[1]} by {scene.shape[0]} pixels"
        )
    return np.array([left, right, bottom, top])


def cut_out(scene: Scene, box: Array) -> Scene:
    left, right, bottom, top = box
    layers = {name: layer[bottom:top, left:right].copy() for name, layer in scene.layers.items()}
    return replace(_regridded(scene, layers, 1, box[::2]), full_disc=False)


def rebinning_factor(pixel_scale: float, wanted: float) -> float:
    """A whole number if one is near, so that all new pixels are alike."""
    factor = wanted / pixel_scale
    return round(factor) if abs(round(factor) / factor - 1) < SAME_SCALE else factor


def rebinned(scene: Scene, pixel_scale: float | None) -> Scene:
    factor = rebinning_factor(scene.geometry.pixel_scale, pixel_scale) if pixel_scale else 1
    if not 1 <= factor <= min(scene.shape):
        raise ValueError(
            f"cannot rebin {scene.shape[1]} by {scene.shape[0]} pixels of "
            f"{scene.geometry.pixel_scale:.3g} arcsec to {pixel_scale:g} arcsec: the new pixels "
            "must be larger than the old, and smaller than the image"
        )
    if factor == 1:
        return scene
    layers = {name: rebin(layer, factor) for name, layer in scene.layers.items()}
    return _regridded(scene, layers, factor, np.full(2, (factor - 1) / 2))


def _placing_keys(header: Header, geometry: Geometry) -> Header:
    kept = {key: value for key, value in header.items() if PLACING_KEYS.fullmatch(key)}
    if geometry.projection == "sky" and "CDELT1" in kept and not {"CRVAL1", "X0"} & set(kept):
        # XCEN and YCEN would not survive a cut-out.
        x, y = geometry.origin
        kept |= {"CRPIX1": x + 1, "CRPIX2": y + 1, "CRVAL1": 0.0, "CRVAL2": 0.0}
    return kept


def _name_instrument(header: Header, pixel_scale: float) -> str:
    words = " ".join(str(header.get(key, "")) for key in ("INSTRUME", "TELESCOP", "CAMERA"))
    named = [name for name in THRESHOLDS if name in words.upper()]
    return named[0] if named else "MDI" if pixel_scale > 1 else "HMI"


def load_scene(
    given: Mapping[str, Any],
    pixel_scale: float | None = None,
    radial: bool | None = None,
    aligned: bool = False,
) -> Scene:
    """`given` has the user's data under the names of the layers, or None for those left out."""
    if pixel_scale is not None:
        pixel_scale = real_number("pixel_scale", in_arcsec(pixel_scale), above=1e-3, most=1e3)
    images = {
        name: load_image(data, "the " + name.replace("_", " "))
        for name, data in given.items()
        if data is not None or not name.endswith("mask")
    }
    first, *others = images.values()
    for other in others:
        check_alignment(first, other, not aligned)
    layers = {
        name: as_mask(image, of_spots=name == "sunspot_mask")
        if name.endswith("mask")
        else (as_brightness if name == "continuum" else as_gauss)(image)
        for name, image in images.items()
    }
    headers = [image.header for image in images.values()]
    geometry, header = locate(
        headers, next(iter(layers.values())), "continuum" in layers, pixel_scale
    )
    assumed = geometry is None
    if geometry is None:
        geometry = Geometry(HMI_PIXEL_SCALE * np.eye(2))
        warn(
            f"no header gives the pixel scale, so HMI's {HMI_PIXEL_SCALE} arcsec is assumed; "
            "give the true one with --pixel-scale (pixel_scale=)"
        )
    field = images.get("magnetogram", first)
    return Scene(
        layers=layers,
        geometry=geometry,
        header=_placing_keys(header, geometry),
        scale_assumed=assumed,
        radial=is_radial(field) if radial is None else bool(radial),
        instrument=_name_instrument({**header, **field.header}, geometry.pixel_scale),
        full_disc=geometry.shows_full_disc(first.values.shape),
        given_masks=tuple(name for name in layers if name.endswith("mask")),
    )
