"""The dimension of zeroth persistent homology: how a minimum spanning tree grows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._ext.bindings import require_memory
from ..metrics import METRICS, scipy_points
from ..options import Progress, Seed, generator, real_number, thread_count, whole_number
from ..samples import as_samples
from .neighborhoods import of_points
from .result import Curve, DimensionEstimate
from .sets import Fit, Sets, find_sets

LISTED = 32  # neighbours; a longer edge is searched for
FAILURE = "the trees' edges do not shorten as the sample grows; give more rows or more replicates"


def _choose_sizes(sizes: ArrayLike | None, n: int) -> list[int]:
    given = np.linspace(0.5, 1, 10) if sizes is None else np.asarray(sizes)
    if given.ndim == 1 and given.dtype.kind in "iuf" and given.size:
        counts = np.ceil(given * n if given.max() <= 1 else given)
        if 2 <= counts.min() < counts.max() <= n:
            return [int(count) for count in counts]
    raise ValueError(
        f"sizes must give two or more different counts, from 2 to the {n:,} distinct rows they "
        f"are drawn from, not {sizes!r}"
    )


def persistence(
    X: Any,
    gamma: ArrayLike = 1.0,
    *,
    sizes: ArrayLike | None = None,
    replicates: int = 10,
    rng: Seed = None,
    neighbors: Any = None,
    metric: Any = "euclidean",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> DimensionEstimate:
    """The dimension d of X from spanning trees, whose weight grows as size^(1 - gamma / d).

    The trees are exact. The result has the `curve` of the first gamma, and in `details` the
    "log_weights" of all. X, `neighbors` and the last three parameters are as in `tle`.

    Parameters
    ----------
    gamma : float or list of float
        The power of the edges in a tree's weight. A list gives an array of dimensions.
    sizes : list of int or float, optional
        Of the subsamples: counts, or shares of the rows. By default, ten from half to all.
    replicates : int
        The subsamples of each size, drawn with `rng` without replacement.
    metric : str or callable
        As in `mle`, or any other of `scipy.spatial.distance`, which takes quadratic time.

    References
    ----------
    Schweinhart (2020), Advances in Mathematics 372, 107291.
    """
    given = np.atleast_1d(gamma).tolist() or [gamma]
    powers = np.array([real_number("gamma", power, above=0) for power in given])
    replicates = whole_number("replicates", replicates, 1)
    if metric not in METRICS and not isinstance(X, Sets):
        if neighbors is not None:
            raise ValueError(f"neighbors cannot serve the metric {metric!r}; leave it out")
        samples = as_samples(X, axis)
        X = of_points(scipy_points(samples, metric, thread_count(n_threads)), samples)
    sets = find_sets(X, metric, axis, n_threads, progress, neighbors)
    sets.require_size(3, "persistence")
    sets.rows.require_samples("a spanning tree")
    n, counts, draws = sets.size, _choose_sizes(sizes, sets.size), generator(rng)
    require_memory(len(counts) * replicates * (n / 8 + 16))
    bits = np.empty((len(counts) * replicates, (n + 7) // 8), np.uint8)
    for draw in range(len(bits)):
        drawn = np.zeros(n, bool)
        drawn[draws.choice(n, counts[draw // replicates], replace=False)] = True
        bits[draw] = np.packbits(drawn, bitorder="little")
    log_sizes = np.log(counts).repeat(replicates)
    centred = log_sizes - log_sizes.mean()

    def fit(some: Sets) -> Fit:
        logs = some.searched(
            min(LISTED, some.rows.most_neighbors if neighbors else n - 1)
        ).tree_lengths(bits, powers)
        slopes = np.einsum("ijk,j", logs - logs[:, :1], centred) / np.sum(centred**2)
        dimensions = np.where(1 - slopes > 1e-6, powers / (1 - slopes), np.nan)
        return Fit(
            dimensions if np.ndim(gamma) else dimensions[:, 0],
            curve=Curve("log_size", log_sizes, "log_weight", logs[0, :, 0]),
            details={"log_weights": logs[0]},
        )

    return sets.estimate("persistence", fit, FAILURE)
