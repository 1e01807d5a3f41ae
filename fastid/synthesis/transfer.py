"""Polarised radiative transfer: the propagation matrix, its inverse, and a formal solver."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def propagation(profiles: Any, inclination: Array, azimuth: Array) -> tuple[Array, Array]:
    """The lines' share of eta_I, and their eta + i rho for Q, U and V along a new first axis.

    `profiles` are the red, pi and blue complex profiles, times half the line's opacity.
    """
    red, pi, blue = profiles
    cosine, twice_azimuth = np.cos(np.radians(inclination)), np.radians(2 * azimuth)
    sigma = (blue + red) / 2
    linear = (pi - sigma) * (1 - cosine**2)
    vector = [linear * np.cos(twice_azimuth), linear * np.sin(twice_azimuth), (red - blue) * cosine]
    return linear.real + 2 * sigma.real, np.stack(vector)


def _dot(a: Array, b: Array) -> Array:
    return np.asarray((a * b).sum(axis=0))


def _cross(a: Array, b: Array) -> Array:
    return np.stack([a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)])


def solve(diagonal: Any, vector: Array, stokes: Array) -> Array:
    """K^-1 stokes, for the matrix K with this diagonal and this eta + i rho."""
    if len(vector) == 0:
        return np.asarray(stokes / diagonal)
    eta, rho = vector.real, vector.imag
    scale = 1 / (diagonal * (diagonal**2 + _dot(rho, rho)))
    free, coupled = (
        scale * (diagonal**2 * v + diagonal * _cross(rho, v) + _dot(rho, v) * rho)
        for v in (stokes[1:], eta)
    )
    intensity = (stokes[0] - _dot(eta, free)) / (diagonal - _dot(eta, coupled))
    return np.concatenate([intensity[None], free - intensity * coupled])


def unpolarised(intensity: Any, vector: Array) -> Array:
    stokes = np.zeros((1 + len(vector), *vector.shape[1:]), vector.real.dtype)
    stokes[0] = intensity
    return stokes


def integrate(tau: Array, source: Array, eta_i: Array, vector: Array) -> Array:
    """The emergent Stokes vector, by DELO. Depth is the first axis but for `vector`'s Q, U, V.

    The deepest layer comes first. With no Q, U and V the transfer is scalar.
    """
    slope = (source[0] - source[1]) / (tau[0] - tau[1])
    stokes = solve(eta_i[0], vector[:, 0], unpolarised(slope, vector[:, 0]))
    stokes[0] += source[0]
    below = vector[:, 0] / eta_i[0]
    for layer in range(1, len(tau)):
        above = vector[:, layer] / eta_i[layer]
        depth = (eta_i[layer] + eta_i[layer - 1]) * ((tau[layer - 1] - tau[layer]) / 2)
        absorbed = -np.expm1(-depth)
        far = absorbed / depth - (1 - absorbed)
        # What differs from the source function is carried, and it alone feels the matrix.
        stokes[0] -= source[layer - 1]
        carried = (1 - absorbed) * stokes
        carried[0] += absorbed / depth * (source[layer - 1] - source[layer])
        if len(vector):
            carried[0] -= far * _dot(below.real, stokes[1:])
            carried[1:] -= far * (below.real * stokes[0] - _cross(below.imag, stokes[1:]))
            carried = solve(1, (absorbed - far) * above, carried)
        stokes, below = carried, above
        stokes[0] += source[layer]
    return stokes
