"""Forward models that give Stokes profiles of known dimension."""

from .lines import FE_6173, FE_6301, FE_6302, Line
from .milne_eddington import milne_eddington

__all__ = ["FE_6173", "FE_6301", "FE_6302", "Line", "milne_eddington"]
