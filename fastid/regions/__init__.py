"""Active regions in continuum images and magnetograms, as in Moon et al. (2016)."""

from .analysis import analyze
from .masks import SunspotMasks, magnetic_mask, sunspot_masks
from .results import Part, Region, RegionAnalysis
from .settings import Settings
from .surveys import Survey, survey

__all__ = [
    "Part",
    "Region",
    "RegionAnalysis",
    "Settings",
    "SunspotMasks",
    "Survey",
    "analyze",
    "magnetic_mask",
    "sunspot_masks",
    "survey",
]
