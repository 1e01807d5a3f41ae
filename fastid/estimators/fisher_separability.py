"""Albergante et al.'s dimension, from how often a linear discriminant fails to separate points."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._ext.measures import inseparable
from ..options import Progress, real_number
from .result import Array, Curve, DimensionEstimate
from .sets import Fit, ManySets, Sets, find_sets
from .spectrum import whitened

PREFERRED = 0.9  # of the largest margin at which some points are inseparable
FAILURE = "every point is separable from all the others; give more rows, or smaller alphas"
PRODUCTS_AT_ONCE = 2**21


def sphere_dimension(chance: ArrayLike, alpha: ArrayLike) -> Array:
    """Solves (1 - alpha^2)^((n - 1) / 2) / (alpha sqrt(2 pi n)) = chance for n. NaN for 0."""
    from scipy.special import lambertw

    chance, squared = np.where(np.greater(chance, 0), chance, np.nan), np.square(alpha)
    decay = -np.log1p(-squared)
    argument = decay / (2 * np.pi * chance**2 * squared * (1 - squared))
    dimension: Array = lambertw(argument).real / decay
    return dimension


def _choose(chances: Array, alphas: Array) -> tuple[Array, NDArray[np.intp]]:
    """Each set's dimension and margin. Of two margins as near to the preferred, the higher wins."""
    usable = chances > 0
    largest = np.where(usable, alphas, 0).max(axis=1, keepdims=True)
    misses = np.where(usable, np.abs(alphas - largest * PREFERRED), np.inf)
    chosen = usable & (misses == misses.min(axis=1, keepdims=True))
    dimensions = np.full(chances.shape, -np.inf)
    dimensions[chosen] = sphere_dimension(chances[chosen], alphas[chosen.nonzero()[1]])
    return dimensions.max(axis=1), dimensions.argmax(axis=1)


def _fit(sets: Sets, least_share: float, on_sphere: bool, alphas: Array) -> Fit:
    n = sets.size
    if isinstance(sets, ManySets):
        pairs = sets.measurer.inseparable(least_share, on_sphere, alphas)
        return Fit(_choose(pairs / (n * (n - 1.0)), alphas)[0])
    points = sets.rows.require_coordinates("whitening")
    coordinates = whitened(points, sets.rows.coordinates(), least_share, sets.n_threads)
    if on_sphere:
        lengths = np.linalg.norm(coordinates, axis=1, keepdims=True)
        coordinates /= np.where(lengths > 0, lengths, 1)
    chances = inseparable(coordinates, alphas, sets.n_threads, sets.progress) / (n - 1)
    means = chances.mean(axis=1)
    dimension, chosen = _choose(means[None], alphas)
    return Fit(
        dimension,
        curve=Curve("alpha", alphas, "dimension", sphere_dimension(means, alphas)),
        details={"chosen": int(chosen[0]), "separable": np.mean(chances == 0, axis=1)},
        per_point={"chances": chances.T, "coordinates": coordinates},
    )


def fisher_separability(
    X: Any,
    *,
    condition: float = 10,
    on_sphere: bool = True,
    alphas: ArrayLike | None = None,
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> DimensionEstimate:
    """The dimension of the sphere whose points are as separable as those of X, once whitened.

    x is inseparable from y at the margin alpha if x . y >= alpha x . x. Time is quadratic in the
    rows, and memory linear. The `curve` gives the dimension at each margin. `details` has the
    index of the one "chosen", the share of rows that are "separable" from all others at each,
    each row's "chances" of being inseparable, and its whitened "coordinates".

    Parameters
    ----------
    condition : float
        Principal components are kept if their variance is above the largest over this.
    on_sphere : bool
        Scale the whitened rows to unit length.
    alphas : list of float, optional
        Margins between 0 and 1. By default, 0.6 to 0.98 in steps of 0.02.

    References
    ----------
    Albergante, Bac and Zinovyev (2019), International Joint Conference on Neural Networks.
    """
    # Whitening would blow rounding errors up to dimensions.
    least_share = max(1 / real_number("condition", condition, above=1), 1e-13)
    margins = np.arange(0.6, 1, 0.02) if alphas is None else np.array(alphas, float).ravel()
    if not (margins.size and ((margins > 0) & (margins < 1)).all()):
        raise ValueError(f"alphas must be one or more numbers between 0 and 1, not {alphas!r}")
    sets = find_sets(X, "euclidean", axis, n_threads, progress)
    sets.rows.require_coordinates("whitening")
    sets.require_size(3, "fisher_separability")
    return sets.estimate(
        "fisher_separability", lambda some: _fit(some, least_share, on_sphere, margins), FAILURE
    )


def inseparable_pairs(
    coordinates: Array, alpha: float, most: int | None
) -> tuple[NDArray[np.intp], Array]:
    """Up to `most` pairs i < j with x_i . x_j above alpha x_i . x_i, and by how much, as a share.

    Those that pass by most are kept, in the order of their rows.
    """
    n = len(coordinates)
    with np.errstate(all="ignore"):
        scaled = coordinates / np.square(coordinates).sum(axis=1, keepdims=True)
    pairs, excesses, step, least = [], [], max(PRODUCTS_AT_ONCE // n, 1), 0.0
    for first in range(0, n, step):
        block = scaled[first : first + step] @ coordinates[first:].T - alpha
        found = np.argwhere(np.triu(block > least, 1))
        pairs.append(found + first)
        excesses.append(block[found[:, 0], found[:, 1]])
        if most is not None and sum(map(len, excesses)) > most:
            values = np.concatenate(excesses)
            least = np.partition(values, -most - 1)[-most - 1]
            pairs, excesses = [np.concatenate(pairs)[values > least]], [values[values > least]]
    return np.concatenate(pairs), np.concatenate(excesses)
