from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

METHODS: tuple[str, ...]
LIMITS: tuple[int, int, int]

def require_memory(size: float) -> None: ...

class Points:
    @staticmethod
    def of_coordinates(
        array: NDArray[Any], masked: NDArray[np.bool_] | None, n_threads: int
    ) -> Points: ...
    @staticmethod
    def of_distances(
        matrix: NDArray[Any],
        metric: Callable[[int, Any], NDArray[np.float64]] | None,
        with_repeats: bool,
        n_threads: int,
    ) -> Points: ...
    def subset(self, which: NDArray[np.int32]) -> Points: ...
    @property
    def are_distances(self) -> bool: ...
    @property
    def n_distinct(self) -> int: ...
    @property
    def digest(self) -> int: ...
    @property
    def n_invalid(self) -> int: ...
    def twins(self) -> NDArray[np.int32]: ...
    def distinct_rows(self) -> NDArray[np.int32]: ...
    def build_index(self, method: str, k: int = 0) -> str: ...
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
