from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

def moments(
    selections: Sequence[tuple[NDArray[Any], NDArray[np.int32]]], n_threads: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]: ...
def affinities(
    lists: NDArray[np.int32],
    powers: NDArray[np.float64],
    tie_ends: NDArray[np.int32],
    ks: NDArray[np.int64],
    weights: NDArray[np.float64],
    corrections: NDArray[np.float64],
    counts: NDArray[np.int32],
    n_threads: int,
) -> NDArray[np.float64]: ...
