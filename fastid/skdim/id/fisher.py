"""The estimator from Fisher separability, with its graphs."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...estimators.fisher_separability import (
    fisher_separability,
    inseparable_pairs,
    sphere_dimension,
)
from ...estimators.sets import Sets
from ...options import one_of
from ..base import GlobalEstimator

Graph = tuple[list[tuple[int, int]], NDArray[Any]]


class FisherS(GlobalEstimator):
    """`fastid.fisher_separability`."""

    _LENIENT = True

    def __init__(
        self,
        conditional_number: float = 10,
        project_on_sphere: bool | int = 1,
        alphas: Any = None,
        produce_plots: bool = False,
        verbose: bool | int = 0,
        limit_maxdim: bool = False,
    ) -> None:
        self.conditional_number = conditional_number
        self.project_on_sphere = project_on_sphere
        self.alphas = alphas
        self.produce_plots = produce_plots
        self.verbose = verbose
        self.limit_maxdim = limit_maxdim

    def _within(self, sets: Sets) -> Any:
        found = fisher_separability(
            sets, condition=min(self.conditional_number, 1e300),
            on_sphere=bool(self.project_on_sphere), alphas=self.alphas,
        )  # fmt: skip
        if not self.limit_maxdim:
            return found
        most = float(sets.rows.samples.n_columns)
        local = None if found.local is None else np.minimum(found.local, most)
        return replace(found, dimension=np.minimum(found.dimension, most), local=local)

    def _keep(self, found: Any, sets: Sets) -> None:
        self.alphas_, self.n_alpha_ = found.curve.x[None], found.curve.y
        self.p_alpha_, self.Xp_ = found.details["chances"].T, found.details["coordinates"]
        # The original's shape: for each row, not for each alpha.
        self.separable_fraction_ = np.sum(self.p_alpha_ == 0, axis=0) / sets.size
        self._chosen = found.details["chosen"]
        if self.produce_plots:
            from ...plot import show_separability

            show_separability(self.alphas_[0], self.n_alpha_, self.p_alpha_, self._chosen)

    def _margin(self, idx: int | str) -> int:
        if isinstance(idx, int | np.integer):
            return int(idx)
        one_of("idx", idx, ["all_inseparable", "selected"])
        if idx == "selected":
            return int(self._chosen)
        margins = np.flatnonzero((self.p_alpha_ != 0).all(axis=1))
        if not margins.size:
            raise ValueError('some rows are separable at every alpha; use idx="selected"')
        return int(margins[-1])

    def point_inseparability_to_pointID(
        self,
        idx: int | str = "all_inseparable",
        force_definite_dim: bool = True,
        verbose: bool = True,
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each row's dimension at one alpha, and the rows that have one."""
        margin = self._margin(idx)
        chances = self.p_alpha_[margin]
        if force_definite_dim:
            chances = np.where(chances == 0, 1 / len(chances), chances)
        dimensions = sphere_dimension(chances, self.alphas_[0, margin])
        return dimensions, np.flatnonzero(~np.isnan(dimensions))

    def getSeparabilityGraph(
        self, idx: int | str = "all_inseparable", top_edges: int = 10000
    ) -> Graph:
        return self.buildSeparabilityGraph(self.Xp_, self.alphas_[0, self._margin(idx)], top_edges)

    @staticmethod
    def buildSeparabilityGraph(data: Any, alpha: float, top_edges: int = 10000) -> Graph:
        """The inseparable pairs of rows and their weights: the heaviest, or all if negative."""
        most = top_edges if top_edges > 0 else None
        pairs, weights = inseparable_pairs(np.asarray(data, float), alpha, most)
        return list(map(tuple, pairs.tolist())), weights

    @staticmethod
    def plotSeparabilityGraph(x: Any, y: Any, edges: Any, alpha: float = 0.3) -> None:
        from ...plot import draw_edges

        draw_edges(np.column_stack([x, y])[np.array(edges, int).reshape(-1, 2)], alpha)

    @staticmethod
    def check_symmetric(a: Any, rtol: float = 1e-05, atol: float = 1e-08) -> bool:
        return bool(np.allclose(a, a.T, rtol=rtol, atol=atol))
