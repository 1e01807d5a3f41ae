"""Voigt-Faraday profiles of a whole Zeeman pattern, through its Fourier transform.

There a pattern of any number of components is one factor, which depends only on the field.
Mn I 874 nm has hundreds. One matrix product then gives the profile at every wavelength.
"""

import numpy as np

from .lines import LIGHT_SPEED, LORENTZ_UNIT, Line
from .transfer import Array

GAUSSIAN_END = 7.5  # exp(-t^2 / 4) is under 1e-6 beyond this
PHASE_STEP = 0.15  # between tabulated fields, at the highest frequency


class PatternProfiles:
    """For one line and grid, and widths, fields and velocities within the given bounds."""

    def __init__(
        self,
        line: Line,
        wavelengths: Array,
        least_width: float,
        most_field: float,
        most_speed: float,
    ) -> None:
        self._line, offsets = line, wavelengths - line.wavelength
        spread = max(np.abs(line.components(q, most_field)[0]).max() for q in (-1, 0, 1))
        spread += line.wavelength * most_speed / LIGHT_SPEED
        splitting = (
            most_field * LORENTZ_UNIT * line.wavelength**2 * np.abs(line.zeeman_pattern(1)[0]).max()
        )
        # A sum over frequencies repeats the line with this period, well beyond the grid.
        period = np.abs(offsets).max() + max(6 * spread, 60 * least_width)
        step = 2 * np.pi / period
        frequencies = np.arange(0, GAUSSIAN_END / least_width, step)
        self._frequencies = frequencies.astype(np.float32)
        waves = step / np.sqrt(np.pi) * np.exp(1j * np.outer(frequencies, offsets))
        waves[0] /= 2
        # The repeats' far wings, i / (sqrt(pi) x) each, are taken off to first order.
        x = offsets + np.where(np.abs(offsets) < 1e-4 * period, 2e-4 * period, 0)
        cotangent = np.pi / period / np.tan(np.pi * x / period)
        wings = np.array([cotangent - 1 / x, 1 / x**2 - cotangent**2 - (np.pi / period) ** 2])
        self._basis = np.vstack([waves, -1j / np.sqrt(np.pi) * wings]).astype(np.complex64)
        self._real_basis = np.stack([self._basis.real, -self._basis.imag], 1).reshape(
            -1, len(offsets)
        )

        fields = np.linspace(
            0, max(most_field, 1), int(splitting * frequencies[-1] / PHASE_STEP) + 2
        )
        self._field_step, self._tables = fields[1], {}
        for q in (-1, 0, 1):
            table = np.array([self._transform(*line.components(q, field)) for field in fields])
            self._tables[q] = table, np.diff(table, axis=0, append=table[-1:])

    def _transform(self, shifts: Array, strengths: Array) -> Array:
        phases = np.outer(shifts.astype(np.float32), self._frequencies)
        waves = strengths @ np.cos(phases) - 1j * (strengths @ np.sin(phases))
        return np.asarray(np.r_[waves, 1, -strengths @ shifts], np.complex64)

    def __call__(
        self,
        opacity: Array,
        width: Array,
        damping: Array,
        velocity: Array,
        field: Array,
        qs: tuple[int, ...],
        real: bool = False,
    ) -> list[Array]:
        """Opacity times the sum of Faddeeva functions for each q, or only its real part."""
        t, shifts = self._frequencies, self._line.wavelength / LIGHT_SPEED * velocity
        columns = opacity * width, damping * width, shifts, width / 2
        area, damping, shift, reduced = np.array(columns, np.float32).reshape(4, -1, 1)
        common = np.ones((len(area), len(t) + 2), np.complex64)
        size, phase = np.exp(np.maximum(-t * (damping + t * reduced**2), -30)), -t * shift
        common.real[:, :-2], common.imag[:, :-2] = size * np.cos(phase), size * np.sin(phase)
        places = field.ravel() / self._field_step
        below = places.astype(int)
        share, profiles = (places - below).astype(np.float32)[:, None], []
        for q in qs:
            table, steps = self._tables[q]
            if field.any():
                terms = steps[below]
                terms.view(np.float32)[...] *= share
                terms += table[below]
                terms *= common
            else:
                terms = common * table[0]
            terms[:, -1:] += 1j * damping - shift
            sums = terms.view(np.float32) @ self._real_basis if real else terms @ self._basis
            profiles.append((sums * area).reshape(*opacity.shape, -1))
        return profiles
