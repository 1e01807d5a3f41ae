"""Files in and out, as plain arrays."""

from .arrays import read_array, read_image, split_key
from .results import (
    LOCAL_WRITERS,
    MAP_SUFFIXES,
    check_writable,
    local_table,
    rows_table,
    write_atomically,
    write_local,
    write_maps,
)

__all__ = [
    "LOCAL_WRITERS",
    "MAP_SUFFIXES",
    "check_writable",
    "local_table",
    "read_array",
    "read_image",
    "rows_table",
    "split_key",
    "write_atomically",
    "write_local",
    "write_maps",
]
