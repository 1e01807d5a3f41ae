"""Synthetic samples whose intrinsic dimension is known."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .options import Seed, one_of, real_number, whole_number
from .synthesis import FE_6301, FE_6302, FE_15648, FE_15652, MN_8741, hsra, lte, milne_eddington

__all__ = [
    "ActiveRegion",
    "StokesProfiles",
    "active_region",
    "cube",
    "gaussian",
    "lte_profiles",
    "shifted_profiles",
    "sphere",
    "stokes_profiles",
    "swiss_roll",
]

Array = NDArray[np.float64]


def _embed(points: Array, n_features: int | None, noise: float, rng: Seed) -> Array:
    rng = np.random.default_rng(rng)
    if n_features is not None:
        shape = whole_number("n_features", n_features, points.shape[1]), points.shape[1]
        points = points @ np.linalg.qr(rng.normal(size=shape))[0].T
    if real_number("noise", noise, above=0, or_equal=True):
        points += rng.normal(scale=noise, size=points.shape)
    return points


def _shape(n_samples: int, dimension: int) -> tuple[int, int]:
    return whole_number("n_samples", n_samples, 1), whole_number("dimension", dimension, 1)


def cube(
    n_samples: int,
    dimension: int,
    *,
    n_features: int | None = None,
    noise: float = 0,
    rng: Seed = None,
) -> Array:
    """Uniform points in a unit cube.

    Here and for the other manifolds, `n_features` rotates the points at random into
    that many columns, and `noise` is the deviation of Gaussian noise added to each.
    """
    rng = np.random.default_rng(rng)
    return _embed(rng.random(_shape(n_samples, dimension)), n_features, noise, rng)


def gaussian(
    n_samples: int,
    dimension: int,
    *,
    n_features: int | None = None,
    noise: float = 0,
    rng: Seed = None,
) -> Array:
    """Standard normal points: the pure noise of section 3.2 of Asensio Ramos et al. (2007)."""
    rng = np.random.default_rng(rng)
    return _embed(rng.normal(size=_shape(n_samples, dimension)), n_features, noise, rng)


def sphere(
    n_samples: int,
    dimension: int,
    *,
    n_features: int | None = None,
    noise: float = 0,
    rng: Seed = None,
) -> Array:
    """Uniform points on the surface of a unit ball, in `dimension` + 1 columns."""
    rng = np.random.default_rng(rng)
    points = gaussian(n_samples, whole_number("dimension", dimension, 1) + 1, rng=rng)
    return _embed(points / np.linalg.norm(points, axis=1, keepdims=True), n_features, noise, rng)


def swiss_roll(
    n_samples: int, *, n_features: int | None = None, noise: float = 0, rng: Seed = None
) -> Array:
    """A sheet of dimension 2, rolled up in 3 columns."""
    rng = np.random.default_rng(rng)
    whole_number("n_samples", n_samples, 1)
    turn, height = rng.uniform(1.5 * np.pi, 4.5 * np.pi, n_samples), rng.uniform(0, 21, n_samples)
    points = np.column_stack([turn * np.cos(turn), height, turn * np.sin(turn)])
    return _embed(points, n_features, noise, rng)


def shifted_profiles(
    n_samples: int = 2000,
    *,
    vertical: str = "none",
    profile: ArrayLike | None = None,
    noise: float = 0,
    rng: Seed = None,
) -> Array:
    """Copies of one profile, shifted at random: section 3.1 of Asensio Ramos et al. (2007).

    Shifts along wavelength are Gaussian, with a deviation of one pixel. A `vertical`
    shift is "none" (dimension 1), "independent" (2) or "tied" to the other (1).
    The default profile is a synthetic Stokes I of 231 points.
    """
    from scipy.interpolate import CubicSpline

    one_of("vertical", vertical, ("none", "independent", "tied"))
    rng = np.random.default_rng(rng)
    if profile is None:
        profile = stokes_profiles(1, n_wavelengths=231, rng=0).stokes[0, 0]
    profile = np.asarray(profile, np.float64)
    if profile.ndim != 1:
        raise ValueError(f"profile must be 1-D, not of shape {profile.shape}")
    pixels = np.arange(len(profile))
    shifts = rng.normal(size=_shape(n_samples, 1))
    profiles = CubicSpline(pixels, profile)(pixels - shifts)
    if vertical != "none":
        # As large as the change that a shift of one pixel makes, so that neither dominates.
        step = np.sqrt(np.mean(np.diff(profile) ** 2))
        profiles += step * (shifts if vertical == "tied" else rng.normal(size=shifts.shape))
    return _embed(profiles, None, noise, rng)


class StokesProfiles(NamedTuple):
    stokes: Array  # (n_samples, 4, n_wavelengths): I, Q, U, V over the continuum
    wavelengths: Array  # in angstrom
    parameters: dict[str, Array]  # by their keywords in `synthesis`


def stokes_profiles(
    n_samples: int,
    *,
    n_wavelengths: int = 180,
    wavelengths: ArrayLike | None = None,
    most_field: float = 2500,
    noise: float = 0,
    rng: Seed = None,
) -> StokesProfiles:
    """Milne-Eddington profiles of Fe I 6301.5 and 6302.5 A, from nine random parameters.

    Dividing by the continuum removes one parameter, and I and V do not depend on the
    azimuth, so neither can exceed dimension 7. `noise` is in units of the continuum.
    """
    rng = np.random.default_rng(rng)
    whole_number("n_samples", n_samples, 1)
    parameters = {
        "field": rng.uniform(0, most_field, n_samples),
        "inclination": np.degrees(np.arccos(rng.uniform(-1, 1, n_samples))),
        "azimuth": rng.uniform(0, 180, n_samples),
        "velocity": rng.uniform(-2, 2, n_samples),
        "doppler_width": rng.uniform(0.020, 0.045, n_samples),
        "damping": rng.uniform(0.05, 0.5, n_samples),
        "eta0": np.exp(rng.uniform(np.log(2), np.log(40), n_samples)),
        "s0": rng.uniform(0.1, 0.4, n_samples),
        "s1": rng.uniform(0.55, 0.9, n_samples),
    }
    usual = np.linspace(6300.9, 6303.1, n_wavelengths)
    wavelengths = usual if wavelengths is None else np.asarray(wavelengths, np.float64)
    stokes = milne_eddington(wavelengths, {FE_6301: 1.0, FE_6302: 0.36}, **parameters)
    stokes /= (parameters["s0"] + parameters["s1"])[:, None, None]
    return StokesProfiles(_embed(stokes, None, noise, rng), wavelengths, parameters)


LTE_WINDOWS = {
    "Fe I 630 nm": ((FE_6301, FE_6302), (6300.9, 6303.1, 112)),
    "Fe I 1.56 um": ((FE_15648, FE_15652), (15646.5, 15654.5, 140)),
    "Mn I 874 nm": ((MN_8741,), (8740.2, 8741.7, 60)),
}


def lte_profiles(
    n_samples: int, *, noise: float = 0, rng: Seed = None
) -> dict[str, StokesProfiles]:
    """Three windows of LTE profiles, from the same nine random parameters and a vertical field.

    This is the experiment of section 5 of Asensio Ramos et al. (2007).
    """
    rng = np.random.default_rng(rng)
    ranges = {
        "temperature_offset": (-300, 300),
        "temperature_gradient": (-75, 75),
        "field": (100, 1500),
        "field_gradient": (-100, 100),
        "velocity": (-1, 1),
        "velocity_gradient": (-0.3, 0.3),
        "microturbulence": (0.3, 1.5),
    }
    whole_number("n_samples", n_samples, 1)
    layers = {name: rng.uniform(*limits, n_samples) for name, limits in ranges.items()}
    filling, speeds = rng.uniform(0.05, 1, n_samples), rng.uniform(0.5, 2, n_samples)
    parameters = layers | {"filling_factor": filling, "macroturbulence": speeds}
    atmosphere, windows = hsra(**layers), {}
    for name, (lines, span) in LTE_WINDOWS.items():
        grid = np.linspace(*span)
        stokes = lte(grid, lines, atmosphere, filling_factor=filling, macroturbulence=speeds)
        windows[name] = StokesProfiles(_embed(stokes, None, noise, rng), grid, parameters)
    return windows


class ActiveRegion(NamedTuple):
    continuum: Array  # over the quiet Sun
    magnetogram: Array  # in gauss
    sunspot: NDArray[np.bool_]  # the true masks
    umbra: NDArray[np.bool_]
    pixel_scale: float  # in arcsec


def _smooth_noise(shape: tuple[int, ...], sigma: float, rng: np.random.Generator) -> Array:
    """Of unit variance, with a Gaussian blur of `sigma` pixels."""
    waves = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1]))
    blur = np.exp(-2 * (np.pi * sigma * waves) ** 2)
    noise = np.fft.irfft2(np.fft.rfft2(rng.normal(size=shape)) * blur, shape)
    return np.asarray(noise / noise.std())


def active_region(
    *, pixel_scale: float = 2.0, spot_radius: float = 25.0, rng: Seed = None
) -> ActiveRegion:
    """A toy bipolar region of 400 by 280 arcsec: two spots in plage, with noise like MDI's.

    `spot_radius`, in arcsec, is that of the leading spot.
    """
    rng = np.random.default_rng(rng)
    pixel_scale = real_number("pixel_scale", pixel_scale, above=0.05, most=20)
    spot_radius = real_number("spot_radius", spot_radius, above=0, most=80)
    y, x = np.mgrid[-140:140:pixel_scale, -200:200:pixel_scale]

    def noise(arcsec: float) -> Array:
        return _smooth_noise(x.shape, arcsec / pixel_scale, rng)

    ragged, knots = 1 + 0.06 * noise(6), np.maximum(noise(2) - 0.3, 0) ** 2
    continuum, field = 1 + 0.012 * noise(1), rng.normal(scale=15, size=x.shape)
    nearest = np.full(x.shape, np.inf)
    for polarity, radius in ((1, spot_radius), (-1, 0.7 * spot_radius)):
        away = np.hypot(x - 75 * polarity, y + 10 * polarity)
        reach = ragged * away / radius
        penumbra, umbra = (0.5 + 0.5 * np.tanh((edge - reach) * radius / 1.2) for edge in (1, 0.45))
        continuum *= 1 - (0.22 + 0.03 * noise(1.5)) * penumbra - 0.5 * umbra
        field += polarity * 1800 * np.exp(-2 * reach**2) * (1 + 0.05 * noise(2))
        field += polarity * 250 * knots * np.exp(-((away / 70) ** 2)) * (1 - penumbra)
        nearest = np.minimum(nearest, reach)
    return ActiveRegion(continuum, field, nearest < 1, nearest < 0.45, pixel_scale)
