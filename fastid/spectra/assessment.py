"""A dimension together with what it can be trusted for: sections 3.4 and 4 of the paper."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..estimators.mle import MLEEstimate, mle
from ..estimators.mle_curve import mle_curve
from ..estimators.neighborhoods import distinct_rows
from ..neighbors import Index
from ..options import real_number, whole_number
from ..samples import collected_warnings
from .noise import noise_level, scatter_level, some_rows
from .profiles import Array, as_spectra, refuse_options

DRIVING_SHARE = 1 / 3  # of neighbours' squared distances: see docs/spectra.md
N_QUERIES = 500
N_NEIGHBORHOODS, NEIGHBORHOOD = 20, 40
WIDEST_K = 300
FLAT_RATIO, FLAT_SPAN, LEAST_FLAT_K = 1.1, 3, 5
SPARE = 0.5  # parameters by which a model may pass the estimate


@dataclass(frozen=True, repr=False, eq=False)
class Assessment:
    """The result of `assess`. The noise's fields are None if it cannot be measured."""

    estimate: MLEEstimate
    noise: float | None  # in the samples' unit; for joined parameters, after weighting
    noise_share: float | None  # of the squared distances to the k neighbours
    noise_driven: bool | None
    clean_k: int | None  # the least k, up to 300, at which noise does not drive it
    flat_range: tuple[int, int] | None  # of k, where the curve holds within 10% and is clean
    flat_dimension: float | None

    @property
    def verdict(self) -> str:
        if self.noise_share is None:
            return "unknown: too few rows or columns to measure the noise, or it is not white"
        share = f"{self.noise_share:.0%} of the squared distance between neighbours"
        if not self.noise_driven:
            return f"noise does not drive the estimate ({share})"
        advice = f"try k = {self.clean_k} or more" if self.clean_k else "no larger k escapes it"
        return f"noise drives the estimate, which is too high ({share}); {advice}"

    def to_dict(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "estimate"}
        return self.estimate.to_dict() | own

    def __repr__(self) -> str:
        return f"Assessment(dimension={self.estimate.dimension:.2f}: {self.verdict})"


def _noise_of(parts: list[Array], weights: Array, given: float | None) -> float | None:
    """In the joined samples."""
    if given and given > 3 * (scatter := max(map(scatter_level, parts))):
        raise ValueError(
            f"noise={given:g} is more than the profiles' whole scatter, {scatter:.3g}; give it in "
            "their unit, after any normalising and smoothing"
        )
    levels = [noise_level(part) if given is None else given for part in parts]
    if None in levels:
        return None
    if len(levels) == 1:  # a lone parameter is never weighted
        return levels[0]
    return float(np.hypot.reduce(np.array(levels) * weights) / len(levels) ** 0.5)


def _sample_neighbors(rows: Array, depth: int, n_threads: int | None) -> tuple[Array, Array]:
    """Some rows' distances, from 0 on, and the first few rows' neighbourhoods."""
    index = Index(rows, n_threads=n_threads)
    depth = min(max(depth + 1, NEIGHBORHOOD), index.n_samples)
    distances, indices = index.query(some_rows(rows, N_QUERIES), depth)
    return distances, rows[indices[:: len(indices) // N_NEIGHBORHOODS + 1, :NEIGHBORHOOD]]


def _noise_shares(distances: Array, noise: float, n_columns: int) -> Array:
    """For each k from 1. Noise adds about 2 M sigma^2 to every squared distance."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        shares = np.fmin(2 * n_columns * (noise / distances[:, 1:]) ** 2, 1).mean(axis=0)
    return np.asarray(shares.cumsum() / np.arange(1, len(shares) + 1))


def _checked_locally(noise: float, neighborhoods: Array, distances: Array) -> float | None:
    """White noise has the same level up close.

    A strongly curved manifold fills all components as noise does, but has less there.
    Resampled noise fills too few to be measured, and has more.
    """
    levels = [level for rows in neighborhoods if (level := noise_level(rows)) is not None]
    local = float(np.median(levels)) if levels else noise
    if local > 2 * noise:
        white, near = (
            _noise_shares(distances, s, neighborhoods.shape[-1])[-1] for s in (noise, local)
        )
        return None if white <= DRIVING_SHARE < near else noise
    return local if local < noise / 2 else noise


def _flattest(ks: Array, dimensions: Array) -> tuple[tuple[int, int], float] | None:
    """The widest stretch, in log k, over which the curve holds steady."""
    best, span = None, float(FLAT_SPAN)
    for start in range(len(ks)):
        rest = dimensions[start:]
        length = np.count_nonzero(
            np.maximum.accumulate(rest) <= FLAT_RATIO * np.minimum.accumulate(rest)
        )
        low, high = int(ks[start]), int(ks[start + length - 1])
        if high / low >= span:
            best, span = (
                ((low, high), float(np.average(rest[:length], weights=1 / ks[start:][:length]))),
                high / low,
            )
    return best


def assess(
    profiles: Any,
    k: int = 20,
    *,
    stokes: str | None = None,
    weights: str | ArrayLike = "variance",
    noise: float | None = None,
    **options: Any,
) -> Assessment:
    """`mle` of profiles, with a verdict on whether noise drives it.

    Parameters
    ----------
    profiles : Spectra, or an array of (..., 4, wavelength) or of plain rows
    stokes, weights : as in `Spectra.samples`; by default all parameters, joined
    noise : the deviation in one value of the profiles, before any weights, if it is known
    **options : as in `mle`, but for `axis` and `metric`
    """
    refuse_options(options, "axis", "metric")
    noise = None if noise is None else real_number("noise", noise, above=0, or_equal=True)
    spectra = as_spectra(profiles)
    rows = spectra.samples(stokes, weights)
    estimate, n_threads = mle(rows, k, **options), options.get("n_threads")
    rows = rows.reshape(-1, rows.shape[-1])
    if estimate.n_samples < len(rows):
        with collected_warnings():  # the estimate has given the same
            rows = rows[distinct_rows(rows)]
    level = _noise_of(spectra.parts(stokes), spectra.weights(stokes, weights), noise)
    widest = max(min(WIDEST_K, estimate.n_samples // 4), k)
    share = clean_k = None
    if level is not None:
        distances, neighborhoods = _sample_neighbors(rows, widest, n_threads)
        if noise is None:
            level = _checked_locally(level, neighborhoods, distances[:, : k + 1])
    if level is not None:
        shares = _noise_shares(distances, level, rows.shape[-1])
        clean = np.flatnonzero(shares[2:] <= DRIVING_SHARE)
        share, clean_k = float(shares[k - 1]), int(clean[0]) + 3 if len(clean) else None
    flat = None
    if level is None or clean_k:
        with collected_warnings():  # the estimate has given the same
            curve = mle_curve(rows, widest, sample=4 * N_QUERIES, rng=0, n_threads=n_threads)
        usable = curve.k >= max(clean_k or 0, LEAST_FLAT_K)
        flat = _flattest(curve.k[usable], curve.inverse[usable])
    driven = None if share is None else share > DRIVING_SHARE
    return Assessment(estimate, level, share, driven, clean_k, *(flat or (None, None)))


@dataclass(frozen=True, eq=False)
class ModelCheck:
    """The result of `check_model`."""

    answer: str  # "yes", "no" or "undetermined"
    reason: str
    n_parameters: int
    assessment: Assessment


def check_model(profiles: Any, n_parameters: int, k: int = 20, **options: Any) -> ModelCheck:
    """Whether these profiles vary in enough ways to constrain so many free parameters.

    "yes" is a necessary condition only: a model's parameters may still be degenerate.
    `profiles` may be an Assessment. The options are those of `assess`.
    """
    n_parameters = whole_number("n_parameters", n_parameters, 1)
    found = profiles if isinstance(profiles, Assessment) else assess(profiles, k, **options)
    estimate = found.estimate
    size = f"{estimate.dimension:.1f}"
    if found.noise_driven is not False:
        answer, reason = "undetermined", found.verdict.removeprefix("unknown: ")
    elif n_parameters <= estimate.dimension + SPARE:
        answer, reason = (
            "yes",
            f"the profiles vary in {'at least ' * estimate.lower_bound}{size} ways",
        )
    elif estimate.lower_bound:
        answer, reason = "undetermined", f"{size} is only a lower bound; more profiles are needed"
    else:
        answer, reason = "no", f"the profiles vary in only {size} ways at k = {estimate.k}"
    return ModelCheck(answer, reason, n_parameters, found)
