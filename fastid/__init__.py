"""The intrinsic dimension of data: how many parameters it really holds."""

from . import datasets, synthesis
from .estimators.mle import MLEEstimate, mle
from .estimators.mle_curve import MLECurve, mle_curve
from .neighbors import Index, Neighbors, knn
from .samples import FastidWarning

__version__ = "0.1.0"

__all__ = [
    "FastidWarning",
    "Index",
    "MLECurve",
    "MLEEstimate",
    "Neighbors",
    "datasets",
    "knn",
    "mle",
    "mle_curve",
    "synthesis",
]
