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
    if "COLUMNS" not in stored.header or min(table.shape) < 3:
        return table, notes
    # A sample with no distances has lost its column in reading, though its label kept its row.
    usable = ~np.isnan(table[:, 1:]).all(axis=1)
    if not usable.all():
        notes.append(f"left out {np.count_nonzero(~usable)} of the rows, which hold no distances")
        table = table[usable]
        table = table[:, ~np.isnan(table[1:]).all(axis=0)]
    extra = len(table) - table.shape[1]
    both = extra == 0 and not stored.header["COLUMNS"] and _has_label_corner(table)
    if both or extra == 1:
        notes.append("took the first row for labels")
        table = table[1:]
    if both or extra == -1:
        notes.append("took the first column for labels")
        table = table[:, 1:]
    return table, notes
