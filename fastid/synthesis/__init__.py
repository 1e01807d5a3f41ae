"""Forward models that give Stokes profiles of known dimension."""

from .atmosphere import Atmosphere, hsra
from .lines import FE_6173, FE_6301, FE_6302, FE_15648, FE_15652, MN_8741, Atomic, Hyperfine, Line
from .lte import lte
from .milne_eddington import milne_eddington

__all__ = [
    "FE_6173",
    "FE_6301",
    "FE_6302",
    "FE_15648",
    "FE_15652",
    "MN_8741",
    "Atmosphere",
    "Atomic",
    "Hyperfine",
    "Line",
    "hsra",
    "lte",
    "milne_eddington",
]
