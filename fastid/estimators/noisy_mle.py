"""The maximum-likelihood dimension when distances are noisy, after Haro, Randall and Sapiro."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._ext.bindings import require_memory
from ..options import Progress, one_of, real_number, whole_number
from .averages import AVERAGES, averager
from .neighborhoods import Neighborhoods
from .result import Array, DimensionEstimate
from .sets import FLAT, Fit, Sets, find_sets

# The density of a true distance, given the measured one and the noise's deviation.
Density = Callable[[Array, float, float], Array]

REACH = 100  # in deviations: how far from the measured distance the density is followed
NOISELESS = 1e7  # deviations, beyond which a distance is taken as it is
NODE_SPACING = 0.02
FAILURE = "the neighbours are tied, or nearer to each other than the noise; raise k"


def gaussian(true: Array, measured: float, noise: float) -> Array:
    return np.exp(-0.5 * ((true - measured) / noise) ** 2)


def _expected_log(measured: float, noise: float, density: Density, rule: Array) -> float:
    """In deviations. Panels narrow toward the peak, and toward the logarithm's pole at 0."""
    edges = measured + np.sinh(np.linspace(-1, 1, 81) * np.arcsinh(REACH))
    if edges[0] <= 0:
        edges = np.union1d(edges[edges > 0], 2.0 ** np.arange(-40, 1))
    halves = np.diff(edges)[:, None] / 2
    true = (edges[:-1, None] + halves * (1 + rule[0])).ravel()
    weights = (halves * rule[1]).ravel() * density(true * noise, measured * noise, noise)
    return float(np.sum(weights * np.log(true)) / weights.sum())


def expected_logs(distances: Array, noise: float, density: Density) -> Array:
    """The mean logarithm of the true distance behind each measured one."""
    if not noise:
        return np.log(distances)
    from scipy.interpolate import CubicSpline

    # Less its limit for small noise, it is a smooth function of this one variable.
    places = np.arcsinh(np.minimum(distances / noise, NOISELESS))
    steps = np.arange(places.min() // NODE_SPACING, places.max() // NODE_SPACING + 4)
    nodes, rule = steps * NODE_SPACING, np.array(np.polynomial.legendre.leggauss(8))
    values = [_expected_log(measured, noise, density, rule) for measured in np.sinh(nodes)]
    corrections: Array = CubicSpline(nodes, values - np.log(np.cosh(nodes)))(places)
    return corrections + np.log(np.hypot(distances, noise))


def _mean_logs(distances: Array, noise: float, density: Density) -> Array:
    """Of log(r_k / r_j) over j < k, for sorted distances along the first axis."""
    noise = real_number("noise", noise, above=0, or_equal=True)
    logs = np.log(distances[-1]) - expected_logs(distances[:-1], noise, density)
    means: Array = logs.mean(axis=0)
    return means


def _invert(mean_logs: Array, k: int, unbiased: bool) -> Array:
    return np.where(mean_logs > FLAT, (k - 1 - unbiased) / (k - 1) / mean_logs, np.nan)


def pooled_mle(
    sets: Sets, depth: int, k: int, noise: float, density: Density, unbiased: bool
) -> DimensionEstimate:
    """Takes the k least of all the distances to `depth` neighbours as one neighbourhood."""
    k = whole_number("k", k, 3 if unbiased else 2)

    def fit(some: Sets) -> Fit:
        distances = some.distances(range(1, depth + 1)).transpose(1, 0, 2)
        pooled = np.sort(distances.reshape(len(distances), -1))
        # Two rows that are each other's neighbours give one distance twice.
        pooled[:, 1:][pooled[:, 1:] == pooled[:, :-1]] = np.inf
        count = min(k, np.isfinite(pooled).sum(axis=1).min())
        least = np.sort(np.partition(pooled, count - 1)[:, :count]).T
        if count < 2 + unbiased:
            return Fit(least[0] * np.nan)
        return Fit(_invert(_mean_logs(least, noise, density), count, unbiased))

    return sets.estimate("pooled_mle", fit, FAILURE)


def centred_mle(rows: Neighborhoods, noise: float, density: Density, unbiased: bool) -> float:
    """Takes all the rows as the neighbours of their mean."""
    coordinates = rows.coordinates()
    distances = np.sort(np.hypot.reduce(coordinates - coordinates.mean(axis=0), axis=1, initial=0))
    distances = distances[distances > FLAT**2 * distances[-1]]
    dimension = _invert(_mean_logs(distances, noise, density), len(distances), unbiased)
    if not dimension > 0:
        raise ValueError("the rows are all equally far from their mean, or nearer than the noise")
    rows.warn()
    return float(dimension)


def noisy_mle(
    X: Any,
    k: int = 20,
    *,
    noise: float = 0,
    density: Density = gaussian,
    average: str = "inverse",
    unbiased: bool = True,
    metric: str = "euclidean",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> DimensionEstimate:
    """`mle`, with the logarithm of each nearer neighbour's distance replaced by its expectation.

    Parameters not listed are as in `mle`.

    Parameters
    ----------
    noise : float
        The deviation of a measured distance from the true one. With 0 this is `mle`.
    density : callable
        density(true, measured, noise), for an array of true distances and up to a factor.
    average : {"inverse", "direct", "median"}

    References
    ----------
    Haro, Randall and Sapiro (2008), International Journal of Computer Vision 80, 358.
    """
    k = whole_number("k", k, 3 if unbiased else 2)
    one_of("average", average, ("inverse", *AVERAGES))
    sets = find_sets(X, metric, axis, n_threads, progress)
    sets.require_size(k + 1, f"k={k}")
    require_memory(8.0 * sets.size * k * (6 if noise else 3))

    def fit(some: Sets) -> Fit:
        means = _mean_logs(some.distances(range(1, k + 1)), noise, density)
        local = _invert(means, k, unbiased)
        if average != "inverse":
            return Fit(averager(average)(local), local=local)
        return Fit(_invert(means.mean(axis=1), k, False), local=local)

    return sets.estimate("noisy_mle", fit, FAILURE)
