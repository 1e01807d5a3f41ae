"""Files in and out, as plain arrays."""

from .arrays import read_array
from .results import LOCAL_WRITERS, check_writable, local_table, write_atomically, write_local

__all__ = [
    "LOCAL_WRITERS",
    "check_writable",
    "local_table",
    "read_array",
    "write_atomically",
    "write_local",
]
