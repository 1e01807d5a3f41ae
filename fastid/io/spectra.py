"""Works out which axes of a stored array are wavelength and Stokes parameter."""

import re
from collections import Counter
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import instruments
from .arrays import WAVELENGTH_NAME, Stored, read_stored, reader_for
from .fits import first_number
from .numbers import is_monotonic, parse_number

Array = NDArray[Any]

STOKES = "IQUV"
WAVELENGTH_TYPES = ("WAVE", "AWAV", "LAMBDA")
FEWEST_WAVELENGTHS = 6
POSITION = re.compile(
    r"([xyij]|pix(el)?|row|col(umn)?|slit|id|index|time)([\W_].*)?", re.IGNORECASE
)


class Profiles(NamedTuple):
    values: Array  # (..., Stokes, wavelength)
    stokes: str  # "" for values that are not said to be Stokes parameters
    wavelengths: Array | None
    notes: tuple[str, ...]
    has_fill: bool = False  # wavelengths that are often NaN are to be dropped


def list_files(path: Path) -> list[Path]:
    """The file itself, or a folder's files in the order of their names, numbers by value."""
    if not path.is_dir():
        return [path]
    files = [f for f in path.iterdir() if f.is_file() and reader_for(f) and f.name[0] != "."]
    slits = [file for file in files if re.match(r"SP\dD.*\.fits", file.name)]
    if not files or (not slits and len({reader_for(file) for file in files}) > 1):
        raise ValueError(f"{path} is a folder without files of one readable kind; name the files")
    return sorted(slits or files, key=lambda f: re.sub(r"\d+", lambda m: m[0].zfill(20), f.name))


def read_wavelengths(path: Path) -> Array:
    return np.ravel(read_stored(path, None, "a file of its own").array)


def _is_grid(line: Array, others: Array) -> bool:
    """Whether these could only be wavelengths: in order, and unlike the other values."""
    if len(line) < FEWEST_WAVELENGTHS or not is_monotonic(line):
        return False
    gap = np.abs(np.nan_to_num(line.astype(float) - others)).mean()
    return bool(gap > 5 * np.nan_to_num(others).std(axis=0).mean())


def _count_positions(names: tuple[str, ...]) -> int:
    """The columns such as x and y that come before a series such as I0, I1, ..."""
    count = len(list(takewhile(POSITION.fullmatch, names)))
    stems = Counter(re.sub(r"[\d\W]", "", name) for name in names[count:])
    longest = max(stems.values(), default=0)
    return count if longest >= max(FEWEST_WAVELENGTHS, 0.75 * stems.total()) else 0


def _split_table(stored: Stored, path: Path, axis: int | None) -> Stored:
    """Takes an index, or a row or column of wavelengths, off a 2-D array."""
    table, names, notes = stored.array, stored.columns, list(stored.notes)
    is_text = names is not None
    if names and (count := _count_positions(names)):
        notes.append(f"left out {', '.join(names[:count])}, which are no features")
        table, names = table[:, count:], names[count:]
    counts = is_text and min(table.shape) > 1 and len(table) > 3 and table[1, 0] in (0, 1, 2)
    if counts and axis != 0 and np.all(np.diff(table[1:, 0]) == 1):
        notes.append("left out the first column, which numbers the rows")
        table, names = table[:, 1:], names and names[1:]
    if is_text and table.shape[1] > 2 and table[0, 0] in (0, 1) and np.all(np.diff(table[0]) == 1):
        notes.append("left out the first row, which numbers the columns")
        table = table[1:]
    grid = np.array([parse_number(name) for name in names or ()], float)
    if names and axis != 0 and np.isfinite(grid).all():
        return Stored(table, {}, grid if grid[0] > 1 else None, tuple(notes))
    some = table[1:1000] if axis != 0 else table[:0]
    if len(some) and _is_grid(table[0], some):
        return Stored(table[1:], {}, table[0], (*notes, "took the first row for wavelengths"))
    named = [i for i, n in enumerate(names or ()) if WAVELENGTH_NAME.fullmatch(n)] == [0]
    if is_text and table.shape[1] > 1 and (named or _is_grid(table[:, 0], table[:, 1:1000].T)):
        if not named and axis is None:
            raise ValueError(
                f"{path}'s first column may be wavelengths; add --axis 0 if the other columns "
                "are profiles, or --axis 1 if every column is a feature"
            )
        if axis in (None, 0):
            return Stored(
                table[:, 1:], {}, table[:, 0], (*notes, "took the first column for wavelengths")
            )
    return stored._replace(array=table, notes=tuple(notes))


def _varies_most_along(array: Array, axis: int) -> bool:
    """A spectral line is the one thing that survives averaging over the other axes."""
    sample = np.nan_to_num(
        array[tuple(slice(None, None, size // 40 + 1) for size in array.shape)].astype(float)
    )
    if sample.any():
        sample[sample == 0] = sample[sample != 0].mean()  # a blank border is no feature
    others = [tuple(a for a in range(array.ndim) if a != one) for one in range(array.ndim)]
    variances = [sample.mean(axis=rest).var() for rest in others]
    return bool(variances.pop(axis) > 3 * max(variances))


def _typed_axes(stored: Stored, kinds: tuple[str, ...]) -> list[int]:
    n = stored.array.ndim
    return [
        i for i in range(n) if str(stored.header.get(f"CTYPE{n - i}")).upper().startswith(kinds)
    ]


def _wavelength_axis(stored: Stored, path: Path, fours: list[int], notes: list[str]) -> int:
    shape, n = stored.array.shape, stored.array.ndim
    if typed := _typed_axes(stored, WAVELENGTH_TYPES):
        return typed[0]
    size = None if stored.wavelengths is None else len(stored.wavelengths)
    if shape.count(size) == 1:
        if (found := shape.index(size)) != n - 1 and not stored.notes:
            notes.append(f"took axis {found} of {shape}, as long as the wavelengths (--axis)")
        return found
    is_table = sum(size > 1 for size in shape) <= 2 and (n == 2 or shape[-1] > 1)
    if is_table and path.suffix.lower() != ".mat":
        return n - 1
    if len(fours) == 1 and fours[0] >= n - 2 and n > 2:
        beside = 2 * n - 3 - fours[0]
        if _varies_most_along(stored.array[(slice(None),) * fours[0] + (0,)], n - 2):
            notes.append(f"took axis {beside} of {shape} for wavelength (--axis)")
            return beside
    choices = ", ".join(f"--axis {i} ({size} values)" for i, size in enumerate(shape))
    raise ValueError(f"{path} has shape {shape}; name its feature axis: {choices}")


def _find_axes(
    stored: Stored, path: Path, axis: int | None, stokes_axis: int | str | None, notes: list[str]
) -> tuple[int, int | None]:
    shape = stored.array.shape
    for given in (axis, stokes_axis):
        if isinstance(given, int) and not -len(shape) <= given < len(shape):
            raise ValueError(f"{path}: axis {given} is not an axis of an array of shape {shape}")
    fours = [i for i, size in enumerate(shape) if size == len(STOKES)]
    axis = _wavelength_axis(stored, path, fours, notes) if axis is None else axis % len(shape)
    if isinstance(stokes_axis, int):
        if stokes_axis % len(shape) == axis or shape[stokes_axis] != len(STOKES):
            raise ValueError(f"{path}: --stokes-axis must be another axis, of 4 values, in {shape}")
        return axis, stokes_axis % len(shape)
    fours = [i for i in (_typed_axes(stored, ("STOKES",)) or fours) if i != axis and i in fours]
    if stokes_axis == "none" or not fours:
        return axis, None
    if len(fours) > 1:
        choices = ", ".join(f"--stokes-axis {i}" for i in [*fours, "none"])
        raise ValueError(f"{path} has shape {shape}; say which axis is I, Q, U, V: {choices}")
    if not _typed_axes(stored, ("STOKES",)):
        notes.append(f"took axis {fours[0]} of {shape} for I, Q, U, V (--stokes-axis)")
    return axis, fours[0]


def read_profiles(
    path: Path,
    key: str | None,
    axis: int | None,
    stokes_axis: int | str | None,
    wavelengths: Array | None,
) -> Profiles:
    stored = read_stored(path, key)
    stored = stored if wavelengths is None else stored._replace(wavelengths=wavelengths)
    array, header = stored.array, stored.header
    if array.ndim < 2 or array.dtype.kind not in "biuf" or array.size == 0:
        raise ValueError(
            f"{path} has {array.dtype} of shape {array.shape}, not rows of real numbers"
        )
    is_known = instruments.is_hinode(header) or instruments.is_iris(header)
    if is_known and axis not in (None, -1, array.ndim - 1):
        raise ValueError(f"{path} has its wavelengths along the last axis; leave out --axis")
    if instruments.is_hinode(header) and array.ndim == 3 and len(array) == len(STOKES):
        notes = ["Hinode SP level 1: undid the int16 wrap-around and the bit shift"]
        if not first_number(header, "CDELT1", default=0) > 0:
            notes.append(
                "its header's wavelengths are wrong, so the instrument's usual ones are used"
            )
            header = header | instruments.HINODE_AXIS
        grid = instruments.header_wavelengths(header, 1, array.shape[-1])
        counts = instruments.restore_hinode(array, header).swapaxes(0, 1)
        if stokes_axis == "none":
            return Profiles(counts[..., None, :], "", grid, tuple(notes))
        return Profiles(counts, STOKES, grid, tuple(notes))
    if instruments.is_iris(header):
        grid = instruments.header_wavelengths(header, 1, array.shape[-1])
        return Profiles(instruments.blank_iris(array)[..., None, :], "", grid, (), has_fill=True)
    if path.suffix.lower() == ".per" and array.shape[1] == 6:  # SIR: line, offset, I, Q, U, V
        return Profiles(array[:, 2:].T, STOKES, None, ())
    if stored.stacked:  # the user counts the axes of one of the four arrays
        axis = axis if axis is None or axis < 0 else axis + 1
        stokes_axis = "none" if stokes_axis == "none" else 0
    elif array.ndim == 2:
        stored = _split_table(stored, path, axis % 2 if axis in (-2, -1) else axis)
    notes = list(stored.notes)
    axis, stokes = _find_axes(stored, path, axis, stokes_axis, notes)
    array, grid = stored.array, stored.wavelengths
    if grid is None or len(grid) != array.shape[axis]:
        typed = axis in _typed_axes(stored, WAVELENGTH_TYPES)
        grid = (
            instruments.header_wavelengths(header, array.ndim - axis, array.shape[axis])
            if typed
            else None
        )
    if stokes is None:
        return Profiles(np.moveaxis(array, axis, -1)[..., None, :], "", grid, tuple(notes))
    return Profiles(np.moveaxis(array, (stokes, axis), (-2, -1)), STOKES, grid, tuple(notes))
