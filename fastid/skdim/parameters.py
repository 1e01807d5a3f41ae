"""scikit-dimension's conventions for parameters, in fastid's terms."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from .._ext.job import default_threads
from ..options import one_of, thread_count, whole_number
from ..samples import warn


def count_threads(n_jobs: int | None) -> int:
    """As the core takes it. -2 is all the cores but one, and so on."""
    if n_jobs is not None and n_jobs < -1:
        return max(default_threads() + 1 + n_jobs, 1)
    return thread_count(n_jobs)


def random_source(random_state: Any) -> Any:
    is_generator = isinstance(random_state, np.random.Generator)
    return random_state if is_generator else check_random_state(random_state)


def clamped(name: str, k: Any, most: int) -> int:
    if whole_number(name, k, 1) <= most:
        return int(k)
    warn(f"{name}={k} is too large for the distinct rows, so it is lowered to {most}")
    return most


def choose(name: str, value: Any, meanings: dict[str, Any]) -> Any:
    one_of(name, value, list(meanings))
    return meanings[value]
