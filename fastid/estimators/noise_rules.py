"""Rules that count the principal components that stand above independent, equal noise."""

from functools import lru_cache
from math import lgamma, log, pi, sqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..options import Seed, generator, one_of, real_number, whole_number
from .result import Array
from .sets import Fit, Sets
from .variance_rules import Variances, count_leading, without_rounding

# The values that a Tracy-Widom variable (real case) passes with each chance.
TRACY_WIDOM = {0.1: 0.4501, 0.05: 0.9793, 0.01: 2.0234, 0.005: 2.4223, 0.001: 3.2722}
EPSILON = np.finfo(float).eps


def _padded(shares: Array, length: int) -> Array:
    return np.pad(shares, [(0, 0), (0, length - shares.shape[1])])


def _aspect(variances: Variances) -> tuple[float, float]:
    """The shorter side of the data over the longer, and the longer over the rows."""
    shorter, longer = sorted((variances.freedom, variances.n_columns))
    return shorter / longer, longer / variances.freedom


@lru_cache(64)
def noise_median(aspect: float) -> float:
    """Of the variances of unit noise, by the Marchenko-Pastur law: it is smooth in this angle."""
    edges = np.linspace(0, 0.9 * pi, 20_001)
    middles = (edges[1:] + edges[:-1]) / 2
    density = np.sin(middles) ** 2 / (1 + aspect + 2 * sqrt(aspect) * np.cos(middles))
    angle = np.interp(0.5, density.cumsum() * (2 / pi * edges[1]), edges[1:])
    return float(1 + aspect + 2 * sqrt(aspect) * np.cos(angle))


def _significant(variances: Variances) -> Array:
    """The shares, with 0 for those that a sum over the rows could have made by rounding."""
    shares = variances.shares[:, : variances.freedom]
    longer = max(variances.n_rows, variances.n_columns)
    return np.where(shares > shares[:, :1] * (longer * EPSILON), shares, 0)


def _given_noise(variances: Variances, noise_variance: float) -> Array:
    return real_number("noise_variance", noise_variance, above=0, or_equal=True) / variances.total


def _noise(variances: Variances, noise_variance: float | None) -> tuple[Array, dict[str, Any]]:
    """As a share of each set's variance, and for the details."""
    if noise_variance is not None:
        return _given_noise(variances, noise_variance), {"noise_variance": noise_variance}
    shares, (aspect, stretch) = _significant(variances), _aspect(variances)
    last = np.count_nonzero(shares, axis=1, keepdims=True) - 1
    median = np.take_along_axis(shares, np.hstack([last // 2, (last + 1) // 2]), 1).mean(axis=1)
    noise = median / (noise_median(aspect) * stretch)
    return noise, {"noise_variance": noise[0] * variances.total[0]}


def _above_noise(variances: Variances, noise_variance: float | None, factor: float) -> Fit:
    noise, details = _noise(variances, noise_variance)
    return Fit(np.sum(_significant(variances) > factor * noise[:, None], axis=1), details=details)


def marchenko_pastur(variances: Variances, noise_variance: float | None = None) -> Fit:
    """Those above the largest that noise alone gives in a large sample."""
    edge = (1 + sqrt(variances.n_columns / variances.freedom)) ** 2
    return _above_noise(variances, noise_variance, edge)


def gavish_donoho(variances: Variances, noise_variance: float | None = None) -> Fit:
    """Those whose keeping lowers the squared error of the denoised data."""
    aspect, stretch = _aspect(variances)
    squared = 2 * (aspect + 1) + 8 * aspect / (aspect + 1 + sqrt(aspect**2 + 14 * aspect + 1))
    return _above_noise(variances, noise_variance, squared * stretch)


def denoised(variances: Variances, noise_variance: ArrayLike | None = None) -> Fit:
    """The fewest that leave out no more than the noise, which may be given for each column."""
    mean = None if noise_variance is None else float(np.mean(noise_variance))  # type: ignore[arg-type]
    if np.ndim(noise_variance) and np.size(noise_variance) != variances.n_columns:  # type: ignore[arg-type]
        raise ValueError(f"noise_variance needs one value, or {variances.n_columns}")
    noise, details = _noise(variances, mean)
    tails = variances.shares[:, ::-1].cumsum(axis=1)
    count = np.sum(tails > variances.n_columns * noise[:, None], axis=1).clip(min=1)
    return Fit(count, details=details if mean is None else {"noise_variance": noise_variance})


def _noise_beside(spikes: Array, rest: Array, n_others: int, n: int) -> Array:
    """The noise, given back what the signals' variances have drawn from the others."""
    noise = rest / n_others
    for _ in range(30):
        half = (spikes + noise[:, None] * (1 - n_others / n)) / 2
        signals = half + np.sqrt(np.maximum(half**2 - spikes * noise[:, None], 0))
        last, noise = noise, (rest + np.sum(spikes - signals, axis=1)) / n_others
        if not (np.abs(noise - last) > 1e-5 * last).any():
            break
    return noise


def kritchman_nadler(
    variances: Variances, noise_variance: float | None = None, alpha: float = 0.05
) -> Fit:
    """The leading ones that a Tracy-Widom test at level `alpha` tells from noise."""
    if alpha not in TRACY_WIDOM:
        raise ValueError(f"alpha must be one of {', '.join(map(str, TRACY_WIDOM))}, not {alpha!r}")
    shares, n, p = variances.shares, variances.freedom, variances.n_columns
    counts, going = np.zeros(len(shares), np.int64), np.arange(len(shares))
    tails = shares[:, ::-1].cumsum(axis=1)[:, ::-1]
    for found in range(min(n, p) - 1):
        if noise_variance is None:
            noise = _noise_beside(shares[going, :found], tails[going, found], p - found, n)
        else:
            noise = _given_noise(variances, noise_variance)[going]
        rows, columns = sqrt(n - 0.5), sqrt(p - found - 0.5)
        width = TRACY_WIDOM[alpha] * (1 / rows + 1 / columns) ** (1 / 3)
        largest = noise * (rows + columns) * (rows + columns + width) / n
        going = going[shares[going, found] > np.maximum(largest, 0)]
        counts[going] += 1
        if not len(going):
            break
    return Fit(counts)


def minka(variances: Variances) -> Fit:
    """The number with the most evidence under probabilistic PCA, by Laplace's approximation."""
    n, p = variances.n_rows, variances.n_columns
    values = variances.shares / variances.shares[:, :1]
    ranks, n_zeros = np.count_nonzero(values, axis=1), p - values.shape[1]
    tails = values[:, ::-1].cumsum(axis=1)[:, ::-1]
    evidence = np.full((len(values), max(ranks.max() - 1, 1)), -np.inf)

    def sum_logs(terms: Array) -> Array:
        sums: Array = np.log(np.maximum(terms, np.finfo(float).tiny)).sum(axis=1)
        return sums

    # What each kept component adds for good: its prior, its fit, and its part of the Hessian.
    settled = np.zeros(len(values))
    for k in range(1, ranks.max()):
        last, noise, left = values[:, k - 1 : k], tails[:, k : k + 1] / (p - k), p - k
        settled += lgamma((left + 1) / 2) - (left + 1) / 2 * log(pi) - log(2)
        settled += (left + 1) / 2 * log(2 * pi / n) - (n + n_zeros) / 2 * sum_logs(last)
        settled -= (
            sum_logs(last - values[:, k:]) + sum_logs(1 / last - 1 / values[:, : k - 1])
        ) / 2
        open_part = n * sum_logs(noise) + sum_logs(1 / noise - 1 / values[:, :k])
        evidence[:, k - 1] = np.where(k < ranks, settled - left / 2 * open_part, -np.inf)
    return Fit(evidence.argmax(axis=1) + 1, details={"log_evidence": evidence[0, : ranks[0] - 1]})


def _rows(variances: Variances, rule: str) -> Sets:
    if variances.sets is None:
        raise ValueError(f"the {rule} rule needs the samples, not only their variances")
    return variances.sets


def _permutation(variances: Variances, rng: "np.random.Generator") -> NDArray[np.int32]:
    columns = [rng.permutation(variances.n_rows) for _ in range(variances.n_columns)]
    return np.ascontiguousarray(np.array(columns, np.int32).T + 1)


def _sign_flip(variances: Variances, rng: "np.random.Generator") -> NDArray[np.int32]:
    rows = np.arange(1, variances.n_rows + 1, dtype=np.int32)[:, None]
    return np.where(rng.random((variances.n_rows, variances.n_columns)) < 0.5, -rows, rows)


SHUFFLES = {"permute": _permutation, "signflip": _sign_flip}


def parallel(
    variances: Variances,
    replicates: int = 100,
    quantile: float = 0.95,
    null: str = "permute",
    rng: Seed = None,
) -> Fit:
    """The leading ones above this quantile of theirs in copies with the columns shuffled."""
    sets, draws = _rows(variances, "parallel"), generator(rng)
    one_of("null", null, list(SHUFFLES))
    quantile = real_number("quantile", quantile, above=0, most=1)
    copies = []
    for _ in range(whole_number("replicates", replicates, 1)):
        shares, squares = sets.shares(variances.centred, shuffle=SHUFFLES[null](variances, draws))
        sizes = np.nan_to_num(squares / variances.freedom / variances.total, nan=1)
        copies.append(without_rounding(shares) * sizes[:, None])
    return Fit(count_leading(variances.shares > np.quantile(copies, quantile, axis=0)))


def _match_bulk(values: Array, inside: NDArray[np.bool_]) -> Array:
    """The mean, aspect and two edges of the Marchenko-Pastur law with these values' moments."""
    mean = values.sum(axis=1, where=inside) / inside.sum(axis=1)
    aspect = np.sum(values**2, axis=1, where=inside) / inside.sum(axis=1) / mean**2 - 1
    return np.array([mean, aspect, *(mean * (1 + np.array([[-1], [1]]) * np.sqrt(aspect)) ** 2)])


def sc_rmt(variances: Variances, rng: Seed = None) -> Fit:
    """Those of the standardised rows above the edge of a bulk that is fitted to them."""
    sets, n = _rows(variances, "sc_rmt"), variances.n_rows
    values = n * sets.shares(True, True)[0]
    shuffled = n * _padded(sets.shares(True, True, _permutation(variances, generator(rng)))[0], n)

    def refit(bulk: Array) -> Array:
        return _match_bulk(values, (values > bulk[2, :, None]) & (values < bulk[3, :, None]))

    last = _match_bulk(shuffled, np.ones(shuffled.shape, bool))
    bulk = refit(last)
    for _ in range(1000):
        moving = np.abs(1 - bulk[3] / last[3]) > 1e-3
        if not moving.any():
            break
        last, bulk = np.where(moving, bulk, last), np.where(moving, refit(bulk), bulk)
    _, aspect, _, edge = refit(bulk)
    threshold = edge + n ** (-2 / 3) * aspect**1.5 * (1 + np.sqrt(aspect)) ** (4 / 3)
    count = np.sum(values > threshold[:, None], axis=1)
    return Fit(
        count if np.isfinite(threshold).all() else count + 0 * threshold,
        details={"threshold": threshold[0]},
    )
