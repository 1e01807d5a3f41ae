"""The number of principal components that matter, by any of fourteen rules."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..options import Seed, one_of
from ..samples import warn
from . import noise_rules, variance_rules
from .result import Curve, DimensionEstimate
from .sets import Fit, Sets, find_sets
from .variance_rules import Variances, without_rounding

RULES: dict[str, Callable[..., Fit]] = {
    "fukunaga_olsen": variance_rules.fukunaga_olsen,
    "variance": variance_rules.variance,
    "max_gap": variance_rules.max_gap,
    "participation": variance_rules.participation,
    "kaiser": variance_rules.kaiser,
    "broken_stick": variance_rules.broken_stick,
    "fan": variance_rules.fan,
    "marchenko_pastur": noise_rules.marchenko_pastur,
    "gavish_donoho": noise_rules.gavish_donoho,
    "denoised": noise_rules.denoised,
    "kritchman_nadler": noise_rules.kritchman_nadler,
    "minka": noise_rules.minka,
    "parallel": noise_rules.parallel,
    "sc_rmt": noise_rules.sc_rmt,
}
RANDOM_RULES = "parallel", "sc_rmt"
FAILURE = "no variances lie where noise would put them, so no bulk can be fitted; use another rule"


def apply_rule(variances: Variances, rule: str, options: dict[str, Any]) -> Fit:
    found = RULES[rule](variances, **options)
    first = replace(variances, shares=variances.shares[:1])
    values = first.shares[0] * variances.total[0]
    return replace(
        found,
        curve=Curve("component", np.arange(len(values)) + 1, "variance", values),
        details={"gaps": first.gaps()[0], **found.details},
    )


def rank_of_variances(values: Any, n_rows: int, rule: str, options: dict[str, Any]) -> Fit:
    """For the principal variances of `n_rows` centred rows, with one for every column."""
    falling = np.sort(np.asarray(values, float))[::-1]
    if falling.ndim != 1 or not falling[0] > 0 or falling[-1] < -1e-6 * falling[0]:
        raise ValueError("the variances must be a list of numbers, none negative and not all 0")
    total = falling.sum(keepdims=True)
    shares = without_rounding(falling[None] / total)
    with np.errstate(all="ignore"):
        return apply_rule(Variances(shares, total, n_rows, len(falling), True, None), rule, options)


def pca_rank(
    X: Any,
    rule: str = "fukunaga_olsen",
    *,
    center: bool = True,
    rng: Seed = None,
    axis: int = -1,
    n_threads: int | None = None,
    **options: Any,
) -> DimensionEstimate:
    """The number of principal components of X that a rule keeps.

    docs/estimators.md lists the rules and their `options`; two of them draw with `rng`. The `curve`
    is the variances, and `details` has the "gaps" between them. Rows that are masked, not finite
    or repeated are left out, with one FastidWarning.
    """
    one_of("rule", rule, list(RULES))
    sets = find_sets(X, "euclidean", axis, n_threads)
    sets.require_size(2, "PCA")
    if rule in RANDOM_RULES:
        options["rng"] = rng

    def fit(some: Sets) -> Fit:
        shares, squares = some.shares(bool(center))
        variances = Variances(
            without_rounding(shares), squares / (some.size - bool(center)), some.size,
            some.rows.samples.n_columns, bool(center), some,
        )  # fmt: skip
        return apply_rule(variances, rule, options)

    found = sets.estimate("pca_rank", fit, FAILURE)
    if found.dimension == 0:
        warn(
            f"by the rule {rule!r} no component stands out from the others, so the rank is 0; if "
            "the samples are not pure noise, give noise_variance or use another rule"
        )
    return found
