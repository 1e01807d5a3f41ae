"""The level of white noise in a set of profiles, from the profiles alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._ext.bindings import Points
from ..estimators.noise_rules import noise_median
from ..samples import as_samples
from ..stats import Moments

MOST_ROWS = 4000
FEWEST_VARIANCES = 12


def some_rows(rows: NDArray[Any], most: int = MOST_ROWS) -> NDArray[np.float64]:
    """The finite, distinct ones among a fixed random choice."""
    rows = np.atleast_2d(rows)
    count = rows.size // rows.shape[-1]
    chosen = np.sort(np.random.default_rng(0).choice(count, min(most, count), replace=False))
    some = rows[np.unravel_index(chosen, rows.shape[:-1])].astype(np.float64, order="C")
    points = Points.of_coordinates(some[None], None, 1)
    if points.n_distinct == 0:
        raise ValueError(f"no row can be used: {as_samples(rows, -1).describe_invalid()}")
    return some if points.n_distinct == len(some) else some[points.distinct_rows()]


def scatter_level(rows: NDArray[Any]) -> float:
    """The deviation of one value, with signal and noise together."""
    return float(some_rows(rows).var(axis=0).mean() ** 0.5)


def noise_level(X: Any, *, axis: int = -1) -> float | None:
    """The deviation of the noise in one value, or None with too few rows or columns to tell.

    Signal takes up a few principal components, and noise all of them. So the median
    component is noise, and no continuum is needed.
    """
    rows = some_rows(as_samples(X, axis).filled())
    unit = np.ldexp(1.0, int(np.frexp(np.abs(rows).max())[1]) - 1)
    n_columns, rows = rows.shape[1], rows[:, np.ptp(rows / unit, axis=0) > 0] / unit
    short, long = sorted((len(rows) - 1, rows.shape[1]))
    if short < FEWEST_VARIANCES:
        return None
    rows -= rows.mean(axis=0)
    scatter = Moments.of_rows(rows).scatter if len(rows) > rows.shape[1] else rows @ rows.T
    median = max(np.median(np.linalg.eigvalsh(scatter)[-short:]), 0)
    variance = median / long / noise_median(short / long) * rows.shape[1] / n_columns
    return float(np.sqrt(variance) * unit)
