"""FITS files, read leniently."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from math import isfinite
from numbers import Real
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

Header = dict[str, Any]

_WARNING_FILTERS = Lock()  # they belong to the process, so threads must change them in turn


def first_number(header: Header, *keys: str, default: Any = None) -> Any:
    values = (header.get(key) for key in keys)
    numbers = (float(v) for v in values if isinstance(v, Real) and not isinstance(v, bool))
    return next(filter(isfinite, numbers), default)


def read_cards(header: Any) -> Header:
    from astropy.io.fits import VerifyError

    cards = {}
    for card in header.cards:
        with suppress(VerifyError):
            cards[card.keyword] = card.value
    return cards


@contextmanager
def open_fits(path: Path, **options: Any) -> Iterator[Any]:
    from astropy.io import fits

    with _WARNING_FILTERS, warnings.catch_warnings():
        # Many instruments' headers break the standard harmlessly; a short file is not harmless.
        warnings.simplefilter("ignore")
        warnings.filterwarnings("error", "File may have been truncated")
        with fits.open(path, **options) as hdus:
            yield hdus


def read_tables(path: Path, names: Sequence[str]) -> tuple[Header, list[list[dict[str, Any]]]]:
    """A FITS file's first header, and the rows of the named tables."""

    def rows(data: Any) -> list[dict[str, Any]]:
        columns = [np.array(data[name]) for name in data.names]
        values = (column.tolist() if column.ndim == 1 else column for column in columns)
        return [dict(zip(data.names, row, strict=True)) for row in zip(*values, strict=True)]

    try:
        with open_fits(path) as hdus:
            return read_cards(hdus[0].header), [rows(hdus[name].data) for name in names]
    except Exception as error:
        raise ValueError(f"cannot read {path}: {error}") from error
