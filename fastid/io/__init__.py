"""Files in and out, as plain arrays."""

from .arrays import hash_file, read_image, read_stored, split_key
from .distances import read_distances
from .fits import Header, first_number, read_tables
from .numbers import MISSING
from .results import (
    LOCAL_WRITERS,
    MAP_SUFFIXES,
    check_writable,
    local_table,
    maps_as_fits,
    prepare_folder,
    read_arrays,
    rows_table,
    write_arrays,
    write_atomically,
    write_ecsv,
    write_local,
)
from .spectra import STOKES, list_files, read_profiles, read_wavelengths
from .tables import read_cells

__all__ = [
    "LOCAL_WRITERS",
    "MAP_SUFFIXES",
    "MISSING",
    "STOKES",
    "Header",
    "check_writable",
    "first_number",
    "hash_file",
    "list_files",
    "local_table",
    "maps_as_fits",
    "prepare_folder",
    "read_arrays",
    "read_cells",
    "read_distances",
    "read_image",
    "read_profiles",
    "read_stored",
    "read_tables",
    "read_wavelengths",
    "rows_table",
    "split_key",
    "write_arrays",
    "write_atomically",
    "write_ecsv",
    "write_local",
]
