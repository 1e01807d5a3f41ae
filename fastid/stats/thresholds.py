"""Significance of correlations among independent Gaussian samples."""

from math import asin, log, log1p, sin, sqrt, tan

import numpy as np

from ..options import real_number, whole_number
from .moments import Array

# A shifted gamma distribution that is close to Tracy and Widom's (Chiani 2014).
GAMMA_SHAPE, GAMMA_SCALE, GAMMA_SHIFT = 46.446, 0.186054, 9.84801


def check_alpha(alpha: float) -> float:
    return real_number("alpha", alpha, above=0, most=0.6)


def correlation_threshold(
    n_samples: float, n_pairs: int, alpha: float = 0.05, *, n_conditioned: int = 0
) -> float:
    """The correlation that any of `n_pairs` null ones passes with the chance `alpha`.

    This is the screening threshold of Hero and Rajaratnam (2011). For partial
    correlations, `n_conditioned` is the number of other variables.
    """
    from scipy.special import betainccinv

    freedom = real_number("n_samples", n_samples, above=n_conditioned + 2) - 2 - n_conditioned
    chance = -log1p(-check_alpha(alpha)) / whole_number("n_pairs", n_pairs, 1)
    return sqrt(betainccinv(0.5, freedom / 2, chance))


def freedom_at_threshold(threshold: float, n_pairs: int, alpha: float) -> float:
    """The n_samples - n_conditioned - 2 for which this is the screening threshold."""
    from scipy.special import btdtrib

    return 2 * float(btdtrib(0.5, 1 + log1p(-alpha) / n_pairs, threshold**2))


def wilks_pvalues(correlations: Array, n: int, n_x: int, n_y: int) -> Array:
    """That each correlation and those after it are all zero, by Rao's F."""
    from scipy.special import fdtrc

    dropped = np.arange(len(correlations))
    a, b = n_x - dropped, n_y - dropped
    t = np.sqrt(np.where(a * b > 2, ((a * b) ** 2 - 4) / np.maximum(a**2 + b**2 - 5, 1), 1))
    freedom = (n - 1 - (n_x + n_y + 1) / 2) * t - a * b / 2 + 1
    with np.errstate(divide="ignore", over="ignore"):
        log_lambdas = np.cumsum(np.log1p(-(correlations[::-1] ** 2)))[::-1]
        return np.asarray(fdtrc(a * b, freedom, np.expm1(-log_lambdas / t) * freedom / (a * b)))


def _roy_scaling(n: int, n_x: int, n_y: int) -> tuple[float, float]:
    """Johnstone's centre and scale for the logit of the largest squared correlation."""
    g, f = (2 * asin(sqrt((size - 0.5) / (n - 2))) for size in sorted((n_x, n_y)))
    spread = (16 / ((n - 2) ** 2 * sin(f + g) ** 2 * sin(f) * sin(g))) ** (1 / 3)
    return 2 * log(tan((f + g) / 2)), spread


def roy_pvalue(correlation: float, n: int, n_x: int, n_y: int) -> float:
    """That the largest correlation is this large by chance. Exact for a single column."""
    from scipy.special import betaincc, gammaincc, logit

    if min(n_x, n_y) == 1:
        return float(betaincc(n_x * n_y / 2, (n - 1 - n_x * n_y) / 2, correlation**2))
    centre, spread = _roy_scaling(n, n_x, n_y)
    standard = (logit(correlation**2) - centre) / spread
    return float(gammaincc(GAMMA_SHAPE, max(standard + GAMMA_SHIFT, 0) / GAMMA_SCALE))


def roy_threshold(n: int, n_x: int, n_y: int, alpha: float) -> float:
    from scipy.special import betainccinv, expit, gammainccinv

    if min(n_x, n_y) == 1:
        return sqrt(betainccinv(n_x * n_y / 2, (n - 1 - n_x * n_y) / 2, alpha))
    centre, spread = _roy_scaling(n, n_x, n_y)
    standard = GAMMA_SCALE * gammainccinv(GAMMA_SHAPE, alpha) - GAMMA_SHIFT
    return sqrt(expit(centre + spread * standard))


def resampled_pvalues(observed: Array | float, null: Array) -> Array:
    """`null` has the replicates first. The observation counts as one of them."""
    as_large = null >= np.asarray(observed) - 1e-12 * np.abs(observed)
    return np.asarray((1 + as_large.sum(axis=0)) / (1 + len(null)))


def resampled_threshold(null: Array, alpha: float, highest: float = 1.0) -> float:
    """What an observation must pass for its resampled p-value to be at most alpha."""
    rank = int(alpha * (len(null) + 1) + 1e-9)
    return float(np.sort(null)[-rank]) if rank else highest
