"""What particular instruments' files need before their values are spectra."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .fits import Header, first_number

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
    halved = ([], [0], [0, 3], [0, 1, 2, 3])[
        min(int(first_number(header, "SPBSHFT", default=0)), 3)
    ]
    counts[halved] *= 2
    return counts


def header_wavelengths(header: Header, axis: int, size: int) -> Array | None:
    """In angstrom, along FITS's axis of this number."""
    start = first_number(header, f"CRVAL{axis}")
    step = first_number(header, f"CDELT{axis}", default=0)
    step *= first_number(header, f"PC{axis}_{axis}", default=1)
    step = first_number(header, f"CD{axis}_{axis}", default=step)
    if start is None or not step:
        return None
    unit = {"nm": 10, "m": 1e10, "um": 1e4}.get(str(header.get(f"CUNIT{axis}")).strip().lower(), 1)
    pixels = np.arange(size) + 1 - first_number(header, f"CRPIX{axis}", default=1)
    return np.asarray(unit * (start + step * pixels))


def blank_iris(stored: Array) -> Array:
    return np.where(stored > IRIS_HIGHEST_FILL, stored, np.float32(np.nan))
