from collections.abc import Callable
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .bindings import Points

_Values: TypeAlias = NDArray[np.float64]
_Progress: TypeAlias = Callable[[float], object] | None

LOCAL_ESTIMATORS: tuple[str, ...]
HIGHEST_DIMENSION: int
HIGHEST_GAMMA: int

def default_sizes(n: int) -> NDArray[np.int64]: ...
def search_depth(n: int, k: int, sizes: NDArray[np.int64]) -> int: ...
def components_needed(variances: _Values, share: float) -> _Values: ...
def eigenvalues(lower: _Values) -> _Values: ...
def products(held: Points, n_threads: int) -> tuple[_Values, float]: ...

class Source:
    def __new__(
        cls,
        points: Points | None,
        distances: _Values | None,
        indices: NDArray[np.int32] | None,
        method: str,
        n_queries: int,
        seed: int,
    ) -> Self: ...
    @property
    def method(self) -> str: ...
    @property
    def work(self) -> dict[str, int]: ...
    def keep(
        self, k: int, n_threads: int, progress: _Progress = None
    ) -> tuple[_Values, NDArray[np.int32], NDArray[np.int32]]: ...
    def mle(
        self, k: int, unbiased: bool, n_threads: int, progress: _Progress = None
    ) -> tuple[_Values, dict[str, Any]]: ...
    def curve(
        self, k_max: int, n_threads: int, progress: _Progress = None
    ) -> tuple[_Values, _Values, float]: ...
    def graph_length(
        self,
        k: int,
        gamma: float,
        sizes: NDArray[np.int64],
        n_replicates: int,
        block: int,
        n_threads: int,
        progress: _Progress = None,
    ) -> tuple[_Values, dict[str, Any]]: ...
    def local(
        self,
        estimator: str,
        neighborhood: int,
        closed: bool,
        n_votes: int,
        k: int,
        gamma: float,
        sizes: NDArray[np.int64],
        share: float,
        n_threads: int,
        progress: _Progress = None,
    ) -> tuple[_Values, _Values, float]: ...
    def depths(self, n_threads: int) -> _Values: ...
