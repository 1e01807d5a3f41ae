"""Rules that count principal components by their shares of the variance."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..options import real_number
from .result import Array
from .sets import Fit, Sets
from .spectrum import count_components

ROUNDING = 2.0**-50  # of the largest variance, for each column


@dataclass(frozen=True)
class Variances:
    """The principal variances of sets of rows."""

    shares: Array  # [set][component], falling; 0 where there is only rounding
    total: Array  # of each set
    n_rows: int
    n_columns: int
    centred: bool
    sets: Sets | None  # if the rows themselves are at hand

    @property
    def freedom(self) -> int:
        return self.n_rows - self.centred

    def gaps(self) -> Array:
        """Each variance over the next. Rounding errors have no gaps between them."""
        floored = np.maximum(self.shares, _floor(self.shares))
        return floored[:, :-1] / floored[:, 1:]


def _floor(shares: Array) -> Array:
    floor: Array = shares[:, :1] * (ROUNDING * shares.shape[1])
    return floor


def without_rounding(shares: Array) -> Array:
    return np.where(shares > _floor(shares), shares, 0)


def count_leading(flags: NDArray[np.bool_]) -> NDArray[Any]:
    return np.asarray(np.where(flags.all(axis=1), flags.shape[1], flags.argmin(axis=1)))


def _share(name: str, value: float) -> float:
    return real_number(name, value, above=0, most=1, or_equal=True)


def fukunaga_olsen(variances: Variances, share: float = 0.05) -> Fit:
    """Those above this share of the largest."""
    return Fit(np.sum(variances.shares > _share("share", share) * variances.shares[:, :1], axis=1))


def variance(variances: Variances, share: float = 0.97) -> Fit:
    """The fewest that hold this share of the total."""
    return Fit(np.maximum(count_components(variances.shares, _share("share", share)), 1))


def max_gap(variances: Variances) -> Fit:
    """Those before the largest ratio of one variance to the next."""
    return Fit(np.pad(variances.gaps(), [(0, 0), (0, 1)]).argmax(axis=1) + 1)


def participation(variances: Variances) -> Fit:
    """The square of the sum over the sum of the squares."""
    return Fit(1 / np.square(variances.shares).sum(axis=1))


def kaiser(variances: Variances) -> Fit:
    """Those above the mean."""
    return Fit(np.sum(variances.shares > 1 / variances.shares.shape[1], axis=1))


def broken_stick(variances: Variances) -> Fit:
    """The leading ones that match the pieces of a stick broken at random."""
    n = variances.shares.shape[1]
    pieces = np.cumsum(1 / np.arange(n, 0, -1))[::-1] / n
    return Fit(count_leading(variances.shares >= pieces))


def fan(variances: Variances, gap: float = 10, share: float = 0.8, signal: float = 0.95) -> Fit:
    """Those before a `gap`, or that hold a `share`, less the mean of those past `signal`."""
    shares, n = variances.shares, variances.shares.shape[1]
    n_signal = count_leading(shares.cumsum(axis=1) <= _share("signal", signal)).clip(max=n - 1)
    noise = shares.sum(axis=1, where=np.arange(n) >= n_signal[:, None]) / (n - n_signal)
    cleaned = shares - noise[:, None]
    gaps, held = cleaned[:, :-1] / cleaned[:, 1:], cleaned.cumsum(axis=1)
    ends = held / held[:, -1:] > _share("share", share)
    ends[:, :-1] |= gaps > real_number("gap", gap, above=0)
    # Where the first holds all the signal, the cleaned variances add up to 0.
    dimension = np.where(n_signal == 0, 1, count_leading(~ends).clip(max=n - 1) + 1)
    return Fit(dimension, details={"gaps": gaps[0]})
