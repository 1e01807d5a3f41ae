"""Files in and out, as plain arrays."""

from .arrays import hash_file, read_array, read_image, read_tables, split_key
from .results import (
    LOCAL_WRITERS,
    MAP_SUFFIXES,
    check_writable,
    local_table,
    maps_as_fits,
    remove_drafts,
    rows_table,
    write_atomically,
    write_ecsv,
    write_local,
)
from .tables import read_cells

__all__ = [
    "LOCAL_WRITERS",
    "MAP_SUFFIXES",
    "check_writable",
    "hash_file",
    "local_table",
    "maps_as_fits",
    "read_array",
    "read_cells",
    "read_image",
    "read_tables",
    "remove_drafts",
    "rows_table",
    "split_key",
    "write_atomically",
    "write_ecsv",
    "write_local",
]
