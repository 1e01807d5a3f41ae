"""scikit-dimension 0.5.0's estimators, on fastid's kernels: `from fastid import skdim`.

This package holds signatures, not mathematics. docs/skdim.md lists where the results differ.
"""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ImportError("fastid.skdim needs scikit-learn; install it with pip or conda")

from . import id
from .base import asPointwise, get_nn

__version__ = "0.5.0"  # of scikit-dimension, whose interface this is

__all__ = ["asPointwise", "get_nn", "id"]


def __getattr__(name: str) -> object:
    hint = "; take it from scikit-dimension itself" * (name in ("datasets", "embeddings"))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}{hint}")
