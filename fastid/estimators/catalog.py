"""The estimators by name, for `compare` and `pointwise`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .correlation_dimension import correlation_dimension
from .danco import danco
from .ess import ess
from .fisher_separability import fisher_separability
from .graph_length import graph_length
from .gride import gride
from .mada import mada
from .mind import mind
from .mle import mle
from .mom import mom
from .noisy_mle import noisy_mle
from .pca import pca_dimension
from .pca_rank import pca_rank
from .persistence import LISTED, persistence
from .tle import tle
from .two_nn import two_nn


class Entry(NamedTuple):
    function: Callable[..., Any]
    depth: int  # the neighbours that it reads, with its default options
    usual: bool = True  # `compare` runs it unless told which to
    linear: bool = False  # it needs coordinates


ESTIMATORS = {
    entry.function.__name__: entry
    for entry in [
        Entry(mle, 20),
        Entry(two_nn, 2),
        Entry(gride, 2),
        Entry(mind, 21),
        Entry(mom, 100),
        Entry(mada, 20),
        Entry(tle, 20),
        Entry(ess, 100),
        Entry(correlation_dimension, 20),
        Entry(graph_length, 40),
        Entry(pca_dimension, 0, linear=True),
        Entry(pca_rank, 0, usual=False, linear=True),
        Entry(noisy_mle, 20, usual=False),
        Entry(danco, 11, usual=False),
        Entry(fisher_separability, 0, usual=False, linear=True),
        Entry(persistence, LISTED, usual=False),
    ]
}
