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
    def distinct_rows(self) -> NDArray[np.int32]: ...
    def build_index(self, method: str, k: int, n_queries: int) -> str: ...
    def neighbors(
        self,
        queries: NDArray[Any] | None,
        k: int,
        n_threads: int,
        progress: Callable[[float], object] | None = None,
    ) -> tuple[NDArray[np.float64], NDArray[np.int64]]: ...

def patches(
    images: list[NDArray[Any]],
    mask: NDArray[np.bool_] | None,
    size: int,
    stride: int,
    n_threads: int,
) -> tuple[NDArray[np.floating[Any]], NDArray[np.bool_]]: ...
