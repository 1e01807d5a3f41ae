"""Ceruti et al.'s DANCo: the ball whose neighbours' norms and angles are most like the data's."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..io import read_arrays
from ..options import Progress, Seed, generator, whole_number
from .mind import FAILURE, mind_dimensions
from .result import Array, Curve, DimensionEstimate
from .sets import Fit, Sets, find_sets

TABLE = Path(__file__).with_name("danco_table.npz")  # made by benchmarks/danco_table.py
TABLE_K = 10
STEPS = 256  # on either side of the best whole dimension
MOST_BALLS = 4096


@dataclass(frozen=True, eq=False)
class Calibration:
    """Statistics of uniform balls, which serve every set of this size at this k."""

    k: int
    n_samples: int
    statistics: Array  # for dimensions from 1: MiND's estimate, and the angles' two parameters

    @classmethod
    def tabulated(cls, k: int, n_samples: int, max_dimension: int) -> "Calibration":
        """From the mean of many simulations, for k = 10, 20 to 5,000 rows and 100 dimensions."""
        from scipy.interpolate import PchipInterpolator

        sizes, table = _read_table()
        if k != TABLE_K or not sizes[0] <= n_samples <= sizes[-1] or max_dimension > table.shape[1]:
            raise ValueError(
                f"the table needs k={TABLE_K}, {sizes[0]} <= n_samples <= {sizes[-1]} and "
                f"D <= {table.shape[1]}, not {k}, {n_samples} and {max_dimension}; simulate instead"
            )
        between = PchipInterpolator(np.log(sizes), table[:, :max_dimension])
        return cls(k, n_samples, between(np.log(n_samples)))


@cache
def _read_table() -> list[NDArray[Any]]:
    return read_arrays(TABLE, ["sizes", "statistics"])


def _concentration(length: Array) -> Array:
    """The von Mises parameter with this mean resultant, by Best and Fisher's approximation."""
    length = np.minimum(length, 1 - 1e-6)
    low = length * (2 + length**2 * (1 + length**2 * 5 / 6))
    middle = 1.39 * length - 0.4 + 0.43 / (1 - length)
    high = 1 / (length * (1 - length) * (3 - length))
    return np.where(length < 0.53, low, np.where(length < 0.85, middle, high))


def measure(sets: Sets, k: int, most: float) -> Array:
    """[set][3], as in a Calibration."""
    sets = sets.searched(k + 1)
    cosine, sine = sets.shapes("angles", k)
    # The published direction is arctan(sine / cosine), which folds obtuse angles below zero.
    direction = np.arctan2(sine, cosine) - np.pi * (cosine < 0)
    concentration = _concentration(np.sqrt(cosine**2 + sine**2)).mean(axis=1)
    if sets.rows.most_dimensions == 1:
        concentration[:] = 1
    return np.stack([mind_dimensions(sets, k, most), direction.mean(axis=1), concentration], axis=1)


def draw_ball(n: int, dimension: int, rng: "np.random.Generator") -> Array:
    """A Gaussian vector's length is independent of its direction, so its rank sets the radius."""
    from scipy.special import chdtr

    points = rng.standard_normal((n, dimension))
    squares = np.einsum("ij,ij->i", points, points)
    points *= (chdtr(dimension, squares) ** (1 / dimension) / np.sqrt(squares))[:, None]
    return points


def measure_balls(balls: Sets, k: int) -> Array:
    return measure(balls, k, 2 * balls.rows.most_dimensions + 5)


def _norm_divergence(ratios: Array, k: int) -> Array:
    """Between the laws of MiND's distance, for these ratios of a ball's dimension to the data's.

    The published sum alternates, and loses all its digits by k = 60. This is its integral.
    """
    s = np.exp(np.arange(-12, 4.5, 0.1)) * np.minimum(ratios, 1)[..., None] ** 0.5
    integral = 0.1 * np.sum((-np.expm1(-s / ratios[..., None])) ** k * s / np.expm1(s), axis=-1)
    divergence: Array = np.sum(1 / np.arange(1, k + 1)) * ratios - np.log(ratios)
    divergence += (k - 1) * integral
    return divergence


def _divergences(data: Array, balls: Array, k: int) -> Array:
    """[set][ball]."""
    from scipy.special import i0e, i1e

    dimension, direction, spread = data.T[:, :, None]
    norms = np.stack([_norm_divergence(ball / dimension[:, 0], k) for ball in balls[:, 0]], axis=1)
    angles = np.log(i0e(balls[:, 2]) / i0e(spread)) + balls[:, 2] - spread
    along = spread - balls[:, 2] * np.cos(direction - balls[:, 1])
    divergences: Array = norms + angles + i1e(spread) / i0e(spread) * along
    return divergences


def _refine(divergences: Array, best: NDArray[np.intp]) -> Array:
    """The least of a spline through the divergences, next to the best whole dimension."""
    from scipy.interpolate import make_interp_spline

    n = divergences.shape[1]
    spline = make_interp_spline(np.arange(n), np.eye(n), min(3, n - 1))
    refined = np.empty(len(best))
    for centre in np.unique(best):
        places = np.clip(centre + np.linspace(-1, 1, 2 * STEPS + 1), 0, n - 1)
        values = np.einsum("ij,kj", divergences[best == centre], spline(places))
        refined[best == centre] = 1 + places[values.argmin(axis=1)]
    return refined


def danco(
    X: Any,
    k: int = 10,
    *,
    max_dimension: int | None = None,
    integer: bool = False,
    calibration: Calibration | None = None,
    rng: Seed = None,
    neighbors: Any = None,
    metric: str = "euclidean",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> DimensionEstimate:
    """The dimension of X, by comparison with as many points drawn in a ball of each dimension.

    The comparison removes most of the bias that other estimators have in high dimensions, and
    costs a search for each ball. The `curve` is the divergence from each. `details` has the
    "calibration" and the data's "statistics". X and the last five parameters are as in `tle`.

    Parameters
    ----------
    max_dimension : int, optional
        The last ball. By default they stop at the number of columns, or once they are
        clearly of higher dimension than the data.
    integer : bool
        Give the best ball, and do not interpolate.
    calibration : Calibration, optional
        From an earlier result or `Calibration.tabulated`. Missing balls are drawn with `rng`.

    References
    ----------
    Ceruti, Bassis, Rozza, Lombardi, Casiraghi and Campadelli (2014), Pattern Recognition 47, 2569.
    """
    k, draws = whole_number("k", k, 2), generator(rng)
    sets = find_sets(X, metric, axis, n_threads, progress, neighbors)
    sets.require_size(k + 2, f"k={k}")
    n, most = sets.size, sets.rows.most_dimensions
    if max_dimension is not None:
        most = whole_number("max_dimension", max_dimension, 1)
    if calibration and (calibration.k, calibration.n_samples) != (k, n):
        raise ValueError(
            f"the calibration is for k={calibration.k} and {calibration.n_samples:,} rows, not "
            f"k={k} and {n:,} distinct rows; leave it out"
        )
    n_threads = sets.n_threads or None
    balls = list(calibration.statistics) if calibration else []

    def fit(some: Sets) -> Fit:
        data = measure(some, k, most)
        defined = np.isfinite(data).all(axis=1)
        if not defined.any():
            return Fit(data[:, 0] * np.nan)
        enough = np.inf if max_dimension else 1.3 * data[defined, 0].max() + 2
        while len(balls) < min(most, MOST_BALLS) and not (balls and balls[-1][0] > enough):
            ball = draw_ball(n, len(balls) + 1, draws)
            balls.append(measure_balls(find_sets(ball, "euclidean", -1, n_threads), k)[0])
        divergences = _divergences(data, np.array(balls)[: int(min(most, len(balls)))], k)
        best = divergences.argmin(axis=1)
        dimension = best + 1 if integer else _refine(divergences, best)
        return Fit(
            dimension if defined.all() else np.where(defined, dimension, np.nan),
            curve=Curve(
                "dimension", np.arange(divergences.shape[1]) + 1, "divergence", divergences[0]
            ),
            details={"calibration": Calibration(k, n, np.array(balls)), "statistics": data[0]},
        )

    return sets.estimate("danco", fit, FAILURE)
