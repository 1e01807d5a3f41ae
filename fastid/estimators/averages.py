"""From a value for each point to one for each set."""

from collections.abc import Callable

import numpy as np

from ..options import one_of
from .result import Array

AVERAGES = ("direct", "median")


def _mean(local: Array) -> Array:
    defined = ~np.isnan(local)
    mean: Array = local.sum(axis=1, where=defined) / defined.sum(axis=1)
    return mean


def quantile(ordered: Array, share: float, first: Array | int, end: Array | int) -> Array:
    """Of the entries from `first` to `end` of each sorted line, by linear interpolation."""
    place = np.broadcast_to(first + share * (end - first - 1), len(ordered))
    low, high = (
        ordered[
            np.arange(len(ordered)), np.clip(rounded(place), 0, ordered.shape[1] - 1).astype(int)
        ]
        for rounded in (np.floor, np.ceil)
    )
    return np.where(end > first, low + (high - low) * (place % 1), np.nan)


def _median(local: Array) -> Array:
    return quantile(np.sort(local), 0.5, 0, np.sum(~np.isnan(local), axis=1))


def averager(average: str) -> Callable[[Array], Array]:
    """Points without a value are left out."""
    one_of("average", average, AVERAGES)
    return _mean if average == "direct" else _median
