"""Stokes profiles in local thermodynamic equilibrium, at disc centre."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .atmosphere import Atmosphere, hsra
from .lines import LIGHT_SPEED, Line, in_unit
from .opacity import SHORTEST_WAVELENGTH, Gas, planck
from .transfer import Array, integrate, propagation
from .voigt import PatternProfiles

UNITS = ("", "K", "dyn / cm2", "km/s", "km/s", "G", "deg", "deg")  # of an Atmosphere's fields
WIDEST_WINDOW = 0.01  # of the wavelength: the continuum is taken as constant across it
VALUES_PER_BLOCK = 6000  # at each depth
LEAST_SPEED = 0.017  # km/s of Doppler width for each root of a kelvin; iron's


def _as_layers(atmosphere: Atmosphere) -> tuple[Array, Array]:
    """Optical depths, deepest first, and the other fields as (field, ..., depth)."""
    log_tau, *fields = map(in_unit, atmosphere, UNITS)
    if log_tau.ndim != 1 or len(np.unique(log_tau)) < max(len(log_tau), 2):
        raise ValueError("log_tau must be a list of two or more different depths")
    order = np.argsort(-log_tau)
    layers = np.array(np.broadcast_arrays(log_tau, *fields))[1:, ..., order]
    if not (np.isfinite(layers).all() and np.isfinite(log_tau).all()):
        raise ValueError("the atmosphere must be finite")
    if np.any(layers[0] < 2000) or np.any(layers[1] <= 0) or np.any(layers[4] < 0):
        raise ValueError(
            "temperatures must be over 2,000 K, pressures positive, and fields not negative"
        )
    return (10 ** log_tau[order]).astype(np.float32), layers


def _emerge(
    centre: float, tau: Array, layers: Array, lines: dict[Line, PatternProfiles], filling: Array
) -> Array:
    """(atmosphere, Stokes, wavelength), from layers of (field, depth, atmosphere)."""
    temperature, pressure, microturbulence, velocity, field, inclination, azimuth = layers
    gas = Gas(temperature, pressure)
    reference = gas.continuum(5000)
    continuum, source, inclination, azimuth = (
        value.astype(np.float32)[..., None]
        for value in (
            gas.continuum(centre) / reference,
            planck(centre, temperature),
            inclination,
            azimuth,
        )
    )
    shapes = {line: gas.line(line, microturbulence) for line in lines}

    def profiles(field: Array, *qs: int) -> list[Array]:
        each = (
            lines[line](opacity / reference, width, damping, velocity, field, qs, real=len(qs) < 3)
            for line, (opacity, width, damping) in shapes.items()
        )
        return [sum(parts[1:], parts[0]) for parts in zip(*each, strict=True)]

    def scalar(line_opacity: Array | float) -> Array:
        eta_i = continuum + line_opacity
        return np.asarray(integrate(tau, source, eta_i, np.empty((0, *eta_i.shape), np.float32))[0])

    if not lines:
        return scalar(0.0)
    if inclination.any():
        halves = [profile / 2 for profile in profiles(field, -1, 0, 1)]
        eta_i, vector = propagation(halves, inclination, azimuth)
        stokes = integrate(tau, source, continuum + eta_i, vector)
    else:  # I + V and I - V do not mix
        plus, minus = (scalar(profile) for profile in profiles(field, -1, 1))
        stokes = np.stack([(plus + minus) / 2, 0 * plus, 0 * plus, (plus - minus) / 2])
    if (filling < 1).any():
        stokes *= filling[:, None]
        stokes[0] += (1 - filling[:, None]) * scalar(profiles(0 * field, 0)[0])
    return stokes.swapaxes(0, 1)


def _broaden(stokes: Array, wavelengths: Array, speeds: Array) -> Array:
    sigmas = np.maximum(speeds * wavelengths.mean() / LIGHT_SPEED, 1e-9).astype(np.float32)
    gaps = (np.subtract.outer(wavelengths, wavelengths) ** 2).astype(np.float32)
    kernels = np.exp(np.maximum(gaps * (-0.5 / sigmas**2)[:, None, None], -40))
    kernels *= np.abs(np.gradient(wavelengths), dtype=np.float32)[:, None]
    return np.asarray(stokes @ kernels / kernels.sum(axis=1, keepdims=True))


def lte(
    wavelengths: ArrayLike,
    lines: Line | Sequence[Line],
    atmosphere: Atmosphere,
    *,
    filling_factor: ArrayLike = 1,
    macroturbulence: ArrayLike = 0,
) -> Array:
    """Stokes I, Q, U and V over the HSRA's continuum, shaped (..., 4, wavelengths).

    Parameters
    ----------
    wavelengths : 1-D array, in angstrom
        One window. With macroturbulence, it must sample the lines and reach their continuum.
    lines : Line or list of them, with atomic data
    filling_factor : the rest of the pixel has the same atmosphere with no field
    macroturbulence : the deviation of a Gaussian, in km/s
    """
    grid, lines = in_unit(wavelengths, "Angstrom"), [lines] if isinstance(lines, Line) else lines
    if not lines or any(line.atomic is None for line in lines):
        raise ValueError("LTE synthesis needs one or more lines with atomic data")
    everything = np.r_[grid.ravel(), [line.wavelength for line in lines]]
    centre = float(np.mean([line.wavelength for line in lines]))
    if grid.ndim != 1 or grid.size < 2 or not np.ptp(everything) < WIDEST_WINDOW * centre:
        raise ValueError("the wavelengths must be a 1-D window that spans under 1% with its lines")
    if centre < SHORTEST_WAVELENGTH:
        raise ValueError(f"the continuum opacity holds only above {SHORTEST_WAVELENGTH} angstrom")
    tau, layers = _as_layers(atmosphere)
    filling, speeds = in_unit(filling_factor, ""), in_unit(macroturbulence, "km/s")
    if not ((filling >= 0) & (filling <= 1) & (speeds >= 0)).all():
        raise ValueError("filling_factor must be from 0 to 1, and macroturbulence not negative")
    shape = np.broadcast_shapes(layers.shape[1:-1], filling.shape, speeds.shape)
    if 0 in shape:
        return np.empty((*shape, 4, len(grid)))
    filling, speeds = (np.broadcast_to(value, shape).ravel() for value in (filling, speeds))
    layers = np.stack(
        [np.broadcast_to(one, (*shape, len(tau))).reshape(-1, len(tau)).T for one in layers]
    )

    least_speed = np.sqrt(LEAST_SPEED**2 * layers[0] + layers[2] ** 2).min()
    bounds = centre * least_speed / LIGHT_SPEED, layers[4].max(), np.abs(layers[3]).max()
    profiles = {line: PatternProfiles(line, grid, *bounds) for line in lines}
    quiet_tau, quiet = _as_layers(hsra())
    continuum = _emerge(centre, quiet_tau, quiet[..., None], {}, filling).item()
    stokes, block = np.empty((len(filling), 4, len(grid))), max(VALUES_PER_BLOCK // len(grid), 1)
    for first in range(0, len(stokes), block):
        part = slice(first, first + block)
        found = _emerge(centre, tau, layers[..., part], profiles, filling[part])
        stokes[part] = (_broaden(found, grid, speeds[part]) if speeds.any() else found) / continuum
    return stokes.reshape(*shape, 4, len(grid))
