"""The intrinsic dimension of data: how many parameters it really holds."""

from . import datasets, regions, spectra, stats, synthesis
from .estimators.graph_length import GraphLengthEstimate, graph_length
from .estimators.local_dimension import LocalEstimate, local_dimension
from .estimators.mle import MLEEstimate, mle
from .estimators.mle_curve import MLECurve, mle_curve
from .estimators.pca import PCAEstimate, pca_dimension
from .neighbors import Index, Neighbors, knn
from .patches import PatchGrid, extract_patches
from .samples import FastidWarning
from .stats import cca, hellinger, partial_correlation

__version__ = "0.1.0"

__all__ = [
    "FastidWarning",
    "GraphLengthEstimate",
    "Index",
    "LocalEstimate",
    "MLECurve",
    "MLEEstimate",
    "Neighbors",
    "PCAEstimate",
    "PatchGrid",
    "cca",
    "datasets",
    "extract_patches",
    "graph_length",
    "hellinger",
    "knn",
    "local_dimension",
    "mle",
    "mle_curve",
    "partial_correlation",
    "pca_dimension",
    "regions",
    "spectra",
    "stats",
    "synthesis",
]
