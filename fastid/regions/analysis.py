"""From two images to the dimension and correlations of their patches (Moon et al. 2016)."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np

from ..estimators.local_dimension import local_dimension
from ..estimators.neighborhoods import find_neighborhoods
from ..estimators.pca import pca_dimension
from ..options import Progress, share_of_progress, thread_count
from ..patches import extract_patches
from ..samples import collected_warnings
from ..stats.images import Correlations, ShiftedPair
from .grids import Array, Mask, Turn
from .images import FRAGMENTS, PENUMBRA
from .masks import cut_with_context, mask_field, mask_spots
from .places import Place, find_places
from .results import CORRELATED_SIZES, Part, Region, RegionAnalysis
from .scene import load_scene, rebinned
from .settings import Settings

LEAST_MARGIN = 16  # pixels


def _count_distinct(patches: Array, n_threads: int | None) -> int:
    return find_neighborhoods(patches, -1, thread_count(n_threads)).n_samples if len(patches) else 0


def _describe_part(
    mask: Mask,
    patches: Array,
    local: Array,
    correlations: dict[int, Correlations],
    n_threads: int | None,
) -> Part:
    pca = None, None
    # With no more patches than columns, the count would be that of the patches.
    if _count_distinct(patches, n_threads) > patches.shape[1]:
        with collected_warnings():  # the local estimate reports repeats
            pca = pca_dimension(patches, [0.97, 0.98], n_threads=n_threads).dimension
    local = local[np.isfinite(local)]
    canonical = correlations[CORRELATED_SIZES[0]].cca
    return Part(
        n_pixels=int(mask.sum()),
        n_patches=len(patches),
        knn_mean=float(local.mean()) if len(local) else None,
        knn_std=float(local.std()) if len(local) else None,
        pca97=pca[0],
        pca98=pca[1],
        rho1=float(canonical.correlations[0]) if canonical else None,
        rho1_pvalue=float(canonical.pvalues[0]) if canonical else None,
        rho1_threshold=canonical.threshold if canonical else None,
        rho1_pairwise_threshold=canonical.pairwise_threshold if canonical else None,
        counts=np.bincount(local.astype(int), minlength=patches.shape[1] + 1),
        correlations=correlations,
    )


def _correlate(
    images: list[Array], masks: list[Mask], turn: Turn, settings: Settings, n_threads: int | None
) -> list[dict[int, Correlations]]:
    """For each mask and size of patch. North is up, so that regions can be pooled."""
    continuum, field = map(turn.apply, images)
    field = field if settings.signed else np.abs(field)
    found: list[dict[int, Correlations]] = [{} for _ in masks]
    for size in CORRELATED_SIZES:
        pair = ShiftedPair(continuum, field, size, n_threads)
        # Larger patches cost far more, and need shifts only for a threshold.
        few = min(settings.shifts, ceil(2 / settings.alpha) - 1)
        n_shifts = settings.shifts if size == CORRELATED_SIZES[0] else few
        for by_size, mask in zip(found, masks, strict=True):
            by_size[size] = pair.correlate(
                turn.apply(mask), n_shifts, settings.alpha, settings.seed
            )
    return found


def _analyze_window(
    images: list[Array],
    inside: Mask,
    spots: Mask,
    turn: Turn,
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
    masks, parts = [inside & spots, inside & ~spots], []
    for mask, found in zip(
        masks, _correlate(images, masks, turn, settings, n_threads), strict=True
    ):
        chosen = mask[grid.centers]
        parts.append(_describe_part(mask, patches[chosen], local[chosen], found, n_threads))
    return grid.to_image(local), parts


def _widened(place: Place, size: int) -> tuple[slice, ...]:
    """With room for the patches on its rim, and for a small region to be shifted off itself."""
    size = max(size, LEAST_MARGIN)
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
    """The local dimension and correlations of an active region, or of each on a full disc.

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
    scene = load_scene(given | masks, pixel_scale, radial, aligned)
    if cutout is not None:
        scene = cut_with_context(scene, cutout, chosen)
    scene = rebinned(scene, chosen.rebin)
    if min(scene.shape) < (least := max(chosen.size, *CORRELATED_SIZES)):
        raise ValueError(f"images of shape {scene.shape} are too small for patches of {least}")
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
            inside, spots.sunspot[window], scene.turn, chosen, n_threads,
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
        given_masks=scene.given_masks,
        geometry=scene.geometry,
        header=scene.header,
    )
