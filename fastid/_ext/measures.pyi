from collections.abc import Callable
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .bindings import Points
from .estimates import Source

_Values: TypeAlias = NDArray[np.float64]
_Progress: TypeAlias = Callable[[float], object] | None

STATISTICS: tuple[str, ...]
FLAT: float
TIED_AMONG: int

def repeat_rule(single: bool) -> dict[str, float]: ...
def set_shape(
    points: Points, which: NDArray[np.int32], statistic: str, simplices: NDArray[np.int32] | None
) -> _Values: ...
def inseparable(
    coordinates: _Values, alphas: _Values, n_threads: int, progress: _Progress
) -> _Values: ...

class Measurer:
    def __new__(
        cls,
        source: Source | None,
        points: Points | None,
        lists: NDArray[np.int32] | None,
        n_threads: int,
        progress: _Progress = None,
    ) -> Self: ...
    @property
    def tied_share(self) -> float: ...
    def distances(self, ranks: NDArray[np.int64]) -> _Values: ...
    def pairs_within(self, radii: _Values) -> NDArray[np.int64]: ...
    def pairs_at(self, ranks: NDArray[np.int64]) -> tuple[_Values, _Values]: ...
    def shapes(
        self, statistic: str, k: int, smallest: float, simplices: NDArray[np.int32] | None
    ) -> _Values: ...
    def tree_lengths(self, bits: NDArray[np.uint8], powers: _Values) -> _Values: ...
    def variances(
        self, centred: bool, standardized: bool, shuffle: NDArray[np.int32] | None
    ) -> tuple[_Values, _Values]: ...
    def inseparable(self, least_share: float, on_sphere: bool, alphas: _Values) -> _Values: ...
    def graph_dimensions(self, k: int, gamma: float, sizes: NDArray[np.int64]) -> _Values: ...
