"""Reads arrays from NumPy and FITS files."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from hashlib import file_digest
from pathlib import Path
from threading import Lock
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

NUMPY_SUFFIXES = (".npy", ".npz")
FITS_SUFFIXES = (".fits", ".fit", ".fts", ".fz", ".fits.gz", ".fit.gz", ".fts.gz")

Header = dict[str, Any]

_WARNING_FILTERS = Lock()  # they belong to the process, so threads must change them in turn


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
        raise ChoiceError(f"has no array {key!r} for {{option}}; its arrays are: {choices}")
    if not names:
        raise ChoiceError(f"has no array of two or more axes; its arrays are: {choices}")
    raise ChoiceError(f"has several arrays; choose one with {{option}}: {choices}")


def _stored_shape(archive: ZipFile, name: str) -> tuple[int, ...]:
    """From the header alone, so that no array but the chosen one is loaded."""
    with archive.open(f"{name}.npy") as file:
        first_version = npy.read_magic(file) == (1, 0)
        return (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(file)[0]


def _read_numpy(path: Path, key: str | None) -> tuple[NDArray[Any], Header]:
    with path.open("rb") as file:
        # NumPy takes anything else for a pickle, and would suggest loading it as one.
        if not file.read(6).startswith((npy.MAGIC_PREFIX, b"PK")):
            raise ValueError("it is not in NumPy's format")
    stored = np.load(path, mmap_mode="r", allow_pickle=False)
    if isinstance(stored, np.ndarray):
        if key is not None:
            raise ChoiceError("holds one unnamed array; leave out {option}")
        return stored, {}
    with stored:
        shapes = {name: _stored_shape(stored.zip, name) for name in stored.files}
        return np.asarray(stored[_choose(shapes, key)]), {}


def _read_cards(header: Any) -> Header:
    from astropy.io.fits import VerifyError

    cards = {}
    for card in header.cards:
        with suppress(VerifyError):
            cards[card.keyword] = card.value
    return cards


@contextmanager
def _open_fits(path: Path, **options: Any) -> Iterator[Any]:
    from astropy.io import fits

    with _WARNING_FILTERS, warnings.catch_warnings():
        # Many instruments' headers break the standard harmlessly; a short file is not harmless.
        warnings.simplefilter("ignore")
        warnings.filterwarnings("error", "File may have been truncated")
        with fits.open(path, **options) as hdus:
            yield hdus


def _read_fits(path: Path, key: str | None, with_header: bool) -> tuple[NDArray[Any], Header]:
    # astropy cannot put the NaN of a BLANK in bytes that it has taken for signed.
    with _open_fits(path, uint=not with_header) as hdus:
        images = {str(i): hdu for i, hdu in enumerate(hdus) if hdu.is_image and hdu.shape}
        named = [i for i, hdu in images.items() if hdu.name.upper() == str(key).upper()]
        shapes = {number: hdu.shape for number, hdu in images.items()}
        hdu = images[_choose(shapes, named[0] if len(named) == 1 else key)]
        header = _read_cards(hdus[0].header) | _read_cards(hdu.header) if with_header else {}
        return np.asarray(hdu.data), header


def _require_file(path: Path) -> None:
    if not path.is_file():
        raise ValueError(f"{path} is {'a folder' if path.is_dir() else 'missing: no such file'}")


def _read(path: Path, key: str | None, with_header: bool) -> tuple[NDArray[Any], Header]:
    name = path.name.lower()
    _require_file(path)
    if not name.endswith(NUMPY_SUFFIXES + FITS_SUFFIXES):
        raise ValueError(f"{path} is not a kind of file that fastid reads: .npy, .npz or .fits")
    try:
        if name.endswith(NUMPY_SUFFIXES):
            return _read_numpy(path, key)
        return _read_fits(path, key, with_header)
    except ChoiceError as error:
        option = "FILE[NAME]" if with_header else "--key"
        raise ValueError(f"{path} {str(error).replace('{option}', option)}") from None
    except Exception as error:  # the libraries report a damaged file in a dozen ways
        raise ValueError(f"cannot read {path}: {error}") from error


def read_array(path: Path, key: str | None = None) -> NDArray[Any]:
    """The array, memory-mapped where the format allows.

    `key` is a name in an .npz file, or the name or number of a FITS extension.
    """
    return _read(path, key, False)[0]


def split_key(path: Path) -> tuple[Path, str | None]:
    """The file and the key in a name such as maps.fits[2]."""
    keyed = re.fullmatch(r"(.+)\[(.+)\]", path.name)
    return (path.with_name(keyed[1]), keyed[2]) if keyed else (path, None)


def read_image(path: Path) -> tuple[NDArray[Any], Header]:
    """The array, less any leading axes of one entry, and its header. The name may hold a key."""
    array, header = _read(*split_key(path), True)
    while array.ndim > 2 and len(array) == 1:
        array = array[0]
    return array, header


def hash_file(path: Path) -> str:
    """Of its contents. The name may hold a key."""
    _require_file(path := split_key(path)[0])
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def read_tables(path: Path, names: Sequence[str]) -> tuple[Header, list[list[dict[str, Any]]]]:
    """A FITS file's first header, and the rows of the named tables."""

    def rows(data: Any) -> list[dict[str, Any]]:
        columns = [np.array(data[name]) for name in data.names]
        values = (column.tolist() if column.ndim == 1 else column for column in columns)
        return [dict(zip(data.names, row, strict=True)) for row in zip(*values, strict=True)]

    try:
        with _open_fits(path) as hdus:
            return _read_cards(hdus[0].header), [rows(hdus[name].data) for name in names]
    except Exception as error:
        raise ValueError(f"cannot read {path}: {error}") from error
