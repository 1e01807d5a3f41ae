"""A set of Stokes profiles, and the samples that are made from it."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import io
from ..io import STOKES
from ..options import whole_number
from ..samples import as_samples
from .noise import noise_level, scatter_level, some_rows

Array = NDArray[Any]
Range = tuple[float, float]


@dataclass(frozen=True, repr=False, eq=False)
class Spectra:
    """Profiles as (..., Stokes parameter, wavelength). Each method gives a new one."""

    values: Array
    stokes: str = STOKES  # a letter for each parameter; "" for one that has no name
    wavelengths: Array | None = None
    notes: tuple[str, ...] = ()  # on how its files were understood
    numbers: Array | None = None  # of the columns at first, once some have been dropped or merged

    def __post_init__(self) -> None:
        values = as_samples(self.values, -1).filled()
        object.__setattr__(self, "values", values)
        if values.shape[-2] != max(len(self.stokes), 1):
            raise ValueError(
                f"profiles of shape {values.shape} are not (..., {self.stokes}, wavelength)"
            )
        if self.wavelengths is not None:
            object.__setattr__(self, "wavelengths", np.asarray(self.wavelengths, float))
            if np.shape(self.wavelengths) != values.shape[-1:]:
                raise ValueError(
                    f"{np.size(self.wavelengths)} wavelengths do not fit {values.shape[-1]} values"
                )

    @property
    def shape(self) -> tuple[int, ...]:
        """Of a map."""
        return self.values.shape[:-2]

    @property
    def grid(self) -> Array:
        """The wavelengths, or else the columns' numbers from 0."""
        if self.wavelengths is not None:
            return self.wavelengths
        return np.arange(self.values.shape[-1]) if self.numbers is None else self.numbers

    def _regridded(self, values: Array, grid: Array) -> "Spectra":
        if self.wavelengths is None:
            return replace(self, values=values, numbers=grid)
        return replace(self, values=values, wavelengths=grid)

    def _columns(self, kept: Array) -> "Spectra":
        return self._regridded(self.values[..., kept], self.grid[kept])

    def select(self, windows: Iterable[Range] = (), exclude: Iterable[Range] = ()) -> "Spectra":
        """Keeps the wavelengths in any of `windows` (by default all), less those in `exclude`."""

        def within(ranges: Iterable[Range]) -> list[Array]:
            return [(self.grid >= min(ends)) & (self.grid <= max(ends)) for ends in ranges]

        kept = np.any(within(windows) or [np.ones(len(self.grid), bool)], axis=0)
        kept &= ~np.any(within(exclude), axis=0)
        if not kept.any():
            span = f"{self.grid.min():.7g} to {self.grid.max():.7g}"
            raise ValueError(f"the ranges leave none of the wavelengths, which run from {span}")
        return self if kept.all() else self._columns(kept)

    def smooth(self, width: int) -> "Spectra":
        """Means of `width` adjacent wavelengths, side by side so that their noise stays white."""
        count = self.values.shape[-1] // whole_number("width", width, 1, self.values.shape[-1])

        def means(values: Array) -> Array:
            runs = values[..., : count * width].reshape(*values.shape[:-1], count, width)
            return np.asarray(runs.mean(axis=-1, dtype=np.result_type(values.dtype, np.float32)))

        return self._regridded(means(self.values), means(self.grid))

    def _continua(self, intensity: Array) -> Array:
        typical = some_rows(self.values[..., 0, :]).mean(axis=0)
        bright = typical >= np.percentile(typical, 90)
        return np.asarray(intensity[..., bright].mean(axis=-1, dtype=np.float64))

    @property
    def continuum(self) -> float:
        """The median, over profiles, of Stokes I at its brightest tenth of the wavelengths."""
        return float(np.median(self._continua(some_rows(self.values[..., 0, :]))))

    def normalize(self) -> "Spectra":
        """Divides each profile by its own continuum. That removes brightness as a parameter."""
        if self.stokes[:1] not in ("", "I"):
            raise ValueError("normalising needs Stokes I")
        continua = self._continua(self.values[..., 0, :]).astype(
            np.result_type(self.values.dtype, np.float32)
        )
        return replace(
            self, values=self.values / np.where(continua > 0, continua, np.nan)[..., None, None]
        )

    def parts(self, stokes: str | None) -> list[Array]:
        names = self.stokes if stokes is None else stokes.upper().replace("+", "")
        known = self.stokes or "I"
        if not set(names) <= set(known) or len(set(names)) < len(names) or (stokes and not names):
            raise ValueError(f"stokes must be letters of {known}, each once, not {stokes!r}")
        return [self.values[..., known.index(name), :] for name in names or known]

    def groups(self, stokes: str) -> list[str]:
        """The letters in text such as "IV" or "I+V,Q", with those that + joins kept together."""
        found = list(dict.fromkeys(re.findall(r"[^+,](?:\+[^+,])*", stokes.upper())))
        for group in found:
            self.parts(group)
        return found

    def weights(self, stokes: str | None = None, weights: str | ArrayLike = "variance") -> Array:
        """Of the parameters to be joined: to equal "variance", to equal "noise", or as given."""
        parts = self.parts(stokes)
        if not isinstance(weights, str):
            chosen = np.asarray(weights, float)
            if chosen.shape != (len(parts),) or not (
                np.isfinite(chosen).all() and chosen.min() >= 0 < chosen.max()
            ):
                raise ValueError(
                    f"weights must be {len(parts)} numbers, not negative, not {weights!r}"
                )
            return chosen
        if weights not in ("variance", "noise"):
            raise ValueError(f"weights must be 'variance', 'noise' or numbers, not {weights!r}")
        if len(parts) == 1:
            return np.ones(1)
        measure = noise_level if weights == "noise" else scatter_level
        sizes = np.array([measure(part) or 0 for part in parts])
        if weights == "noise" and not sizes.all():
            raise ValueError("the noise cannot be measured in every parameter; give other weights")
        return np.asarray(np.divide(sizes.max(), sizes, out=np.zeros(len(parts)), where=sizes > 0))

    def samples(self, stokes: str | None = None, weights: str | ArrayLike = "variance") -> Array:
        """Rows for an estimator: one parameter as it is, or several joined with weights."""
        parts, factors = self.parts(stokes), self.weights(stokes, weights)
        if len(parts) == 1:  # a copy only if the search would be slow on it
            return np.ascontiguousarray(parts[0], parts[0].dtype.newbyteorder("="))
        joined = np.empty(
            (*self.shape, len(parts), len(self.grid)), np.result_type(self.values.dtype, np.float32)
        )
        for i, (part, factor) in enumerate(zip(parts, factors, strict=True)):
            np.multiply(part, factor, out=joined[..., i, :])
        return joined.reshape(*self.shape, -1)

    def __repr__(self) -> str:
        return (
            f"Spectra({self.shape} profiles, {self.stokes or '1'} x {len(self.grid)} wavelengths)"
        )


def as_spectra(data: Any) -> Spectra:
    """Spectra as they are; a `datasets` result; (..., 4, wavelength); or plain rows."""
    if isinstance(data, Spectra):
        return data
    if hasattr(data, "parameters") and hasattr(data, "stokes"):
        return Spectra(data.stokes, STOKES, data.wavelengths)
    values = as_samples(data, -1).filled()
    is_stokes = values.ndim > 2 and values.shape[-2] == len(STOKES)
    return Spectra(values) if is_stokes else Spectra(values[..., None, :], "")


def refuse_options(options: Collection[str], *names: str) -> None:
    """Those of the estimators' options that make no sense for spectra."""
    for name in set(names) & set(options):
        raise ValueError(
            f"profiles have wavelength last and Euclidean distances; leave out {name}, and "
            "rearrange or normalize them first"
        )


def _join(paths: list[Path], arrays: Sequence[Array]) -> Array:
    """Arrays of one shape, such as the slits of a map, keep that shape under a new axis."""
    for path, array in zip(paths, arrays, strict=True):
        if array.shape[-2:] != arrays[0].shape[-2:]:
            has, first = (
                f"{a.shape[-1]} features" + f" in {a.shape[-2]} parameters" * (a.shape[-2] > 1)
                for a in (array, arrays[0])
            )
            raise ValueError(f"{path} has {has}, but {paths[0]} has {first}")
    if len(arrays) == 1:
        return arrays[0]
    if len({array.shape for array in arrays}) == 1:
        return np.stack(arrays)
    return np.concatenate([array.reshape(-1, *array.shape[-2:]) for array in arrays])


def _stokes_in_names(files: list[Path]) -> str:
    """A letter for each file, if their names differ in nothing but a Stokes parameter."""
    names = [file.name.upper() for file in files]
    if len(names) < 2 or len(set(map(len, names))) > 1:
        return ""
    differing = ["".join(letters) for letters in zip(*names, strict=True) if len(set(letters)) > 1]
    is_stokes = len(differing) == 1 and len(set(differing[0]) & set(STOKES)) == len(files)
    return differing[0] if is_stokes else ""


def _best_columns(bad: Array) -> Array:
    """Flags the columns that leave the most values in rows with no bad one."""
    bad = bad.reshape(-1, bad.shape[-1])
    order = np.argsort(bad.sum(axis=0), kind="stable")
    spoilt = np.logical_or.accumulate(bad[:, order], axis=1).sum(axis=0)
    kept = np.argmax((len(bad) - spoilt) * np.arange(1, len(order) + 1)) + 1
    return np.isin(np.arange(len(order)), order[:kept])


def read(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    key: str | None = None,
    axis: int | None = None,
    stokes_axis: int | str | None = None,
    wavelengths: Any = None,
) -> Spectra:
    """Reads a file, several to be joined, or a folder. `notes` says what was assumed.

    `key` picks an array, and `axis` and `stokes_axis` ("none" for none) name its axes where
    the file does not. `wavelengths` is a list of them or a file.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    files = [file for path in given for file in io.list_files(Path(path))]
    if not files:
        raise ValueError("no file was given")
    if isinstance(wavelengths, str | os.PathLike):
        wavelengths = io.read_wavelengths(Path(wavelengths))
    found = [io.read_profiles(file, key, axis, stokes_axis, wavelengths) for file in files]
    notes = tuple({note: None for one in found for note in one.notes})
    values, first = _join(files, [one.values for one in found]), found[0]
    stokes = first.stokes
    if not stokes and stokes_axis != "none" and (letters := _stokes_in_names(files)):
        if len({one.values.shape for one in found}) > 1:
            raise ValueError(f"{files[0]} and the other Stokes parameters differ in shape")
        stokes = "".join(sorted(letters))
        values = np.concatenate([found[letters.index(name)].values for name in stokes], axis=-2)
        notes += (f"took the files for Stokes {', '.join(stokes)}, by their names",)
    if wavelengths is None and (wavelengths := first.wavelengths) is not None:
        slack = 2 * np.abs(np.diff(wavelengths)).max(initial=0)
        for file, one in zip(files, found, strict=True):
            if one.wavelengths is not None and np.abs(one.wavelengths - wavelengths).max() > slack:
                raise ValueError(f"{file} and {files[0]} cover different wavelengths")
    spectra = Spectra(values, stokes, wavelengths, notes)
    if not first.has_fill:
        return spectra
    kept = _best_columns(bad := np.isnan(values))
    note = (
        f"fill values: left out {np.count_nonzero(~kept)} of {len(kept)} wavelengths, and then "
        f"{bad[..., kept].any(axis=-1).sum():,} of {bad[..., 0].size:,} profiles"
    )
    return replace(spectra._columns(kept), notes=(*notes, note))
