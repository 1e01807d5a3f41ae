"""The masks of sunspots and of magnetic regions, on an image's own grid."""

from typing import Any, NamedTuple

from . import smart, stara
from .grids import Array, Mask
from .scene import Scene, load_scene
from .settings import Settings


class SunspotMasks(NamedTuple):
    sunspot: Mask
    umbra: Mask
    penumbra: Mask
    relative: Array  # the continuum over the local quiet Sun; NaN toward the limb


def mask_spots(scene: Scene, settings: Settings) -> SunspotMasks:
    continuum, scale = scene.upright("continuum", settings), scene.geometry.pixel_scale
    relative = continuum / stara.quiet_level(continuum, scene.upright_mu, scale, settings)
    spots = scene.layers.get("sunspot_mask")
    if spots is None:
        spots = scene.turn.undo(stara.find_spots(relative, scale, settings))
    relative = scene.turn.undo(relative)
    umbra = spots & (relative < stara.umbra_level(relative[spots], settings))
    return SunspotMasks(spots, umbra, spots & ~umbra, relative)


def mask_field(scene: Scene, settings: Settings) -> Mask:
    if "region_mask" in scene.layers:
        return scene.layers["region_mask"]
    field, settings = scene.upright("magnetogram", settings), scene.complete(settings)
    active = smart.find_active(field, scene.upright_mu, scene.geometry, scene.radial, settings)
    return scene.turn.undo(active)


def sunspot_masks(
    continuum: Any, *, pixel_scale: float | None = None, **settings: Any
) -> SunspotMasks:
    """The STARA masks of a continuum image. The parameters are those of `analyze`."""
    chosen = Settings(**settings)
    return mask_spots(load_scene({"continuum": continuum}, chosen, pixel_scale), chosen)


def magnetic_mask(
    magnetogram: Any,
    *,
    pixel_scale: float | None = None,
    radial: bool | None = None,
    **settings: Any,
) -> Mask:
    """The SMART mask of a magnetogram. The parameters are those of `analyze`."""
    chosen = Settings(**settings)
    return mask_field(load_scene({"magnetogram": magnetogram}, chosen, pixel_scale, radial), chosen)
