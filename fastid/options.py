"""Checks of the options that many functions share."""

from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any, TypeAlias, cast

import numpy as np

from ._ext.bindings import LIMITS

# A string, because naming numpy.random would import it.
Seed: TypeAlias = "int | np.random.Generator | None"
Progress: TypeAlias = Callable[[float], object] | None

MOST_THREADS = LIMITS[2]


def whole_number(name: str, value: object, least: int, most: int = 2**62) -> int:
    if isinstance(value, bool) or not isinstance(value, int | Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    if int(value) > most:
        raise ValueError(f"{name} must be at most {most:,}, not {value!r}")
    return int(value)


def real_number(
    name: str, value: object, *, above: float, most: float = np.inf, or_equal: bool = False
) -> float:
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else np.nan
    if not above <= number <= most or number == np.inf or (number == above and not or_equal):
        limit = f" and at most {most:g}" if most < np.inf else ""
        bound = "of at least" if or_equal else "above"
        raise ValueError(f"{name} must be a number {bound} {above:g}{limit}, not {value!r}")
    return number


def one_of(name: str, value: object, choices: Sequence[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def thread_count(n_threads: int | None) -> int:
    """The count as the core takes it, where 0 stands for the default."""
    if n_threads is None or n_threads == -1:
        return 0
    return min(whole_number("n_threads", n_threads, 1), MOST_THREADS)


def share_of_progress(progress: Progress, start: float, end: float) -> Progress:
    """The callback for a step that takes the whole job from `start` to `end`."""
    if progress is None:
        return None
    progress(start)
    return lambda done: progress(start + done * (end - start))


def generator(rng: Any) -> "np.random.Generator":
    """A RandomState is kept, since its draws differ. Use only what both kinds can do."""
    if isinstance(rng, np.random.RandomState):
        return cast("np.random.Generator", rng)
    return np.random.default_rng(rng)
