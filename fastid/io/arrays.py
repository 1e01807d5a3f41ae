"""Reads one array from a NumPy or FITS file."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

NUMPY_SUFFIXES = (".npy", ".npz")
FITS_SUFFIXES = (".fits", ".fit", ".fts", ".fz", ".fits.gz", ".fit.gz", ".fts.gz")


class ChoiceError(ValueError):
    """The file is sound, but the key does not pick one array."""


def _choose(shapes: Mapping[str, tuple[int, ...]], key: str | None) -> str:
    """With no key, the only array that could be samples."""
    names = [name for name in shapes if len(shapes[name]) > 1] if key is None else [key]
    if len(names) == 1 and names[0] in shapes:
        return names[0]
    choices = (
        ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        or "none (tables are not read)"
    )
    if key is not None:
        raise ChoiceError(f"has no array {key!r} for --key; its arrays are: {choices}")
    if not names:
        raise ChoiceError(f"has no array of two or more axes; its arrays are: {choices}")
    raise ChoiceError(f"has several arrays; choose one with --key: {choices}")


def _stored_shape(archive: ZipFile, name: str) -> tuple[int, ...]:
    """From the header alone, so that no array but the chosen one is loaded."""
    with archive.open(f"{name}.npy") as file:
        first_version = npy.read_magic(file) == (1, 0)
        return (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(file)[0]


def _read_numpy(path: Path, key: str | None) -> NDArray[Any]:
    with path.open("rb") as file:
        # NumPy takes anything else for a pickle, and would suggest loading it as one.
        if not file.read(6).startswith((npy.MAGIC_PREFIX, b"PK")):
            raise ValueError("it is not in NumPy's format")
    stored = np.load(path, mmap_mode="r", allow_pickle=False)
    if isinstance(stored, np.ndarray):
        if key is not None:
            raise ChoiceError("holds one unnamed array; leave out --key")
        return stored
    with stored:
        shapes = {name: _stored_shape(stored.zip, name) for name in stored.files}
        return np.asarray(stored[_choose(shapes, key)])


def _read_fits(path: Path, key: str | None) -> NDArray[Any]:
    from astropy.io import fits

    with warnings.catch_warnings():
        # Many instruments' headers break the standard harmlessly; a short file is not harmless.
        warnings.simplefilter("ignore")
        warnings.filterwarnings("error", "File may have been truncated")
        with fits.open(path) as hdus:
            images = {str(i): hdu for i, hdu in enumerate(hdus) if hdu.is_image and hdu.shape}
            named = [i for i, hdu in images.items() if hdu.name.upper() == str(key).upper()]
            shapes = {number: hdu.shape for number, hdu in images.items()}
            return np.asarray(images[_choose(shapes, named[0] if len(named) == 1 else key)].data)


def read_array(path: Path, key: str | None = None) -> NDArray[Any]:
    """The array, memory-mapped where the format allows.

    `key` is a name in an .npz file, or the name or number of a FITS extension.
    """
    name = path.name.lower()
    if not path.is_file():
        raise ValueError(f"{path} is {'a folder' if path.is_dir() else 'missing: no such file'}")
    if not name.endswith(NUMPY_SUFFIXES + FITS_SUFFIXES):
        raise ValueError(f"{path} is not a kind of file that fastid reads: .npy, .npz or .fits")
    try:
        return (_read_numpy if name.endswith(NUMPY_SUFFIXES) else _read_fits)(path, key)
    except ChoiceError as error:
        raise ValueError(f"{path} {error}") from None
    except Exception as error:  # the libraries report a damaged file in a dozen ways
        raise ValueError(f"cannot read {path}: {error}") from error
