"""The fourteen estimators. Their parameters and attributes are scikit-dimension's."""

from .distances import GRIDE, CorrInt, DANCo, MiND_ML, TwoNN
from .fisher import FisherS
from .graphs import KNN, PH
from .local import ESS, MADA, MLE, MOM, TLE
from .pca import lPCA

__all__ = [
    "ESS", "GRIDE", "KNN", "MADA", "MLE", "MOM", "PH", "TLE", "CorrInt", "DANCo", "FisherS",
    "MiND_ML", "TwoNN", "lPCA",
]  # fmt: skip
