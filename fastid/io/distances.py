"""Reads a matrix of distances, whose table may have numbers for labels."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import read_stored


def _has_label_corner(table: NDArray[Any]) -> bool:
    """An empty corner where a distance of 0 would be, with labels going both ways from it."""
    blank = np.isnan(table.diagonal())
    return bool(blank[0] and not blank[1:].all() and np.array_equal(table[0, 1:], table[1:, 0]))


def read_distances(path: Path, key: str | None) -> tuple[NDArray[Any], list[str]]:
    """The matrix, and notes of what was left out of a text table."""
    stored = read_stored(path, key)
    table, notes = stored.array, list(stored.notes)
    if stored.columns is None or min(table.shape) < 3:
        return table, notes
    # Of a sample with no distances, reading has kept only a line that has a label.
    rows, columns = (~np.isnan(part).all(axis=1) for part in (table[:, 1:], table[1:].T))
    if n_empty := max(np.count_nonzero(~rows), np.count_nonzero(~columns)):
        notes.append(f"left out {n_empty} of the samples, which have no distances")
        table = table[rows][:, columns]
    extra = len(table) - table.shape[1]
    both = extra == 0 and not stored.columns and _has_label_corner(table)
    if both or extra == 1:
        notes.append("took the first row for labels")
        table = table[1:]
    if both or extra == -1:
        notes.append("took the first column for labels")
        table = table[:, 1:]
    return table, notes
