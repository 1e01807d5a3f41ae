"""Stokes profiles: how many parameters they can constrain (Asensio Ramos et al. 2007)."""

from .assessment import Assessment, ModelCheck, assess, check_model
from .experiments import Curves, by_components, by_lines, by_noise, by_stokes, compare
from .lookup import Database, Matches
from .noise import noise_level
from .profiles import Spectra, read

__all__ = [
    "Assessment",
    "Curves",
    "Database",
    "Matches",
    "ModelCheck",
    "Spectra",
    "assess",
    "by_components",
    "by_lines",
    "by_noise",
    "by_stokes",
    "check_model",
    "compare",
    "noise_level",
    "read",
]
