"""Files in and out, as plain arrays."""

from .arrays import read_array, read_image, split_key
from .results import (
    LOCAL_WRITERS,
    MAP_SUFFIXES,
    check_writable,
    local_table,
    maps_as_fits,
    rows_table,
    write_atomically,
    write_local,
)

__all__ = [
    "LOCAL_WRITERS",
    "MAP_SUFFIXES",
    "check_writable",
    "local_table",
    "maps_as_fits",
    "read_array",
    "read_image",
    "rows_table",
    "split_key",
    "write_atomically",
    "write_local",
]
