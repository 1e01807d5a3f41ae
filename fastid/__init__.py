"""The intrinsic dimension of data: how many parameters it really holds."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from . import stats
from ._version import __version__
from .embedding import get_include
from .estimators.compare import Comparison, compare
from .estimators.correlation_dimension import correlation_dimension
from .estimators.danco import Calibration, danco
from .estimators.ess import ess
from .estimators.fisher_separability import fisher_separability
from .estimators.graph_length import GraphLengthEstimate, graph_length
from .estimators.gride import gride
from .estimators.local_dimension import LocalEstimate, local_dimension
from .estimators.mada import mada
from .estimators.mind import mind
from .estimators.mle import MLEEstimate, mle
from .estimators.mle_curve import MLECurve, mle_curve
from .estimators.mom import mom
from .estimators.noisy_mle import noisy_mle
from .estimators.pca import PCAEstimate, pca_dimension
from .estimators.pca_rank import pca_rank
from .estimators.persistence import persistence
from .estimators.pointwise import pointwise
from .estimators.result import DimensionEstimate
from .estimators.scale_curve import ScaleCurve, scale_curve
from .estimators.tle import tle
from .estimators.two_nn import two_nn
from .neighbors import Index, Neighbors, knn
from .patches import PatchGrid, extract_patches
from .samples import FastidWarning
from .stats import cca, hellinger, partial_correlation

if TYPE_CHECKING:
    from . import datasets, regions, spectra, synthesis

__all__ = [
    "Calibration",
    "Comparison",
    "DimensionEstimate",
    "FastidWarning",
    "GraphLengthEstimate",
    "Index",
    "LocalEstimate",
    "MLECurve",
    "MLEEstimate",
    "Neighbors",
    "PCAEstimate",
    "PatchGrid",
    "ScaleCurve",
    "__version__",
    "cca",
    "compare",
    "correlation_dimension",
    "danco",
    "datasets",
    "ess",
    "extract_patches",
    "fisher_separability",
    "get_include",
    "graph_length",
    "gride",
    "hellinger",
    "knn",
    "local_dimension",
    "mada",
    "mind",
    "mle",
    "mle_curve",
    "mom",
    "noisy_mle",
    "partial_correlation",
    "pca_dimension",
    "pca_rank",
    "persistence",
    "pointwise",
    "regions",
    "scale_curve",
    "spectra",
    "stats",
    "synthesis",
    "tle",
    "two_nn",
]


def __getattr__(name: str) -> ModuleType:
    """The solar subpackages load at their first use, which halves the time to import the rest."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f".{name}", __name__)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
