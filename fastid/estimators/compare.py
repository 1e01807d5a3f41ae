"""Several estimators from one neighbour search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from inspect import signature
from typing import TYPE_CHECKING, Any

import numpy as np

from ..io import rows_table
from ..options import Progress, Seed, one_of, share_of_progress, thread_count
from ..samples import collected_warnings
from .catalog import ESTIMATORS
from .neighborhoods import Neighborhoods, find_neighborhoods
from .result import Estimate

if TYPE_CHECKING:
    from astropy.table import Table
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Estimate):
    """The result of `compare`. Indexing it by a name gives that estimator's own result."""

    metric: str
    results: Mapping[str, Any] = field(repr=False)  # None where the estimator failed
    notes: Mapping[str, str] = field(repr=False)  # its warning, or why it failed

    def __getitem__(self, estimator: str) -> Any:
        if self.results[estimator] is None:
            raise ValueError(self.notes[estimator])
        return self.results[estimator]

    def lines(self) -> list[dict[str, Any]]:
        """The table as plain values, with None for what is missing."""
        return [
            {
                "estimator": name,
                "dimension": getattr(result, "dimension", None),
                "stderr": getattr(result, "stderr", None),
                "note": self.notes[name],
            }
            for name, result in self.results.items()
        ]

    def to_table(self) -> "Table":
        return rows_table(self.lines(), self.to_dict())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from ..plot import draw_estimates

        table = self.to_table()
        return draw_estimates(table["estimator"], table["dimension"], table["stderr"], ax)

    def __repr__(self) -> str:
        width = max(map(len, ["estimator", *self.results]))
        text = [f"{'estimator':{width}}  dimension  stderr"]
        for name, dimension, stderr, note in map(dict.values, self.lines()):
            value = (
                "-"
                if dimension is None
                else f"{dimension:.2f}".removesuffix(".00" if isinstance(dimension, int) else "")
            )
            error = "" if stderr is None else f"{stderr:.2g}"
            text.append(f"{name:{width}}  {value:>9}  {error:6}  {note}".rstrip())
        return "\n".join(text)


def _choose(estimators: Any, rows: Neighborhoods) -> dict[str, dict[str, Any]]:
    if estimators is None:
        estimators = [
            name
            for name, entry in ESTIMATORS.items()
            if entry.usual and (rows.has_coordinates or not entry.linear)
        ]
    names = [estimators] if isinstance(estimators, str) else list(estimators)
    for name in names or [None]:
        one_of("an estimator", name, list(ESTIMATORS))
    given = estimators if isinstance(estimators, Mapping) else {}
    chosen = {name: dict(given.get(name) or {}) for name in names}
    if any({"metric", "axis"} & set(options) for options in chosen.values()):
        raise ValueError(
            "the estimators share one search, so give metric and axis to compare itself"
        )
    return chosen


def _depth(name: str, options: Mapping[str, Any]) -> int:
    """A guess that is too low costs only a second search."""
    factors = {"k": 1, "k1": 2, "k2": 1}
    asked = [n * options[key] + 1 for key, n in factors.items() if type(options.get(key)) is int]
    return max(asked, default=ESTIMATORS[name].depth)


def compare(
    X: Any,
    estimators: Sequence[str] | Mapping[str, Mapping[str, Any]] | None = None,
    *,
    rng: Seed = None,
    metric: str = "euclidean",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> Comparison:
    """The dimension of X by several estimators, which share one search.

    One that cannot be run on these rows gets a note in place of a value. X and the last four
    parameters are as in `mle`.

    Parameters
    ----------
    estimators : list of str, or dict, optional
        Names of functions, or a dict from those to their options. By default, all that cost
        little more than the search.
    rng : int or Generator, optional
        For the estimators that draw at random.
    """
    threads = thread_count(n_threads)
    rows = find_neighborhoods(X, axis, threads, metric)
    rows.require_rows(3, "comparing estimators")
    chosen = _choose(estimators, rows)
    depth = min(max(map(_depth, chosen, chosen.values())), rows.most_neighbors)
    if depth > 0:
        rows = rows.searched(depth, threads, share_of_progress(progress, 0, 0.6))
    results, notes = dict.fromkeys(chosen), {}
    for done, (name, options) in enumerate(chosen.items()):
        function = ESTIMATORS[name].function
        shared = {"n_threads": n_threads} | (
            {"rng": rng} if "rng" in signature(function).parameters else {}
        )
        share_of_progress(progress, 0.6 + 0.4 * done / len(chosen), 1)
        with collected_warnings() as said:
            try:
                results[name] = function(rows, **shared | options)
            except ValueError as error:
                said.append(str(error))
        if np.ndim(getattr(results[name], "dimension", 0)):
            raise ValueError(f"these options make {name} give several dimensions; ask for one")
        notes[name] = "; ".join(said).removeprefix(rows.describe_left_out()).removeprefix("; ")
    if not any(results.values()):
        raise ValueError(next(iter(notes.values())))
    rows.warn()
    return Comparison(**rows.counts(), metric=metric, results=results, notes=notes)
