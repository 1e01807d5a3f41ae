"""The Hellinger distance between two samples: appendix A.3 of Moon et al. (2016)."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from math import erfc, sqrt
from typing import Any

import numpy as np

from .._ext.statistics import affinities
from ..neighbors import Index
from ..options import Seed, one_of, thread_count, whole_number
from ..samples import as_columns
from .ensemble import LEAST_K, choose_ensemble
from .moments import Array, valid_rows
from .thresholds import resampled_pvalues

TESTS = ("permutation", "bootstrap")
FEWEST_POINTS = LEAST_K + 1
MOST_ENTRIES = 2_000_000  # of lists or counts, held at once
MOST_TESTED = 2048  # values at which each replicate is evaluated
FLAT = 1e-6  # a direction with this share of the widest spread holds only rounding
TIED = 1e-9  # distances this close, relatively, differ by rounding


@dataclass(frozen=True, repr=False)
class HellingerDistance:
    """The result of `hellinger`."""

    distance: float  # H, from 0 to 1
    squared: float  # H squared as estimated, which may fall below 0
    pvalue: float  # that both samples have one distribution
    stderr: float | None  # of `squared`, from the bootstrap test
    test: str
    replicates: int
    n_samples: tuple[int, int]
    n_invalid: int

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        return (
            f"HellingerDistance(distance={self.distance:.3f}, squared={self.squared:.3f}, "
            f"pvalue={self.pvalue:.2g}, test={self.test!r}, n_samples={self.n_samples})"
        )


def _whiten(values: Array, counts: Array) -> Array:
    """To unit covariance, without the directions in which nothing varies.

    The true distance does not depend on the columns' units, but neighbours would.
    """
    scaled = values / np.maximum(np.abs(values).max(axis=0), np.finfo(float).tiny)
    scaled = (scaled - scaled[0])[:, np.ptp(scaled, axis=0) > 0]
    if scaled.size == 0:
        return np.zeros((len(values), 1))
    scaled -= np.average(scaled, axis=0, weights=counts)
    scaled /= scaled.std(axis=0)
    _, spreads, axes = np.linalg.svd(scaled * np.sqrt(counts)[:, None], full_matrices=False)
    kept = spreads > FLAT * spreads[0]
    return np.asarray(scaled @ (axes[kept].T / spreads[kept]))


class _Pooled:
    """The distinct values of both samples, with how often each sample has them."""

    def __init__(self, a: Array, b: Array, n_threads: int | None) -> None:
        self.values, inverse = np.unique(np.vstack([a, b]) + 0.0, axis=0, return_inverse=True)
        inverse = inverse.ravel()
        if a.shape[1] > 1:
            whitened = _whiten(self.values, np.bincount(inverse))
            self.values, merged = np.unique(whitened + 0.0, axis=0, return_inverse=True)
            inverse = merged.ravel()[inverse]
        self.members = np.split(inverse, [len(a)])
        self.counts = np.stack([self.count(members[None]) for members in self.members], axis=1)
        self.totals = self.counts[0].sum(axis=0)
        self.ensemble = choose_ensemble(min(len(a), len(b)), self.values.shape[1])
        self.n_threads = n_threads

    def count(self, members: Array) -> Array:
        """How often each value is in each row of value numbers."""
        n_rows, n_values = len(members), len(self.values)
        places = members + n_values * np.arange(n_rows)[:, None]
        counts = np.bincount(places.ravel(), minlength=n_rows * n_values)
        return counts.astype(np.int32).reshape(n_rows, n_values)

    def lists(self, centres: Array, sets: list[Array], depth: int) -> Iterator[list[Array]]:
        """The nearest `depth` values of each set to each centre, merged; a batch at a time."""
        indexes = [Index(self.values[members], n_threads=self.n_threads) for members in sets]
        batch = max(MOST_ENTRIES // (depth * len(sets)), 1)
        for start in range(0, len(centres), batch):
            queries = self.values[centres[start : start + batch]]
            found = [index.query(queries, min(depth, index.n_samples)) for index in indexes]
            distances = np.hstack([one.distances for one in found])
            numbers = np.hstack([s[one.indices] for s, one in zip(sets, found, strict=True)])
            order = np.argsort(distances, axis=1, kind="stable")
            yield self._prepare(
                *(np.take_along_axis(part, order, 1) for part in (distances, numbers))
            )

    def _prepare(self, distances: Array, numbers: Array) -> list[Array]:
        depth = distances.shape[1]
        as_next = np.pad(distances[:, :-1] >= distances[:, 1:] * (1 - TIED), ((0, 0), (0, 1)))
        ends = np.where(as_next, depth, np.arange(depth))
        ends = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
        tied = as_next | np.roll(as_next, 1, axis=1) | (self.totals[numbers] > 1)
        with np.errstate(under="ignore"):
            reach = np.maximum(distances[:, -1:], np.finfo(float).tiny)
            powers = np.maximum((distances / reach) ** (self.values.shape[1] / 2), 1e-150)
        return [numbers.astype(np.int32), powers, np.where(tied, ends, -1).astype(np.int32)]

    def lists_by_sample(self, centres: Array, depth: int) -> Iterator[list[Array]]:
        """Lists that reach into both samples, however far apart they are."""
        present = self.counts[0] > 0
        sets = [np.flatnonzero(present[0]), np.flatnonzero(present[1] & ~present[0])]
        return self.lists(centres, [members for members in sets if len(members)], depth)

    def affinities(self, lists: list[Array], counts: Array) -> Array:
        numbers, powers, ends = lists
        threads = thread_count(self.n_threads)
        return affinities(numbers, powers, ends, *self.ensemble, counts, threads)


def _draw_counts(pooled: _Pooled, test: str, n_rows: int, rng: np.random.Generator) -> Array:
    if test == "bootstrap":
        drawn = [pooled.count(rng.choice(m, (n_rows, len(m)))) for m in pooled.members]
        return np.stack(drawn, axis=1)
    everyone = np.tile(np.concatenate(pooled.members), (n_rows, 1))
    first = pooled.count(rng.permuted(everyone, axis=1)[:, : len(pooled.members[0])])
    return np.stack([first, pooled.totals - first], axis=1).astype(np.int32)


def _resample(pooled: _Pooled, test: str, replicates: int, rng: np.random.Generator) -> Array:
    """The affinity of the samples, then of each replicate, all by one rule.

    A large set is evaluated at some of its values, chosen without regard to their sample.
    That leaves a permutation test exact, and makes the bootstrap's error a little large.
    """
    n_values, most = len(pooled.values), int(pooled.ensemble.ks[-1])
    sizes = [len(members) for members in pooled.members]
    depth = int(most + 4 * sqrt(most) + 4)
    if test == "permutation":
        depth = min(depth * sum(sizes) // min(sizes), n_values)
    n_centres = min(n_values, MOST_TESTED, max(MOST_ENTRIES // depth, 64))
    centres = np.sort(rng.permutation(n_values)[:n_centres])
    lists = list(
        pooled.lists(centres, [np.arange(n_values)], depth)
        if test == "permutation"
        else pooled.lists_by_sample(centres, depth)
    )
    batch = max(MOST_ENTRIES // sum(sizes), 1)
    batches = (
        pooled.counts
        if start < 0
        else _draw_counts(pooled, test, min(batch, replicates - start), rng)
        for start in range(-batch, replicates, batch)
    )
    shares = [
        np.sum([pooled.affinities(one, counts) for one in lists], axis=0) for counts in batches
    ]
    return np.asarray(np.concatenate(shares) * n_values / n_centres)


def _as_points(data: Any, axis: int) -> tuple[Array, int]:
    samples = as_columns(data, axis)
    valid = valid_rows([samples])
    points = samples.array.reshape(-1, samples.n_columns)[valid].astype(np.float64)
    return points, samples.n_rows - len(points)


def hellinger(
    a: Any,
    b: Any,
    *,
    test: str = "permutation",
    replicates: int = 999,
    rng: Seed = None,
    axis: int = -1,
    n_threads: int | None = None,
) -> HellingerDistance:
    """The Hellinger distance between the distributions of two samples.

    It is the ensemble k-nearest-neighbour estimate of Moon and Hero (2014), with each
    point left out in turn. It is symmetric, and only its p-value is random.

    Parameters
    ----------
    a, b : array-like
        Lists of values, or rows with their features along `axis`. Values may be tied.
        Those that are masked or not finite are left out.
    test : {"permutation", "bootstrap"}
        The second is the paper's: the estimate over its bootstrap error, taken as normal.
        It rejects too seldom.
    replicates : int
        Of either test.
    """
    one_of("test", test, TESTS)
    replicates = whole_number("replicates", replicates, 2, 10**7)
    (first, n_invalid), (second, more_invalid) = _as_points(a, axis), _as_points(b, axis)
    if first.shape[1] != second.shape[1]:
        raise ValueError(f"a has {first.shape[1]} features, but b has {second.shape[1]}")
    if min(len(first), len(second)) < FEWEST_POINTS:
        raise ValueError(
            f"each sample needs at least {FEWEST_POINTS} points, and they have {len(first)} "
            f"and {len(second)}"
        )
    pooled = _Pooled(first, second, n_threads)
    batches = pooled.lists_by_sample(np.arange(len(pooled.values)), int(pooled.ensemble.ks[-1]) + 2)
    squared = 1 - float(sum(pooled.affinities(lists, pooled.counts)[0] for lists in batches))
    observed, *others = _resample(pooled, test, replicates, np.random.default_rng(rng))
    if test == "permutation":
        stderr, pvalue = None, float(resampled_pvalues(-observed, -np.array(others)))
    else:
        stderr = float(np.std(others, ddof=1))
        pvalue = 0.5 * erfc(squared / max(stderr, 1e-12) / sqrt(2))
    return HellingerDistance(
        distance=sqrt(min(max(squared, 0), 1)),
        squared=squared,
        pvalue=pvalue,
        stderr=stderr,
        test=test,
        replicates=replicates,
        n_samples=(len(first), len(second)),
        n_invalid=n_invalid + more_invalid,
    )
