"""Stokes profiles of a Milne-Eddington atmosphere at disc centre (Unno-Rachkovsky)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .lines import LIGHT_SPEED, LORENTZ_UNIT, Line, in_unit
from .transfer import propagation, solve, unpolarised

UNITS = ("G", "deg", "deg", "km/s", "Angstrom", "", "", "", "")  # of the nine parameters
VALUES_PER_BLOCK = 1 << 15  # keeps the temporaries in cache, and memory near the output's size


def _stokes(
    wavelengths: NDArray[Any], lines: Mapping[Line, float], atmospheres: NDArray[Any]
) -> NDArray[np.float64]:
    from scipy.special import wofz

    field, inclination, azimuth, velocity, width, damping, eta0, s0, s1 = atmospheres[..., None]
    reference = next(iter(lines)).wavelength
    # Absorption is the real part of each profile, and dispersion the imaginary.
    profiles = np.zeros((3, len(field), len(wavelengths)), complex)
    for line, opacity in lines.items():
        line_width = width * line.wavelength / reference
        offset = wavelengths - line.wavelength * (1 + velocity / LIGHT_SPEED)
        splitting = LORENTZ_UNIT * line.wavelength**2 * field
        for q, profile in zip((-1, 0, 1), profiles, strict=True):
            for shift, strength in zip(*line.zeeman_pattern(q), strict=True):
                reduced = (offset - shift * splitting) / line_width + 1j * damping
                profile += opacity * strength * eta0 / 2 * wofz(reduced)

    eta_i, vector = propagation(profiles, inclination, azimuth)
    stokes = solve(1 + eta_i, vector, unpolarised(s1, vector))
    stokes[0] += s0
    return stokes.swapaxes(0, 1)


def milne_eddington(
    wavelengths: ArrayLike,
    lines: Line | Mapping[Line, float],
    *,
    field: ArrayLike,
    inclination: ArrayLike,
    azimuth: ArrayLike,
    velocity: ArrayLike,
    doppler_width: ArrayLike,
    damping: ArrayLike,
    eta0: ArrayLike,
    s0: ArrayLike,
    s1: ArrayLike,
) -> NDArray[np.float64]:
    """Stokes I, Q, U and V, shaped (..., 4, wavelengths). The nine parameters broadcast.

    An astropy Quantity is converted to the unit below.

    Parameters
    ----------
    wavelengths : 1-D array, in angstrom
    lines : Line, or blended lines mapped to their opacities in units of `eta0`
    field : in gauss
    inclination, azimuth : in degrees, from the direction of the observer and from +Q
    velocity : in km/s, positive for a redshift
    doppler_width : in angstrom, of the first line; the others' scale with wavelength
    damping : in Doppler widths
    eta0 : ratio of line to continuum opacity
    s0, s1 : the source function is s0 + s1 * tau, so the continuum is s0 + s1
    """
    grid = np.atleast_1d(in_unit(wavelengths, "Angstrom"))
    if not isinstance(lines, Line | Mapping):
        raise ValueError("lines must be a Line, or a dict from lines to their relative opacities")
    opacities = {lines: 1.0} if isinstance(lines, Line) else lines
    given = (field, inclination, azimuth, velocity, doppler_width, damping, eta0, s0, s1)
    atmospheres = np.array(np.broadcast_arrays(*map(in_unit, given, UNITS)))
    if grid.ndim != 1 or not grid.size or not opacities:
        raise ValueError("synthesis needs a 1-D array of wavelengths and at least one line")
    if not (np.isfinite(atmospheres).all() and np.isfinite(grid).all()):
        raise ValueError("the wavelengths and the parameters must be finite")
    if (atmospheres[4] <= 0).any() or (atmospheres[5:7] < 0).any():
        raise ValueError("doppler_width must be positive, and damping and eta0 not negative")
    shape, atmospheres = atmospheres.shape[1:], atmospheres.reshape(len(given), -1)
    stokes = np.empty((atmospheres.shape[1], 4, grid.size))
    block = max(VALUES_PER_BLOCK // grid.size, 1)
    for first in range(0, len(stokes), block):
        part = slice(first, first + block)
        stokes[part] = _stokes(grid, opacities, atmospheres[:, part])
    return stokes.reshape(*shape, 4, grid.size)
