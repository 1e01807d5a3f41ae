"""Correlation and divergence, with tests that hold their false-alarm rate."""

from .cca import CanonicalCorrelation, cca
from .hellinger import HellingerDistance, hellinger
from .images import Correlations, correlate_images
from .moments import Moments
from .partial import PartialCorrelation, partial_correlation
from .pooling import Pool
from .thresholds import correlation_threshold

__all__ = [
    "CanonicalCorrelation",
    "Correlations",
    "HellingerDistance",
    "Moments",
    "PartialCorrelation",
    "Pool",
    "cca",
    "correlate_images",
    "correlation_threshold",
    "hellinger",
    "partial_correlation",
]
