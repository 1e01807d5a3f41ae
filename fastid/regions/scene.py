"""Co-aligned images on one grid: loaded, checked, cut out and rebinned."""

import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import cos, radians
from typing import Any

import numpy as np

from ..options import real_number, whole_number
from ..samples import FastidWarning
from .alignment import check_alignment
from .geometry import Geometry, Header, find_disc, first_number, read_geometry
from .grids import Array, Turn, rebin
from .images import as_brightness, as_gauss, as_mask, is_radial, load_image
from .settings import Settings
from .smart import THRESHOLDS

HMI_PIXEL_SCALE = 0.504
# A whole factor keeps the noise of neighbouring pixels independent, so one this near is used.
WHOLE_ENOUGH = 0.03
PLACING_KEYS = re.compile(
    r"(CTYPE|CUNIT|CRPIX|CRVAL|CDELT|CROTA)[12]|(PC|CD|PV)[12]_\d|WCSNAME|L(ON|AT)POLE|"
    r"(CRL[NT]|HGL[NT]|DSUN|RSUN|T)_OBS|RSUN_REF|DATE[-_]OBS|TIME-OBS|T_REC|CAR_ROT|"
    r"[XY]0|R_SUN|SOLAR_(P|B0)|OBS_([BL]0|DIST)|TELESCOP|INSTRUME"
)


@dataclass(frozen=True, eq=False)
class Scene:
    layers: Mapping[str, Array]  # those given of continuum, magnetogram, sunspot_mask, region_mask
    geometry: Geometry
    header: Header  # the keywords that place the grid
    scale_assumed: bool
    radial: bool  # the magnetogram holds the radial field, not that along the line of sight
    instrument: str  # whose thresholds suit it
    full_disc: bool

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


def _cut_out(scene: Scene, cutout: Sequence[int]) -> Scene:
    if np.shape(cutout) != (4,):
        raise ValueError(f"cutout must be (x_min, x_max, y_min, y_max), not {cutout!r}")
    left, right, bottom, top = (whole_number("each edge of cutout", edge, 0) for edge in cutout)
    if not (left < right <= scene.shape[1] and bottom < top <= scene.shape[0]):
        raise ValueError(
            f"the cut-out x = {left}:{right}, y = {bottom}:{top} is empty or outside images of "
            f"{scene.shape[1]} by {scene.shape[0]} pixels"
        )
    layers = {name: layer[bottom:top, left:right].copy() for name, layer in scene.layers.items()}
    return replace(_regridded(scene, layers, 1, np.array([left, bottom])), full_disc=False)


def _rebin(scene: Scene, pixel_scale: float) -> Scene:
    factor = pixel_scale / scene.geometry.pixel_scale
    if abs(round(factor) / factor - 1) < WHOLE_ENOUGH:
        factor = round(factor)
    if not 1 <= factor <= min(scene.shape):
        raise ValueError(
            f"cannot rebin {scene.shape[1]} by {scene.shape[0]} pixels of "
            f"{scene.geometry.pixel_scale:.3g} arcsec to {pixel_scale:g} arcsec: the new pixels "
            "must be larger than the old, and smaller than the image"
        )
    if factor == 1:
        return scene
    layers = {
        name: rebin(layer.astype(np.float32), factor) >= 0.5
        if layer.dtype == bool
        else rebin(layer, factor)
        for name, layer in scene.layers.items()
    }
    return _regridded(scene, layers, factor, np.full(2, (factor - 1) / 2))


def _locate(
    headers: list[Header], image: Array, pixel_scale: float | None
) -> tuple[Geometry | None, Header]:
    """The best geometry that is known, and the header that it agrees with."""
    known = [(found, header) for header in headers if (found := read_geometry(header))]
    known.sort(key=lambda pair: pair[0].projection is None)
    geometry, header = known[0] if known else (None, headers[0])
    if pixel_scale is not None and (
        geometry is None or abs(geometry.pixel_scale / pixel_scale - 1) > WHOLE_ENOUGH
    ):
        geometry, header = Geometry(pixel_scale * np.eye(2)), {}
    if geometry is None or geometry.projection is None:
        return find_disc(image, geometry.pixel_scale if geometry else None) or geometry, header
    return geometry, header


def _name_instrument(header: Header, pixel_scale: float) -> str:
    words = " ".join(str(header.get(key, "")) for key in ("INSTRUME", "TELESCOP", "CAMERA"))
    named = [name for name in THRESHOLDS if name in words.upper()]
    return named[0] if named else "MDI" if pixel_scale > 1 else "HMI"


def load_scene(
    given: Mapping[str, Any],
    settings: Settings,
    pixel_scale: float | None = None,
    radial: bool | None = None,
    aligned: bool = False,
    cutout: Sequence[int] | None = None,
) -> Scene:
    """`given` has the user's data under the names of the layers, or None for those left out."""
    if pixel_scale is not None:
        pixel_scale = real_number("pixel_scale", pixel_scale, above=1e-3, most=1e3)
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
    geometry, header = _locate(headers, next(iter(layers.values())), pixel_scale)
    assumed = geometry is None
    if geometry is None:
        geometry = Geometry(HMI_PIXEL_SCALE * np.eye(2))
        warnings.warn(
            f"no header gives the pixel scale, so HMI's {HMI_PIXEL_SCALE} arcsec is assumed; "
            "give the true one with --pixel-scale (pixel_scale=)",
            FastidWarning,
            stacklevel=3,
        )
    field = images.get("magnetogram", first)
    scene = Scene(
        layers=layers,
        geometry=geometry,
        header={key: value for key, value in header.items() if PLACING_KEYS.fullmatch(key)},
        scale_assumed=assumed,
        radial=is_radial(field) if radial is None else bool(radial),
        instrument=_name_instrument({**header, **field.header}, geometry.pixel_scale),
        full_disc=geometry.shows_full_disc(first.values.shape),
    )
    if cutout is not None:
        scene = _cut_out(scene, cutout)
    return scene if settings.rebin is None else _rebin(scene, settings.rebin)
