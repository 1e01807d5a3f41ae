"""Means and scatter matrices, and the correlations that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._ext.statistics import moments
from ..samples import Samples, as_samples, warn

Array = NDArray[Any]

SAFE_SCATTER = 1e-250, 1e250
# An eigenvalue of a correlation matrix below this, for each column, is rounding.
SINGULAR = 1e-14


class Unidentifiable(ValueError):
    """The rows are too few, or the columns too dependent, for correlations to be told."""


@dataclass(frozen=True, eq=False)
class Moments:
    n: int
    mean: Array
    scatter: Array  # the sums of products of the rows less their mean

    @classmethod
    def of(cls, selections: Sequence[tuple[Array, Array]], n_threads: int) -> "Moments":
        """Each selection is rows, as `Samples.runs` gives them, and int32 numbers among them."""
        n, width = len(selections[0][1]), sum(rows.shape[-1] for rows, _ in selections)
        if n == 0:
            return cls(0, np.zeros(width), np.zeros((width, width)))
        return cls(n, *moments(selections, n_threads))

    @classmethod
    def of_rows(cls, X: Any) -> "Moments":
        """Of a 2-D array of finite numbers, small enough for one thread."""
        samples = as_samples(X, -1)
        return cls.of([(samples.runs(), np.arange(samples.n_rows, dtype=np.int32))], 1)

    def to_sums(self) -> Array:
        """The sums of products of the rows with a 1 before them. Those of several sets add."""
        row = np.r_[1, self.mean]
        return np.asarray(self.n * np.outer(row, row) + np.pad(self.scatter, (1, 0)))

    @classmethod
    def from_sums(cls, sums: Array) -> "Moments":
        mean = sums[0, 1:] / max(sums[0, 0], 1)
        return cls(round(sums[0, 0]), mean, sums[1:, 1:] - sums[0, 0] * np.outer(mean, mean))

    def require(self, least_rows: int, sets: dict[str, slice]) -> None:
        """Raises Unidentifiable unless each named set of columns has full rank."""
        if self.n < least_rows:
            raise Unidentifiable(
                f"{len(self.mean)} columns need at least {least_rows} rows, and there are "
                f"{self.n}; give more rows or fewer columns"
            )
        for name, columns in sets.items():
            scatter = self.scatter[columns, columns]
            constant = np.flatnonzero(scatter.diagonal() <= 0)
            if len(constant):
                raise Unidentifiable(f"column {constant[0]} of {name} is constant; drop it")
            correlation = to_correlation(scatter)
            try:
                np.linalg.cholesky(correlation - SINGULAR * len(scatter) * np.eye(len(scatter)))
            except np.linalg.LinAlgError:
                loadings = np.abs(np.linalg.eigh(correlation)[1][:, 0])
                involved = ", ".join(map(str, np.flatnonzero(loadings > 1e-3)[:10]))
                raise Unidentifiable(
                    f"{name} is singular: its columns {involved} are linearly dependent; drop one"
                ) from None


def to_correlation(scatter: Array) -> Array:
    """For one matrix or a stack. A constant column is left uncorrelated with the rest."""
    scales = np.sqrt(np.maximum(np.diagonal(scatter, axis1=-2, axis2=-1), np.finfo(float).tiny))
    correlation = scatter / scales[..., None] / scales[..., None, :]
    np.einsum("...ii->...i", correlation)[...] = 1
    return np.asarray(correlation)


def principal_axes(rows: Array) -> tuple[Array, Array, Array]:
    """The mean, the variances from the largest, and the axes as columns."""
    moments = Moments.of_rows(rows)
    variances, axes = np.linalg.eigh(moments.scatter / max(moments.n - 1, 1))
    return moments.mean, np.maximum(variances[::-1], 0), axes[:, ::-1]


def valid_rows(sets: Sequence[Samples]) -> Array:
    """Flags the rows that are usable in every set, and warns of the others."""
    valid = np.ones(sets[0].n_rows, bool)
    for samples in sets:
        valid &= np.ravel(np.isfinite(samples.array).all(axis=-1))
        if (masked := samples.masked_rows()) is not None:
            valid &= ~masked
        if not valid.any():
            raise ValueError(f"no row can be used: {samples.describe_invalid()}")
    if not valid.all():
        n_invalid = np.count_nonzero(~valid)
        warn(f"left out {n_invalid:,} invalid (masked or not finite) rows of {len(valid):,}")
    return valid


def measure(sets: Sequence[Samples], n_threads: int) -> tuple[Moments, Array | float]:
    """The moments of the valid rows, and the units that their columns are in.

    Repeats are kept: to a correlation they are ordinary observations.
    """
    which = np.arange(sets[0].n_rows, dtype=np.int32)
    if all(samples.mask is None for samples in sets):
        found = Moments.of([(samples.runs(), which) for samples in sets], n_threads)
        if _is_safe(found):
            return found, 1.0
    valid = valid_rows(sets)
    if not valid.all():
        found = Moments.of([(samples.runs(), which[valid]) for samples in sets], n_threads)
        if _is_safe(found):
            return found, 1.0
    rows = np.hstack([s.array.reshape(-1, s.n_columns)[valid] for s in sets], dtype=np.float64)
    units = np.ldexp(0.5, np.frexp(np.abs(rows).max(axis=0))[1])
    return Moments.of([((rows / units)[None], which[: len(rows)])], n_threads), units


def _is_safe(found: Moments) -> bool:
    """Whether all was finite, and no square came near the ends of float64."""
    variances = found.scatter.diagonal()
    return bool(np.all((SAFE_SCATTER[0] < variances) & (variances < SAFE_SCATTER[1])))
