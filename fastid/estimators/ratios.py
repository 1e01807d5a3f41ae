"""The likelihood of the ratio of a point's distances to two of its neighbours.

For evenly spread points, x = d log(r_far / r_near) has a density in proportion to
exp(-near x) (1 - exp(-x))^(far - near - 1). Gride and MiND both maximise it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .result import Array
from .sets import FLAT

TIED = 2.0**-40  # a smaller logarithm comes from rounding
LEFT_OUT = 1e100  # a logarithm that adds nothing to any sum but the plain one
MOST_STEPS = 100


@dataclass(frozen=True)
class Ratios:
    logs: Array  # [set][point]
    n: Array  # of those kept
    total: Array
    near: int
    n_between: int

    @classmethod
    def of(cls, logs: Array, kept: NDArray[np.bool_], near: int, far: int) -> "Ratios":
        n, total = kept.sum(axis=1), logs.sum(axis=1, where=kept)
        total[(n < 2) | (total <= FLAT * n)] = np.nan
        return cls(np.where(kept, logs, LEFT_OUT), n, total, near, far - near - 1)

    def _terms(self, dimension: Array) -> tuple[Array, Array]:
        """What the neighbours in between add to d times the score, and to its curvature."""
        if not self.n_between:
            return np.zeros_like(dimension), np.zeros_like(dimension)
        x = self.logs * dimension[:, None]
        shares = np.expm1(np.minimum(x, 700))
        np.divide(x, shares, shares)
        x += shares
        return self.n_between * shares.sum(axis=1), self.n_between * np.einsum(
            "ij,ij->i", shares, x
        )

    def solve(self, count: Array) -> tuple[Array, Array]:
        """The best dimension, with `count` as the weight of log d, and its Fisher error.

        d times the score is convex and falls, so Newton's method converges from any start.
        """
        dimension = (
            np.sum(1 / np.arange(self.near, self.near + self.n_between + 1)) * self.n / self.total
        )
        for _ in range(MOST_STEPS):
            added, curved = self._terms(dimension)
            last, dimension = (
                dimension,
                dimension
                * (count + curved)
                / (self.near * self.total * dimension + curved - added),
            )
            # The next step would be the square of this one.
            if not (np.abs(dimension / last - 1) > 1e-7).any():
                break
        return dimension, dimension / np.sqrt(self.n + curved)

    def log_likelihood(self, dimension: Array) -> Array:
        """Up to a constant."""
        between = np.log(-np.expm1(-self.logs * dimension[:, None])).sum(axis=1)
        value: Array = self.n * np.log(dimension) - self.near * self.total * dimension
        value += self.n_between * between
        return value
