"""The maximum-likelihood dimension against k, which sets the scale."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..options import Progress, Seed, thread_count, whole_number
from .neighborhoods import find_neighborhoods
from .result import Estimate

if TYPE_CHECKING:
    from astropy.table import Table
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class MLECurve(Estimate):
    """The result of `mle_curve`."""

    k: NDArray[np.int64] = field(repr=False)
    inverse: NDArray[np.float64] = field(repr=False)  # eq. 5
    direct: NDArray[np.float64] = field(repr=False)  # eq. 4
    n_queries: int

    def to_table(self) -> "Table":
        from astropy.table import Table

        columns = {"k": self.k, "inverse": self.inverse, "direct": self.direct}
        return Table(columns, meta=self.to_dict())

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draws both averages on a log k axis. A label tells curves on one `ax` apart."""
        from ..plot import draw_curve

        return draw_curve(self.k, self.inverse, self.direct, ax, label)

    def __repr__(self) -> str:
        return self._repr(
            f"k={self.k[0]}..{self.k[-1]}, inverse={self.inverse[0]:.3f}..{self.inverse[-1]:.3f}"
        )


def affordable_k(n_queries: int) -> int:
    """A k_max that takes about a second, until the rows are so many that no k does."""
    return max(10_000_000 // max(n_queries, 1), 30)


def mle_curve(
    X: Any,
    k_max: int | None = None,
    *,
    sample: float | None = None,
    rng: Seed = None,
    metric: str = "euclidean",
    method: str = "auto",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> MLECurve:
    """`mle` with both averages at every k from 3 to `k_max`, in one pass.

    `k_max` may be up to one less than the number of distinct rows. That is the default
    up to about 3,000 rows; beyond, it is 10 million over the number of rows queried,
    and at least 30. A k at which every row's neighbours tie is left out of the curve.
    The other parameters are those of `mle`.
    """
    threads = thread_count(n_threads)
    rows = find_neighborhoods(X, axis, threads, metric)
    n_queries = rows.count_queries(sample)
    if k_max is None:
        k_max = max(min(affordable_k(n_queries), rows.most_neighbors), 3)
    k_max = whole_number("k_max", k_max, 3)
    source = rows.source(k_max, method, n_queries, rng)
    inverse, direct, tied_share = source.curve(k_max, threads, progress)
    defined = np.isfinite(inverse)
    if not defined.any():
        raise ValueError(f"every row's {k_max} neighbours are tied at one distance; raise k_max")
    rows.warn(tied_share)
    return MLECurve(
        **rows.counts(),
        k=np.arange(3, k_max + 1)[defined],
        inverse=inverse[defined],
        direct=direct[defined],
        n_queries=n_queries,
    )
