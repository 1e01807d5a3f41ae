"""From two images to the dimension of their patches: section 3 of Moon et al. (2016)."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..estimators.local_dimension import local_dimension
from ..estimators.neighborhoods import find_neighborhoods
from ..estimators.pca import pca_dimension
from ..options import Progress, share_of_progress, thread_count
from ..patches import extract_patches
from ..samples import FastidWarning
from .grids import Array, Mask
from .masks import mask_field, mask_spots
from .places import Place, find_places
from .results import FRAGMENTS, PENUMBRA, Part, Region, RegionAnalysis
from .scene import load_scene
from .settings import Settings


def _count_distinct(patches: Array, n_threads: int | None) -> int:
    return find_neighborhoods(patches, -1, thread_count(n_threads)).n_samples if len(patches) else 0


def _describe_part(n_pixels: int, patches: Array, local: Array, n_threads: int | None) -> Part:
    knn: tuple[float | None, float | None] = None, None
    if len(local) and not np.isnan(local[0]):
        knn = float(local.mean()), float(local.std())
    pca = (None, None)
    # With no more patches than columns, the count would be that of the patches.
    if _count_distinct(patches, n_threads) > patches.shape[1]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FastidWarning)  # the local estimate reports repeats
            pca = pca_dimension(patches, [0.97, 0.98], n_threads=n_threads).dimension
    return Part(n_pixels, len(patches), *knn, *pca)


def _analyze_window(
    images: list[Array],
    inside: Mask,
    spots: Mask,
    settings: Settings,
    n_threads: int | None,
    progress: Progress,
) -> tuple[Array, list[Part]]:
    patches, grid = extract_patches(
        images, settings.size, inside, return_grid=True, n_threads=n_threads
    )
    local = np.full(len(patches), np.nan)
    if _count_distinct(patches, n_threads) >= settings.neighborhood:
        local = local_dimension(
            patches, settings.neighborhood, edges=settings.edges, votes=settings.votes,
            n_threads=n_threads, progress=progress,
        ).local  # fmt: skip
    parts = []
    for mask in (inside & spots, inside & ~spots):
        chosen = mask[grid.centers]
        parts.append(_describe_part(int(mask.sum()), patches[chosen], local[chosen], n_threads))
    return grid.to_image(local), parts


def _widened(place: Place, size: int) -> tuple[slice, ...]:
    """With room for the patches on its rim."""
    return tuple(slice(max(side.start - size, 0), side.stop + size) for side in place.window)


def analyze(
    continuum: Any,
    magnetogram: Any,
    *,
    sunspot_mask: Any = None,
    region_mask: Any = None,
    pixel_scale: float | None = None,
    radial: bool | None = None,
    aligned: bool = False,
    cutout: Sequence[int] | None = None,
    n_threads: int | None = None,
    progress: Progress = None,
    **settings: Any,
) -> RegionAnalysis:
    """The local dimension of an active region, or of each on a full disc.

    Parameters
    ----------
    continuum, magnetogram : array-like, path or sunpy Map
        On one grid. The field is signed, and in gauss unless its unit says otherwise.
    sunspot_mask, region_mask : array-like, path or sunpy Map, optional
        In place of STARA's and SMART's: what is not zero, or a SHARP or SMARP bitmap.
    pixel_scale : float, optional
        In arcsec, where no header gives it.
    radial : bool, optional
        The field is radial, not along the line of sight. By default, if the file's name
        holds ".Br.".
    aligned : bool
        Take the images as aligned, whatever their headers say.
    cutout : (x_min, x_max, y_min, y_max), optional
        Analyse only these pixels, as one region.
    n_threads, progress
        As in `knn`.
    **settings
        The fields of `Settings`.
    """
    chosen = Settings(**settings)
    given = {"continuum": continuum, "magnetogram": magnetogram}
    masks = {"sunspot_mask": sunspot_mask, "region_mask": region_mask}
    scene = load_scene(given | masks, chosen, pixel_scale, radial, aligned, cutout)
    spots, active = mask_spots(scene, chosen), mask_field(scene, chosen)
    places, numbers = find_places(scene, spots.sunspot, active, chosen)

    field, dimension = scene.layers["magnetogram"], np.full(scene.shape, np.nan, np.float32)
    regions: list[Region] = []
    done, total = 0, int(np.count_nonzero(numbers)) or 1
    for number, place in enumerate(places, 1):
        window = _widened(place, chosen.size)
        inside = numbers[window] == number
        start, done = done, done + int(np.count_nonzero(inside))
        local, parts = _analyze_window(
            [spots.relative[window], field[window] / chosen.field_unit],
            inside, spots.sunspot[window], chosen, n_threads,
            share_of_progress(progress, start / total, done / total),
        )  # fmt: skip
        dimension[window][inside] = local[inside]
        regions.append(Region(number, place, *parts))
    codes = FRAGMENTS + (PENUMBRA - FRAGMENTS) * spots.sunspot.view(np.uint8) + spots.umbra
    return RegionAnalysis(
        regions=tuple(regions),
        dimension=dimension,
        mask=codes * (numbers > 0),
        numbers=numbers,
        continuum=spots.relative,
        magnetogram=field,
        settings=scene.complete(chosen),
        pixel_scale_assumed=scene.scale_assumed,
        radial=scene.radial,
        full_disc=scene.full_disc,
        given_masks=tuple(name for name in masks if name in scene.layers),
        geometry=scene.geometry,
        header=scene.header,
    )
