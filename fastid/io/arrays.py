"""Reads one array from a file that may hold several."""

import re
from collections.abc import Callable, Mapping
from hashlib import file_digest
from math import prod
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from .fits import Header, open_fits, read_cards
from .numbers import read_numbers

Shapes = Mapping[str, tuple[int, ...]]

MOST_VALUES_A_BYTE = 2000  # twice what deflate makes of a constant array
ALWAYS_READ = 1 << 26  # values
WAVELENGTH_NAME = re.compile(
    r"(.*[/_])?(wav|waves?|wave_?l(en(gth)?)?s?|wl|wvl|lambdas?|landas?)([\W_]\D*)?", re.IGNORECASE
)


class Stored(NamedTuple):
    array: NDArray[Any]  # memory-mapped where the format allows
    header: Header
    wavelengths: NDArray[Any] | None = None  # from beside it in the file
    notes: tuple[str, ...] = ()  # on how the file was understood
    stacked: bool = False  # the first axis is I, Q, U, V, from four arrays
    columns: tuple[str, ...] | None = None  # their names, if any, for a text table


class ChoiceError(ValueError):
    """The file is sound, but the key does not pick one array."""


def _choose(shapes: Shapes, key: str | None) -> list[str]:
    """With no key, the only array that could be samples. A key may list several, with commas."""
    if key is None:
        names = [name for name in shapes if sum(size > 1 for size in shapes[name]) > 1]
        names = names or [name for name in shapes if len(shapes[name]) > 1] or list(shapes)
    else:
        folded = {name.casefold(): name for name in shapes}
        parts = [key] if key in shapes else [part.strip(" /") for part in key.split(",")]
        names = [part if part in shapes else folded.get(part.casefold(), "") for part in parts]
    if names and all(name in shapes for name in names) and (key is not None or len(names) == 1):
        if len(names) > 1 and not len(names) == len(set(names)) == 4:
            raise ChoiceError("needs one name for {option}, or four for I, Q, U and V")
        if sorted(name[-1].upper() for name in names) == list("IQUV"):
            names.sort(key=lambda name: name[-1].upper())
        if len({shapes[name] for name in names}) > 1:
            raise ChoiceError(f"has arrays {key} of different shapes, which cannot be stacked")
        return names
    choices = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
    choices = choices or "none (tables are not read)"
    if key is not None:
        raise ChoiceError(f"has no array {key!r} for {{option}}; its arrays are: {choices}")
    if not any(len(shape) > 1 for shape in shapes.values()):
        raise ChoiceError(f"has no array of two or more axes; its arrays are: {choices}")
    raise ChoiceError(f"has several arrays; choose one with {{option}}: {choices}")


def _check_claim(path: Path, shape: tuple[int, ...]) -> None:
    """Before a library allocates what a damaged header asks for."""
    size = path.stat().st_size
    if prod(shape) > max(MOST_VALUES_A_BYTE * size, ALWAYS_READ):
        raise ValueError(f"its header claims the shape {shape}, which {size:,} bytes cannot hold")


def _pick(shapes: Shapes, load: Callable[[str], Any], key: str | None) -> Stored:
    """Several arrays are stacked along a new first axis."""
    names = _choose(shapes, key)
    array = np.asarray(load(names[0])) if len(names) == 1 else np.stack([load(n) for n in names])
    lists = [name for name in shapes if sum(size > 1 for size in shapes[name]) == 1]
    grids = [n for n in lists if WAVELENGTH_NAME.fullmatch(n) and max(shapes[n]) in array.shape]
    grid = np.ravel(load(grids[0])) if len(grids) == 1 else None
    is_numeric = grid is not None and grid.dtype.kind in "iuf"
    return Stored(array, {}, grid if is_numeric else None, stacked=len(names) > 1)


def _pick_loaded(arrays: Mapping[str, Any], key: str | None) -> Stored:
    numeric = {name: v for name, v in arrays.items() if np.asarray(v).dtype.kind in "biufc"}
    return _pick({name: np.shape(v) for name, v in numeric.items()}, numeric.__getitem__, key)


def _only(stored: Stored, key: str | None) -> Stored:
    if key is not None:
        raise ChoiceError("holds one unnamed array; leave out {option}")
    return stored


def _stored_shape(archive: ZipFile, name: str) -> tuple[int, ...]:
    """From the header alone, so that no array but the chosen one is loaded."""
    with archive.open(f"{name}.npy") as file:
        first_version = npy.read_magic(file) == (1, 0)
        return (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(file)[0]


def _read_numpy(path: Path, key: str | None) -> Stored:
    with path.open("rb") as file:
        # NumPy takes anything else for a pickle, and would suggest loading it as one.
        if not file.read(6).startswith((npy.MAGIC_PREFIX, b"PK")):
            raise ValueError("it is not in NumPy's format")
    try:
        stored = np.load(path, mmap_mode="r", allow_pickle=False)
    except ValueError as error:
        raise ValueError(
            "it is shorter than its header says" if "mmap" in str(error) else error
        ) from error
    if isinstance(stored, np.ndarray):
        return _only(Stored(stored, {}), key)

    def load(name: str) -> Any:
        _check_claim(path, shapes[name])
        return stored[name]

    with stored:
        shapes = {name: _stored_shape(stored.zip, name) for name in stored}
        return _pick(shapes, load, key)


def _read_fits(path: Path, key: str | None) -> Stored:
    # astropy cannot put the NaN of a BLANK in integers that it has taken for another sign.
    with open_fits(path, uint=False) as hdus:
        first = read_cards(hdus[0].header)
        images = {str(i): hdu for i, hdu in enumerate(hdus) if hdu.is_image and hdu.shape}
        titles = {i: str(first.get(f"TDESC{i}", hdu.name)) for i, hdu in images.items()}
        if "NWIN" in first:  # IRIS, whose windows are followed by other data
            images = {i: hdu for i, hdu in images.items() if f"TDESC{i}" in first}
        named = [i for i in images if titles[i].casefold() == str(key).casefold()]
        shapes = {i: hdu.shape for i, hdu in images.items()}
        try:
            numbers = _choose(shapes, named[0] if len(named) == 1 else key)
        except ChoiceError as error:
            legend = ", ".join(
                f"{i} is {titles[i]}" for i in images if titles[i] not in ("", "PRIMARY")
            )
            raise ChoiceError(f"{error}; {legend}" if legend else error) from None
        header = first | read_cards(images[numbers[0]].header)
        _check_claim(path, shapes[numbers[0]])
        stored = _pick(shapes, lambda number: images[number].data, ",".join(numbers))
        grids = [
            hdu for i, hdu in images.items()
            if len(shapes[i]) == 1 and shapes[i][0] in stored.array.shape
            and (titles[i] == "" or WAVELENGTH_NAME.fullmatch(titles[i]))
        ]  # fmt: skip
        grid = np.array(grids[0].data) if len(grids) == 1 else None
        return stored._replace(header=header, wavelengths=grid)


def _read_hdf5(path: Path, key: str | None) -> Stored:
    try:
        import h5py
    except ImportError:
        raise ValueError("HDF5 files need h5py: pip install h5py") from None

    def load(name: str) -> Any:
        data = file[name]
        # Chunks that were never written take no room, so only an empty array is suspect.
        if not (data.id.get_storage_size() or data.is_virtual):
            _check_claim(path, data.shape)
        if data.dtype.kind in "iuf" and np.isfinite(fill := data.attrs.get("_FillValue", np.nan)):
            values = data[()]
            return np.where(values == fill, np.float32(np.nan), values)
        if (offset := data.id.get_offset()) is None or data.dtype.kind not in "iuf":
            return data[()]
        return np.memmap(path, data.dtype, "r", offset, data.shape)

    with h5py.File(path, "r") as file:
        names: list[str] = []
        file.visit(names.append)
        shapes = {name: file[name].shape for name in names if getattr(file[name], "shape", None)}
        return _pick(shapes, load, key)


def _read_idl(path: Path, key: str | None) -> Stored:
    from scipy.io import readsav

    return _pick_loaded(readsav(str(path), python_dict=True), key)


def _read_matlab(path: Path, key: str | None) -> Stored:
    from scipy.io import loadmat, matlab

    if matlab.matfile_version(str(path))[0] < 2:
        return _pick_loaded(loadmat(path), key)
    stored = _read_hdf5(path, key)
    array = stored.array.T  # to MATLAB's own order
    return stored._replace(array=np.moveaxis(array, -1, 0) if stored.stacked else array)


def _read_text(path: Path, key: str | None) -> Stored:
    table = read_numbers(path)
    return _only(Stored(table.values, {}, notes=table.notes, columns=table.names), key)


READERS = {
    _read_numpy: (".npy", ".npz"),
    _read_fits: (".fits", ".fit", ".fts", ".fz", ".fits.gz", ".fit.gz", ".fts.gz"),
    _read_hdf5: (".h5", ".hdf5", ".hdf"),
    _read_idl: (".sav", ".save", ".idl"),
    _read_matlab: (".mat",),
    _read_text: (".txt", ".csv", ".tsv", ".dat", ".per"),
}


def reader_for(path: Path) -> Callable[[Path, str | None], Stored] | None:
    return next((read for read, ends in READERS.items() if path.name.lower().endswith(ends)), None)


def _require_file(path: Path) -> None:
    if not path.is_file():
        raise ValueError(f"{path} is {'a folder' if path.is_dir() else 'missing: no such file'}")


def read_stored(path: Path, key: str | None = None, option: str = "--key") -> Stored:
    """`key` is an array's name, or a FITS extension's name or number. `option` gives it."""
    _require_file(path)
    if (read := reader_for(path)) is None:
        kinds = ", ".join(ends[0] for ends in READERS.values())
        raise ValueError(f"{path} is not a kind of file that fastid reads: {kinds} and the like")
    try:
        return read(path, key)
    except ChoiceError as error:
        raise ValueError(f"{path} {str(error).replace('{option}', option)}") from None
    except Exception as error:  # the libraries report a damaged file in a dozen ways
        raise ValueError(f"cannot read {path}: {error}") from error


def split_key(path: Path) -> tuple[Path, str | None]:
    """The file and the key in a name such as maps.fits[2]."""
    keyed = re.fullmatch(r"(.+)\[(.+)\]", path.name)
    return (path.with_name(keyed[1]), keyed[2]) if keyed else (path, None)


def read_image(path: Path) -> tuple[NDArray[Any], Header]:
    """The array, less any leading axes of one entry, and its header. The name may hold a key."""
    array, header, *_ = read_stored(*split_key(path), "FILE[NAME]")
    while array.ndim > 2 and len(array) == 1:
        array = array[0]
    return array, header


def hash_file(path: Path) -> str:
    """Of its contents. The name may hold a key."""
    _require_file(path := split_key(path)[0])
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
