"""The study of Moon et al. (2016) on any list of regions."""

from .result import Survey
from .run import survey

__all__ = ["Survey", "survey"]
