"""Any array-like as rows of real numbers, and the way back to the caller's shape."""

import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import prod
from numbers import Integral
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from ._ext.bindings import LIMITS

MOST_ROWS, MOST_COLUMNS, _ = LIMITS


class FastidWarning(UserWarning):
    """Rows were left out, or the data may distort the estimate."""


_collector: ContextVar[list[str] | None] = ContextVar("collector", default=None)


def warn(message: str) -> None:
    """The warning points at the line that called fastid."""
    notes = _collector.get()
    if notes is not None:
        notes.append(message)
        return
    frame, stacklevel, package = sys._getframe(), 1, os.path.dirname(__file__) + os.sep
    while frame.f_back and frame.f_code.co_filename.startswith(package):
        frame, stacklevel = frame.f_back, stacklevel + 1
    warnings.warn(message, FastidWarning, stacklevel=stacklevel)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Keeps this thread's FastidWarnings in a list. `catch_warnings` would affect all threads."""
    notes: list[str] = []
    token = _collector.set(notes)
    try:
        yield notes
    finally:
        _collector.reset(token)


@dataclass(frozen=True)
class Samples:
    array: NDArray[Any]  # the feature axis is last
    mask: NDArray[np.bool_] | None  # of the same shape; None if nothing is masked

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of a result that has one value a row."""
        return self.array.shape[:-1]

    @property
    def n_rows(self) -> int:
        return prod(self.shape)

    @property
    def n_columns(self) -> int:
        return int(self.array.shape[-1])

    def runs(self) -> NDArray[Any]:
        """The rows as (runs, rows in a run, columns), which few layouts need a copy for."""
        array = self.array
        return array[(np.newaxis,) * (3 - array.ndim)] if array.ndim < 3 else _merge(array)

    def filled(self) -> NDArray[Any]:
        """With NaN for masked values."""
        return self.array if self.mask is None else np.where(self.mask, np.nan, self.array)

    def masked_rows(self) -> NDArray[np.bool_] | None:
        return None if self.mask is None else np.ravel(self.mask.any(axis=-1))

    def describe_invalid(self) -> str:
        """Says where the masked and non-finite values are."""
        bad = ~np.isfinite(self.array)
        if self.mask is not None:
            bad |= self.mask
        bad = bad.reshape(-1, self.n_columns)
        dead = np.flatnonzero(bad.all(axis=0))
        if 0 < dead.size < self.n_columns:
            names = ", ".join(map(str, dead[:10])) + (", ..." if dead.size > 10 else "")
            subject = f"column {names} is" if dead.size == 1 else f"columns {names} are"
            return f"{subject} masked or not finite in every row; drop such columns first"
        row, column = divmod(int(bad.argmax()), self.n_columns)
        return (
            f"{bad.any(axis=1).sum():,} of {self.n_rows:,} rows have values that are masked or "
            f"not finite (the first is row {row}, column {column})"
        )


def _merge(array: NDArray[Any]) -> NDArray[Any]:
    sizes, strides = [1], [0]
    for size, stride in zip(array.shape[:-1], array.strides[:-1], strict=True):
        if size == 1:
            continue
        if strides[-1] == size * stride:
            sizes[-1], strides[-1] = sizes[-1] * size, stride
        else:
            sizes.append(size)
            strides.append(stride)
    if len(sizes) == 1 or prod(sizes[:-2]) != 1:
        return array.reshape(1, -1, array.shape[-1])
    shape = (*sizes[-2:], array.shape[-1])
    return as_strided(array, shape, (*strides[-2:], array.strides[-1]), writeable=False)


def _may_hide_a_mask(data: Any) -> bool:
    # A list that starts with a plain number is a row, and is not looked through.
    return hasattr(data, "mask") or (
        isinstance(data, list | tuple)
        and not (data and isinstance(data[0], float | int))
        and any(map(_may_hide_a_mask, data))
    )


def _stack(parts: Iterable[Any], axis: int) -> tuple[NDArray[Any], Any]:
    pairs = [_values_and_mask(part) for part in parts]
    masks = [np.broadcast_to(False if mask is None else mask, part.shape) for part, mask in pairs]
    return np.stack([part for part, _ in pairs], axis), np.stack(masks, axis)


def _values_and_mask(data: Any) -> tuple[NDArray[Any], Any]:
    if type(data) is np.ndarray:
        return data, None
    if hasattr(data, "tocsr"):
        raise ValueError("sparse matrices are not supported; convert with .toarray()")
    if isinstance(data, list | tuple) and _may_hide_a_mask(data):
        return _stack(data, 0)
    if hasattr(data, "itercols"):  # an astropy Table
        return _stack(data.itercols(), -1)
    if hasattr(data, "iloc"):  # pandas, whose own missing value is not a number
        values = data.to_numpy()
        return (data.to_numpy(na_value=np.nan) if values.dtype == object else values), None
    mask = getattr(data, "mask", None)
    if hasattr(data, "uncertainty") and hasattr(data, "data"):  # NDData and sunpy's Map
        values, inner_mask = _values_and_mask(data.data)
        return values, inner_mask if mask is None else mask
    return np.asarray(getattr(data, "unmasked", data)), None if callable(mask) else mask


def _as_real(values: NDArray[Any]) -> NDArray[Any]:
    kind = values.dtype.kind
    if kind in "biuf" and values.dtype.itemsize <= 8:
        return values
    if kind == "c":
        raise ValueError("complex values are not supported; pass real and imaginary columns")
    if kind in "US" or (kind == "O" and any(isinstance(v, str | bytes) for v in values.flat)):
        raise ValueError("the samples hold strings, not numbers; drop or convert the text")
    if kind not in "fO":
        raise ValueError(f"the samples must be real numbers, not {values.dtype}")
    try:
        return values.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"the samples must be an array of real numbers: {error}") from None


def as_samples(data: Any, axis: int, *, one_row_allowed: bool = False) -> Samples:
    """Views `data` as rows along `axis`, copying only what the core cannot read."""
    values, mask = _values_and_mask(data)
    if values.size == 0 and not (one_row_allowed and values.ndim > 1):
        raise ValueError(f"the samples are empty: no rows or no columns in shape {values.shape}")
    if values.ndim < (1 if one_row_allowed else 2):
        if values.ndim == 0 and values.dtype == object:
            raise ValueError(f"the samples must be an array, not {type(data).__name__}")
        _as_real(values)
        raise ValueError(
            f"the samples are {values.ndim}-D, but need an axis of rows and an axis of features; "
            "for one feature, reshape to (-1, 1)"
        )
    if not isinstance(axis, int | Integral) or not -values.ndim <= axis < values.ndim:
        raise ValueError(f"axis {axis!r} is not an axis of an array of shape {values.shape}")
    n_columns = values.shape[axis]
    if values.size > MOST_ROWS * n_columns or n_columns > MOST_COLUMNS:
        raise ValueError(
            f"shape {values.shape} is past the limit of {MOST_ROWS:,} rows "
            f"and {MOST_COLUMNS:,} columns"
        )
    values = _as_real(values)
    if mask is None or not np.any(mask):
        return Samples(values if axis == -1 else np.moveaxis(values, axis, -1), None)
    mask = np.asarray(mask, dtype=bool)
    if mask.shape == np.moveaxis(values, axis, -1).shape[:-1]:  # one flag a row
        mask = np.expand_dims(mask, axis)
    elif mask.shape not in ((), values.shape):
        raise ValueError(f"a mask of shape {mask.shape} does not fit samples of {values.shape}")
    mask = np.broadcast_to(mask, values.shape)
    return Samples(np.moveaxis(values, axis, -1), np.moveaxis(mask, axis, -1))


def as_columns(data: Any, axis: int) -> Samples:
    """As `as_samples`, but a list of values is one column."""
    samples = as_samples(data, axis, one_row_allowed=True)
    if samples.array.ndim > 1:
        return samples
    return Samples(samples.array[:, None], None if samples.mask is None else samples.mask[:, None])


def as_image(data: Any, name: str = "an image") -> NDArray[Any]:
    """A 2-D array of real numbers, with NaN where `data` is masked."""
    values, mask = _values_and_mask(data)
    if values.ndim != 2 or values.size == 0:
        raise ValueError(f"{name} must be 2-D and not empty, but has shape {values.shape}")
    values = _as_real(values)
    if mask is None or not np.any(mask):
        return values
    return np.where(mask, np.float32(np.nan), values)


def as_mask(data: Any, name: str = "the mask") -> NDArray[np.bool_]:
    """True where a 2-D array is neither zero nor missing."""
    image = as_image(data, name)
    return np.ascontiguousarray(image if image.dtype == bool else (image != 0) & (image == image))
