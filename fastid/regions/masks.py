"""The masks of sunspots and of magnetic regions, on an image's own grid."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from . import smart, stara
from .grids import Array, Mask
from .scene import Scene, check_cutout, cut_out, load_scene, rebinned
from .settings import Settings


class SunspotMasks(NamedTuple):
    sunspot: Mask
    umbra: Mask
    penumbra: Mask
    relative: Array  # the continuum over the local quiet Sun; NaN toward the limb


def _quiet_level(scene: Scene, settings: Settings) -> Array:
    """North up."""
    if "quiet" in scene.layers:
        return scene.turn.apply(scene.layers["quiet"])
    continuum = scene.upright("continuum", settings)
    return stara.quiet_level(continuum, scene.upright_mu, scene.geometry.pixel_scale, settings)


def mask_spots(scene: Scene, settings: Settings) -> SunspotMasks:
    relative = scene.upright("continuum", settings) / _quiet_level(scene, settings)
    spots = scene.layers.get("sunspot_mask")
    if spots is None:
        spots = scene.turn.undo(stara.find_spots(relative, scene.geometry.pixel_scale, settings))
    relative = scene.turn.undo(relative)
    umbra = spots & (relative < stara.umbra_level(relative[spots], settings))
    return SunspotMasks(spots, umbra, spots & ~umbra, relative)


def mask_field(scene: Scene, settings: Settings) -> Mask:
    if "region_mask" in scene.layers:
        return scene.layers["region_mask"]
    field, settings = scene.upright("magnetogram", settings), scene.complete(settings)
    active = smart.find_active(field, scene.upright_mu, scene.geometry, scene.radial, settings)
    return scene.turn.undo(active)


def cut_with_context(scene: Scene, cutout: Sequence[int], settings: Settings) -> Scene:
    """A cut-out that keeps the quiet level and the SMART mask found with its surroundings."""
    box = check_cutout(scene, cutout)
    margin = round(settings.largest_spot / 2 / scene.geometry.pixel_scale)
    around = np.clip(box + margin * np.array([-1, 1, -1, 1]), 0, np.repeat(scene.shape[::-1], 2))
    wide = cut_out(scene, around)
    found = {
        "quiet": wide.turn.undo(_quiet_level(wide, settings)),
        "region_mask": mask_field(wide, settings),
    }
    return cut_out(replace(wide, layers={**wide.layers, **found}), box - around[::2].repeat(2))


def sunspot_masks(
    continuum: Any, *, pixel_scale: float | None = None, **settings: Any
) -> SunspotMasks:
    """The STARA masks of a continuum image. The parameters are those of `analyze`."""
    chosen = Settings(**settings)
    return mask_spots(
        rebinned(load_scene({"continuum": continuum}, pixel_scale), chosen.rebin), chosen
    )


def magnetic_mask(
    magnetogram: Any,
    *,
    pixel_scale: float | None = None,
    radial: bool | None = None,
    **settings: Any,
) -> Mask:
    """The SMART mask of a magnetogram. The parameters are those of `analyze`."""
    chosen = Settings(**settings)
    scene = load_scene({"magnetogram": magnetogram}, pixel_scale, radial)
    return mask_field(rebinned(scene, chosen.rebin), chosen)
