"""What the results of all estimators share."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..io import local_table, rows_table

if TYPE_CHECKING:
    from astropy.table import Table
    from matplotlib.axes import Axes

Array = NDArray[np.float64]


@dataclass(frozen=True, repr=False, eq=False)
class Estimate:
    n_samples: int  # distinct, valid rows
    n_duplicates: int
    n_invalid: int

    def to_dict(self) -> dict[str, Any]:
        """Every field but the arrays."""
        return {entry.name: getattr(self, entry.name) for entry in fields(self) if entry.repr}

    def _repr(self, summary: str) -> str:
        return (
            f"{type(self).__name__}({summary}, n_samples={self.n_samples}, "
            f"n_duplicates={self.n_duplicates}, n_invalid={self.n_invalid})"
        )


class Curve(NamedTuple):
    """What an estimate was read from."""

    x_name: str
    x: NDArray[Any]
    y_name: str
    y: NDArray[Any]


@dataclass(frozen=True, repr=False, eq=False)
class DimensionEstimate(Estimate):
    """The result of `two_nn`, `gride`, `tle` and the other estimators without a type of their own.

    Each function's docstring says which of the optional fields it fills.
    """

    estimator: str
    dimension: Any  # a float, or an int for the methods that give whole numbers
    stderr: float | None  # sampling error only, where a tested formula exists
    local: NDArray[Any] | None = field(repr=False)  # shaped like X less its feature axis
    curve: Curve | None = field(repr=False)
    details: Mapping[str, Any] = field(repr=False)

    def to_table(self) -> "Table":
        """The local values or the curve; with neither, one line of the fields."""
        from astropy.table import Table

        if self.local is not None:
            return local_table(self.local, self.to_dict())
        if self.curve is None:
            return rows_table([self.to_dict()], {})
        return Table(dict([self.curve[:2], self.curve[2:]]), meta=self.to_dict())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the local values, as a map if they are 2-D, or else the curve."""
        from ..plot import draw_local, draw_points

        if self.local is not None:
            return draw_local(self.local, self.dimension, f"Local dimension ({self.estimator})", ax)
        if self.curve is None:
            raise ValueError(f"{self.estimator} gives one number, so there is nothing to draw")
        return draw_points(*self.curve, f"{self.estimator}: {np.round(self.dimension, 2)}", ax)

    def __repr__(self) -> str:
        error = "" if self.stderr is None else f" ± {self.stderr:.2g}"
        return self._repr(f"{self.estimator}, dimension={np.round(self.dimension, 3)}{error}")
