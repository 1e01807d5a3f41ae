"""Writes results, whole or not at all."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from math import isfinite
from numbers import Real
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import read_stored

FORMAT_VERSION = 1
DRAFT_PREFIX = ".fastid-draft-"
MAP_SUFFIXES = (".fits", ".fit", ".fts")


def check_writable(path: Path, suffixes: Collection[str], overwrite: bool) -> None:
    """For calling before the work, so that none is wasted."""
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"cannot write {path}: its name must end in {', '.join(suffixes)}")
    if not path.parent.is_dir():
        raise ValueError(f"cannot write {path}: there is no folder {path.parent}")
    if path.is_dir():
        raise ValueError(f"cannot write {path}: it is a folder")
    _refuse_existing(path, overwrite)


def _refuse_existing(path: Path, overwrite: bool) -> None:
    if os.path.lexists(path) and not overwrite:
        raise ValueError(f"{path} exists; add --overwrite (overwrite=True) to replace it")


def write_atomically(path: Path, write: Callable[[Path], object], overwrite: bool) -> None:
    with TemporaryDirectory(dir=path.parent, prefix=DRAFT_PREFIX) as folder:
        draft = Path(folder, "draft" + path.suffix.lower())
        write(draft)
        _refuse_existing(path, overwrite)  # it may have appeared during the work
        os.replace(draft, path)


def prepare_folder(folder: Path) -> None:
    """Makes it, or removes the drafts that a killed process left in it."""
    folder.mkdir(parents=True, exist_ok=True)
    for draft in folder.glob(DRAFT_PREFIX + "*"):
        rmtree(draft, ignore_errors=True)


def _put_ecsv(path: Path, table: Any) -> None:
    table = table.copy(copy_data=False)
    table.meta["format_version"] = FORMAT_VERSION
    with path.open("w", encoding="utf-8") as file:
        table.write(file, format="ascii.ecsv")


def write_ecsv(path: Path, table: Any, overwrite: bool) -> None:
    write_atomically(path, lambda draft: _put_ecsv(draft, table), overwrite)


def local_table(local: NDArray[np.float64], fields: Mapping[str, Any]) -> Any:
    """An astropy Table with a line for each value and its place in the array."""
    from astropy.table import Table

    places = np.indices(local.shape).reshape(local.ndim, -1)
    names = ["row"] if local.ndim == 1 else [f"axis{i}" for i in range(local.ndim)]
    return Table([*places, local.ravel()], names=[*names, "local"], meta=dict(fields))


def rows_table(rows: Sequence[Mapping[str, Any]], fields: Mapping[str, Any]) -> Any:
    """An astropy Table of rows with the same keys, in which None is NaN.

    With no rows it has one empty column, since a file cannot hold a table with none.
    """
    from astropy.table import Table

    names = rows[0] if rows else ["row"]
    columns = {name: [np.nan if row[name] is None else row[name] for row in rows] for name in names}
    return Table(columns, meta=dict(fields))


def _write_ecsv(path: Path, local: NDArray[np.float64], fields: Mapping[str, Any]) -> None:
    _put_ecsv(path, local_table(local, fields))


def _cards(fields: Mapping[str, Any]) -> list[tuple[str, Any]]:
    # Older astropy cannot continue a long text under a HIERARCH keyword.
    return [("HIERARCH " * (len(name) > 8) + name.upper(), value) for name, value in fields.items()]


def _write_fits(path: Path, local: NDArray[np.float64], fields: Mapping[str, Any]) -> None:
    from astropy.io import fits

    fits.writeto(path, local, fits.Header(_cards(fields)))


def _write_npz(path: Path, local: NDArray[np.float64], fields: Mapping[str, Any]) -> None:
    np.savez(path, local=local, **fields)


LOCAL_WRITERS = {".fits": _write_fits, ".npz": _write_npz, ".ecsv": _write_ecsv}


def write_local(
    path: Path, local: NDArray[np.float64], fields: Mapping[str, Any], overwrite: bool
) -> None:
    """Local dimensions with the estimate's fields, in the format that the suffix names."""
    write = LOCAL_WRITERS[path.suffix.lower()]
    fields = {**fields, "format_version": FORMAT_VERSION}
    write_atomically(path, lambda draft: write(draft, local, fields), overwrite)


def maps_as_fits(
    maps: Mapping[str, NDArray[Any]],
    wcs: Mapping[str, Any],
    tables: Mapping[str, Any],
    fields: Mapping[str, Any],
) -> Any:
    """An HDUList of images that share a WCS, then tables. The fields go in the first header."""
    from astropy.io import fits

    # A card cannot hold NaN, or text beyond printable ASCII.
    placing = [
        (key, ascii(value)[1:-1] if isinstance(value, str) else value)
        for key, value in wcs.items()
        if isinstance(value, str) or (isinstance(value, Real) and isfinite(value))
    ]
    hdus = fits.HDUList()
    for name, image in maps.items():
        hdus.append(fits.ImageHDU(image, fits.Header([("CREATOR", "fastid"), *placing])))
        hdus[-1].name = name
    hdus[0].header.extend(_cards({**fields, "format_version": FORMAT_VERSION}))
    for name, table in tables.items():
        hdus.append(fits.BinTableHDU(table.as_array(), name=name))
    return hdus


def write_arrays(path: Path, arrays: Mapping[str, Any], overwrite: bool) -> None:
    check_writable(path, [".npz"], overwrite)
    stored: dict[str, Any] = {"format_version": FORMAT_VERSION, **arrays}
    write_atomically(path, lambda draft: np.savez(draft, **stored), overwrite)


def read_arrays(path: Path, names: Sequence[str]) -> list[NDArray[Any]]:
    """From a file of `write_arrays`."""
    version = read_stored(path, "format_version", "a file of fastid's").array
    if version != FORMAT_VERSION:
        raise ValueError(f"{path} has format version {version}; it needs a newer fastid")
    return [read_stored(path, name, "a file of this kind").array for name in names]
