"""The dimension against the scale, which noise raises at one end and curvature at the other."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..options import Progress, Seed, generator, one_of, share_of_progress, whole_number
from .gride import fit_gride
from .result import Array, Estimate
from .sets import ManySets, Sets, WholeSet, find_sets
from .two_nn import fit_ratios

if TYPE_CHECKING:
    from astropy.table import Table
    from matplotlib.axes import Axes

WAYS = ("gride", "decimation")
FEWEST_ROWS = 20  # in a subsample
LARGEST_SMALL_SET = 400  # beyond it a search is faster than all the distances
MOST_SEARCHES, MOST_SMALL_SETS = 32, 2000  # at each scale


@dataclass(frozen=True, repr=False, eq=False)
class ScaleCurve(Estimate):
    """The result of `scale_curve`, from the smallest scale up."""

    by: str
    count: NDArray[np.int64] = field(repr=False)  # the further rank, or the subsamples' size
    radius: Array = field(repr=False)  # the mean distance to the further neighbour
    dimension: Array = field(repr=False)
    stderr: Array = field(repr=False)

    def to_table(self) -> "Table":
        from astropy.table import Table

        names = "count", "radius", "dimension", "stderr"
        return Table({name: getattr(self, name) for name in names}, meta=self.to_dict())

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        from ..plot import draw_scales

        return draw_scales(self.radius, self.dimension, self.stderr, label or self.by, ax)

    def __repr__(self) -> str:
        return self._repr(f"by={self.by!r}, dimension={np.round(self.dimension, 2).tolist()}")


def by_gride(sets: Sets, n_scales: int) -> list[tuple[int, Any]]:
    """The further rank and the fit at each scale."""
    ranks = [2**scale for scale in range(n_scales + 1)]
    distances = sets.distances(ranks)
    with np.errstate(all="ignore"):
        return [
            (ranks[i + 1], fit_gride(distances[i], distances[i + 1], ranks[i], ranks[i + 1]))
            for i in range(n_scales)
        ]


def _first_two(whole: WholeSet, parts: NDArray[np.int32]) -> Array:
    """The distances to the first two neighbours within each part, as [rank][part][point]."""
    rows, size = whole.rows, parts.shape[1]
    if size == whole.size:
        return whole.distances([1, 2])
    if size <= LARGEST_SMALL_SET:
        return ManySets(rows, whole.n_threads, None, parts[:MOST_SMALL_SETS]).distances([1, 2])
    points = rows.require_samples("decimation")
    subsets = (
        replace(rows, points=points.subset(part), search=None, n_samples=size)
        for part in parts[:MOST_SEARCHES]
    )
    return np.hstack([WholeSet(one, whole.n_threads, None).distances([1, 2]) for one in subsets])


def _by_decimation(whole: WholeSet, n_scales: int, rng: Seed) -> Iterator[tuple[Any, ...]]:
    distinct, draws = whole.rows.require_samples("decimation").distinct_rows(), generator(rng)
    progress, whole.progress = whole.progress, None
    for scale in range(n_scales):
        share_of_progress(progress, scale / n_scales, 1)
        size = whole.size >> scale
        parts = draws.permutation(distinct)[: size << scale].reshape(-1, size)
        first, second = _first_two(whole, parts)
        # Unlike the line's slope, this is unbiased in small subsamples.
        fit = fit_ratios(first, second, 0.1, "likelihood")
        defined = np.isfinite(fit.dimension)
        if fit.stderr is not None and (n := defined.sum()):
            values = fit.dimension[defined]
            spread = max(fit.stderr[defined].mean(), values.std(ddof=1) if n >= 8 else 0)
            yield size, second.mean(), values.mean(), spread / np.sqrt(n)


def scale_curve(
    X: Any,
    by: str = "gride",
    *,
    n_scales: int | None = None,
    rng: Seed = None,
    metric: str = "euclidean",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> ScaleCurve:
    """The dimension of X, with its error, at scales that each hold twice as many rows.

    Read the dimension from a plateau. A scale whose distances all tie is left out. X and the last
    four parameters are as in `mle`.

    Parameters
    ----------
    by : {"gride", "decimation"}
        `gride` at the ranks 1 and 2, 2 and 4, and so on; or `two_nn` on all the rows, then on
        halves, quarters and so on, drawn with `rng`.
    n_scales : int, optional
        By default 8 for Gride, and for decimation as many as leave 20 rows; fewer if the rows
        run out.
    """
    one_of("by", by, WAYS)
    whole = find_sets(X, metric, axis, n_threads, progress)
    assert isinstance(whole, WholeSet)
    wanted = 8 if by == "gride" else 64
    if n_scales is not None:
        wanted = whole_number("n_scales", n_scales, 1)
    whole.require_size(3 if by == "gride" else FEWEST_ROWS, f"a curve by {by}")
    with np.errstate(all="ignore"):
        if by == "gride":
            fits = by_gride(whole, min(wanted, max(whole.rows.most_neighbors.bit_length() - 1, 1)))
            lines = [
                (rank, fit.details["radius"], fit.dimension[0], fit.stderr[0])
                for rank, fit in fits
                if np.isfinite(fit.dimension[0])
            ]
        else:
            most = (whole.size // FEWEST_ROWS).bit_length()
            lines = list(_by_decimation(whole, min(wanted, most), rng))
    if not lines:
        raise ValueError("the neighbours are tied at every scale, so no dimension can be found")
    whole.rows.warn(whole.tied_share)
    count, radius, dimension, stderr = map(np.array, zip(*lines, strict=True))
    return ScaleCurve(
        **whole.rows.counts(), by=by, count=count, radius=radius, dimension=dimension, stderr=stderr
    )
