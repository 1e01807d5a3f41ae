"""Johnsson et al.'s expected simplex skewness."""

from itertools import combinations
from math import comb, pi, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._ext.measures import set_shape
from ..options import Progress, Seed, generator, one_of, whole_number
from .averages import averager
from .neighborhoods import Neighborhoods
from .result import Array, DimensionEstimate
from .sets import Fit, Sets, find_sets

STATISTICS = {"a": "volumes", "b": "projections"}
MOST_SIMPLICES = 5000
LARGEST_SET = 2000  # rows whose pairs are all taken; more are sampled
HIGHEST = 2**16
FAILURE = "the neighbours are too nearly orthogonal; raise k"


def _expected(version: str, d: int, highest: int) -> tuple[Array, Array]:
    """The skewness of a ball of each whole dimension, negated for "b" so that both rise."""
    n = np.arange(1.0, highest + 1)
    # ratios[n - 1] is Gamma(n / 2) / Gamma((n + 1) / 2), which two steps multiply by n / (n + 1).
    steps = np.concatenate([[sqrt(pi), 2 / sqrt(pi)], n[:-2] / n[1:-1]])
    ratios = steps.reshape(-1, 2).cumprod(axis=0).ravel()
    if version == "b":
        return -ratios / sqrt(pi), n
    volumes = np.prod([ratios[d:] / ratios[d - i : -i] for i in range(1, d + 1)], axis=0)
    return np.concatenate([[0], volumes]), n[d - 1 :]


def to_dimension(skewness: Array, version: str, d: int) -> Array:
    rising, highest = skewness if version == "a" else -skewness, 64 * d
    while True:
        expected, dimensions = _expected(version, d, highest)
        if highest >= HIGHEST or not (rising > expected[-1]).any():
            return np.interp(rising, expected, dimensions, right=np.nan)
        highest *= 4


def choose_simplices(k: int, version: str, d: int, rng: Seed) -> NDArray[np.int32] | None:
    """The ranks of the neighbours that span each simplex. None stands for every pair."""
    one_of("version", version, list(STATISTICS))
    if whole_number("d", d, 1, k - 1) == 1:
        return None
    if version == "b":
        raise ValueError(f'version "b" is defined only for d=1, not d={d}')
    if comb(k, d + 1) <= MOST_SIMPLICES:
        return np.array(list(combinations(range(k), d + 1)), np.int32)
    order = generator(rng).random((MOST_SIMPLICES, k)).argpartition(d)
    return order[:, : d + 1].astype(np.int32)


def ess_of_set(rows: Neighborhoods, version: str, d: int, rng: Seed) -> tuple[Any, Any]:
    """The dimension and skewness of all the rows, taken as one neighbourhood."""
    points, draws = rows.require_coordinates("ESS"), generator(rng)
    which = points.distinct_rows()
    if len(which) > LARGEST_SET:
        which = draws.choice(which, LARGEST_SET, replace=False)
    simplices = choose_simplices(len(which), version, d, draws)
    spanned, lengths = set_shape(points, which, STATISTICS[version], simplices)
    dimension = to_dimension(spanned / lengths, version, d)
    if np.isnan(dimension):
        raise ValueError("the rows are too nearly orthogonal to have a dimension; give more")
    rows.warn()
    return dimension, spanned / lengths


def ess(
    X: Any,
    k: int = 100,
    *,
    version: str = "a",
    d: int = 1,
    average: str = "direct",
    rng: Seed = None,
    neighbors: Any = None,
    metric: str = "euclidean",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> DimensionEstimate:
    """The dimension of X from the angles between each row's k neighbours, seen from their mean.

    It stays nearly unbiased in high dimensions, and counts curvature and noise as dimensions.
    `details` has each row's "skewness". X and the last five parameters are as in `tle`.

    Parameters
    ----------
    version : {"a", "b"}
        The volumes that d + 1 vectors span, or the projections of one vector on another.
    d : int
        With 1, every pair is used. Otherwise up to 5,000 simplices are, drawn with `rng`.
    average : {"direct", "median"}
        The mean of `local`, or its median.

    References
    ----------
    Johnsson, Soneson and Fontes (2015), IEEE Transactions on Pattern Analysis and Machine
    Intelligence 37, 196.
    """
    k, combine = whole_number("k", k, 2), averager(average)
    sets = find_sets(X, metric, axis, n_threads, progress, neighbors)
    sets.require_size(k + 1, f"k={k}")
    simplices = choose_simplices(k, version, d, rng)

    def fit(some: Sets) -> Fit:
        spanned, lengths = some.shapes(STATISTICS[version], k, simplices=simplices)
        skewness = spanned / lengths
        local = to_dimension(skewness, version, d)
        return Fit(combine(local), local=local, per_point={"skewness": skewness[0]})

    return sets.estimate("ess", fit, FAILURE)
