from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

METHODS: tuple[str, ...]

def require_memory(size: float) -> None: ...

class Points:
    def __new__(
        cls, array: NDArray[Any], masked: NDArray[np.bool_] | None, n_threads: int
    ) -> Self: ...
    @property
    def n_distinct(self) -> int: ...
    @property
    def n_invalid(self) -> int: ...
    def build_index(self, method: str, k: int, n_queries: int) -> str: ...
    def neighbors(
        self,
        queries: NDArray[Any] | None,
        k: int,
        n_threads: int,
        progress: Callable[[float], object] | None = None,
    ) -> tuple[NDArray[np.float64], NDArray[np.int64]]: ...

class Source:
    def __new__(
        cls, held: Points | NDArray[np.float64], method: str, n_queries: int, seed: int
    ) -> Self: ...
    @property
    def method(self) -> str: ...
    @property
    def n_distances(self) -> int: ...
    def mle(
        self, k: int, n_threads: int, progress: Callable[[float], object] | None = None
    ) -> tuple[NDArray[np.float64], dict[str, Any]]: ...
    def curve(
        self, k_max: int, n_threads: int, progress: Callable[[float], object] | None = None
    ) -> tuple[NDArray[np.float64], NDArray[np.float64], float]: ...
