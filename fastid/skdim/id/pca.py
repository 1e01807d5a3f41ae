"""The estimator that counts principal components."""

from typing import Any, Self

from sklearn.utils import assert_all_finite

from ...estimators.pca_rank import RANDOM_RULES, pca_rank, rank_of_variances
from ...estimators.sets import Sets
from ...options import whole_number
from ..base import GlobalEstimator
from ..parameters import choose, random_source

NOISE = {"noise_variance": "noise_var"}
# For each `ver`: fastid's rule, and the parameter that gives each of its options.
VERSIONS = {
    "FO": ("fukunaga_olsen", {"share": "alphaFO"}),
    "Fan": ("fan", {"gap": "alphaFan", "share": "betaFan", "signal": "PFan"}),
    "maxgap": ("max_gap", {}),
    "ratio": ("variance", {"share": "alphaRatio"}),
    "participation_ratio": ("participation", {}),
    "Kaiser": ("kaiser", {}),
    "broken_stick": ("broken_stick", {}),
    "MP": ("marchenko_pastur", NOISE),
    "GD": ("gavish_donoho", NOISE),
    "KN": ("kritchman_nadler", NOISE | {"alpha": "alphaKN"}),
    "Minka": ("minka", {}),
    "denoised": ("denoised", NOISE),
    "parallel": (
        "parallel",
        {"replicates": "n_permutations", "quantile": "quantile", "null": "null"},
    ),
    "scRMT": ("sc_rmt", {}),
}
NEED_SIZE = "MP", "GD", "KN", "Minka", "denoised"
ATTRIBUTES = {
    "gaps": "gap_",
    "noise_variance": "noise_var_",
    "log_evidence": "log_evidence_",
    "threshold": "threshold_",
}


class lPCA(GlobalEstimator):
    """`fastid.pca_rank`. With `fit_explained_variance`, X is the principal variances."""

    def __init__(
        self,
        ver: str = "FO",
        alphaRatio: float = 0.05,
        alphaFO: float = 0.05,
        alphaFan: float = 10,
        betaFan: float = 0.8,
        PFan: float = 0.95,
        verbose: bool = True,
        center: bool = True,
        fit_explained_variance: bool = False,
        *,
        n_samples: int | None = None,
        noise_var: Any = None,
        alphaKN: float = 0.05,
        n_permutations: int = 100,
        quantile: float = 0.95,
        null: str = "permute",
        random_state: Any = None,
    ) -> None:
        self.ver = ver
        self.alphaRatio = alphaRatio
        self.alphaFO = alphaFO
        self.alphaFan = alphaFan
        self.betaFan = betaFan
        self.PFan = PFan
        self.verbose = verbose
        self.center = center
        self.fit_explained_variance = fit_explained_variance
        self.n_samples = n_samples
        self.noise_var = noise_var
        self.alphaKN = alphaKN
        self.n_permutations = n_permutations
        self.quantile = quantile
        self.null = null
        self.random_state = random_state

    def _rule(self) -> tuple[str, dict[str, Any]]:
        rule, names = choose("ver", self.ver, VERSIONS)
        options = {option: getattr(self, name) for option, name in names.items()}
        return rule, options

    def _within(self, sets: Sets) -> Any:
        if self.fit_explained_variance:
            raise ValueError("with fit_explained_variance X holds no samples, so no neighbourhoods")
        rule, options = self._rule()
        rng = random_source(self.random_state) if rule in RANDOM_RULES else None
        return pca_rank(sets, rule, center=self.center, rng=rng, **options)

    def _keep(self, found: Any, sets: Sets | None) -> None:
        for name, value in found.details.items():
            setattr(self, ATTRIBUTES[name], value)
        if sets is not None:
            self.explained_var_ = found.curve.y * (1 if self.center else sets.size)

    def fit(self, X: Any, y: Any = None) -> Self:
        if not self.fit_explained_variance:
            return super().fit(X)
        X = self._check(X, ensure_2d=False)
        assert_all_finite(X, input_name="X")
        self._forget()
        n_rows = whole_number("n_samples", self.n_samples, 2) if self.ver in NEED_SIZE else len(X)
        found = rank_of_variances(X, n_rows, *self._rule())
        self._keep(found, None)
        return self._finish(found.dimension[0])
