"""What particular instruments' files need before their values are spectra."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .fits import Header

Array = NDArray[Any]

HINODE_AXIS = {"CRVAL1": 6302.08, "CRPIX1": 56.5, "CDELT1": 0.021549}
IRIS_HIGHEST_FILL = -199  # the fill is -200, and interpolation smears it


def is_hinode(header: Header) -> bool:
    return header.get("INSTRUME") == "SOT/SP" and str(header.get("OBS_TYPE")).startswith("Level 1")


def is_iris(header: Header) -> bool:
    return header.get("TELESCOP") == "IRIS" and "NWIN" in header


def restore_hinode(stored: Array, header: Header) -> Array:
    """Counts, from (Stokes, slit, wavelength) in int16. The wrap is undone before the shift."""
    counts = stored.astype(np.float32)
    counts[0][counts[0] < 0] += 65536
    halved = ([], [0], [0, 3], [0, 1, 2, 3])[min(int(header.get("SPBSHFT", 0)), 3)]
    counts[halved] *= 2
    return counts


def header_wavelengths(header: Header, axis: int, size: int) -> Array | None:
    """In angstrom, along FITS's axis of this number."""
    start, step = header.get(f"CRVAL{axis}"), header.get(f"CDELT{axis}")
    if isinstance(step, int | float):
        step *= header.get(f"PC{axis}_{axis}", 1)
    step = header.get(f"CD{axis}_{axis}", step)
    if not isinstance(start, int | float) or not isinstance(step, int | float) or not step:
        return None
    unit = {"nm": 10, "m": 1e10, "um": 1e4}.get(str(header.get(f"CUNIT{axis}")).strip().lower(), 1)
    return np.asarray(unit * (start + step * (np.arange(size) + 1 - header.get(f"CRPIX{axis}", 1))))


def blank_iris(stored: Array) -> Array:
    return np.where(stored > IRIS_HIGHEST_FILL, stored, np.float32(np.nan))


def best_columns(bad: Array) -> Array:
    """Flags the columns that leave the most values in rows with no bad one."""
    bad = bad.reshape(-1, bad.shape[-1])
    order = np.argsort(bad.sum(axis=0), kind="stable")
    spoilt = np.logical_or.accumulate(bad[:, order], axis=1).sum(axis=0)
    kept = np.argmax((len(bad) - spoilt) * np.arange(1, len(order) + 1)) + 1
    return np.isin(np.arange(len(order)), order[:kept])
