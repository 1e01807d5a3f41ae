"""The linear dimension: how many principal components hold a share of the variance."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..options import real_number, thread_count
from .neighborhoods import find_neighborhoods
from .result import Estimate
from .spectrum import count_components, whole_shares

if TYPE_CHECKING:
    from astropy.table import Table
    from matplotlib.axes import Axes


def _check_share(variance: object) -> float:
    return real_number("variance", variance, above=0, most=1)


@dataclass(frozen=True, repr=False, eq=False)
class PCAEstimate(Estimate):
    """The result of `pca_dimension`."""

    dimension: Any  # an int, or a tuple of them for several shares
    variance: float | tuple[float, ...]
    shares: NDArray[np.float64] = field(repr=False)  # of each component, largest first

    def at(self, variance: float) -> int:
        """The dimension for another share of the variance."""
        return int(count_components(self.shares[None], _check_share(variance))[0])

    def to_table(self) -> "Table":
        from astropy.table import Table

        columns = np.arange(len(self.shares)) + 1, self.shares, self.shares.cumsum()
        return Table(columns, names=("component", "share", "cumulative"), meta=self.to_dict())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the share held against the number of components."""
        from ..plot import draw_shares

        return draw_shares(self.shares, {v: self.at(v) for v in np.ravel(self.variance)}, ax)

    def __repr__(self) -> str:
        return self._repr(f"dimension={self.dimension}, variance={self.variance}")


def pca_dimension(
    X: Any,
    variance: float | Sequence[float] = 0.97,
    *,
    axis: int = -1,
    n_threads: int | None = None,
) -> PCAEstimate:
    """The fewest principal components of X that hold at least this share of its variance.

    Several shares give a tuple, from one decomposition. Rows that are masked, not finite
    or repeated are left out, with one FastidWarning.
    """
    several, threads = np.ndim(variance) == 1, thread_count(n_threads)
    wanted = tuple(map(_check_share, np.asarray(variance).tolist() if several else [variance]))
    rows = find_neighborhoods(X, axis, threads)
    points = rows.require_coordinates("PCA")
    rows.require_rows(2, "PCA")
    shares, _ = whole_shares(points, threads)
    counts = tuple(int(count_components(shares[None], share)[0]) for share in wanted)
    rows.warn()
    return PCAEstimate(
        **rows.counts(),
        dimension=counts if several else counts[0],
        variance=wanted if several else wanted[0],
        shares=shares,
    )
