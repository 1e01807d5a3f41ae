"""Spectral lines and their Zeeman patterns."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

LIGHT_SPEED = 299_792.458  # km/s
LORENTZ_UNIT = 4.6686e-13  # angstrom of shift per gauss, per angstrom squared of wavelength


def in_unit(value: Any, unit: str) -> NDArray[np.float64]:
    return np.asarray(value.to_value(unit) if hasattr(value, "to_value") else value, np.float64)


class Atomic(NamedTuple):
    """What LTE synthesis needs of a neutral atom's line."""

    element: str  # "Fe" or "Mn"
    excitation: float  # of the lower level, in eV
    log_gf: float
    sigma: float  # for collisions with hydrogen, in Bohr radii squared
    alpha: float


class Hyperfine(NamedTuple):
    spin: float  # of the nucleus
    a_lower: float  # magnetic dipole constants, in 1 / cm
    a_upper: float


def _sublevels(j: float, zeeman: float, spin: float, a: float) -> Any:
    """The energies and states of a J.I + zeeman J_z, in the basis of M_J and then M_I."""
    m_j, m_i = (np.arange(-size, size + 1) for size in (j, spin))
    up_j, up_i = (np.diag(np.sqrt(m[-1] * (m[-1] + 1) - m[:-1] * m[1:]), -1) for m in (m_j, m_i))
    flips = a / 2 * np.kron(up_j, up_i.T)
    return np.linalg.eigh(flips + flips.T + np.diag(np.outer(m_j, a * m_i + zeeman).ravel()))


@dataclass(frozen=True)
class Line:
    wavelength: float  # in air, in angstrom
    j_lower: float
    j_upper: float
    g_lower: float  # Lande factors
    g_upper: float
    atomic: Atomic | None = None
    hyperfine: Hyperfine | None = None  # used by LTE synthesis only

    def __post_init__(self) -> None:
        if self.j_upper - self.j_lower not in (-1, 0, 1) or self.j_lower + self.j_upper < 1:
            raise ValueError(f"J = {self.j_lower} to {self.j_upper} is not a dipole transition")

    def _transitions(self, q: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The lower level's M for each component, and its strength."""
        j = self.j_lower
        m = np.arange(-j, j + 1, dtype=np.float64)
        m = m[np.abs(m + q) <= self.j_upper]
        x = q * m
        if self.j_upper > j:
            strengths = (j + x + 1) * (j + x + 2) if q else (j + 1) ** 2 - m**2
        elif self.j_upper == j:
            strengths = (j - x) * (j + x + 1) if q else m**2
        else:
            strengths = (j - x) * (j - x - 1) if q else j**2 - m**2
        return m[strengths > 0], strengths[strengths > 0] / strengths.sum()

    def zeeman_pattern(self, q: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Shifts (in Lorentz units) and strengths (summing to 1) of the components.

        q is the upper level's M less the lower's: +1 is blue, 0 is pi and -1 is red.
        """
        m, strengths = self._transitions(q)
        return self.g_lower * m - self.g_upper * (m + q), strengths

    def components(self, q: int, field: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The same in angstrom at a field in gauss, with any hyperfine structure."""
        lorentz, squared = LORENTZ_UNIT * field, self.wavelength**2
        if self.hyperfine is None:
            shifts, strengths = self.zeeman_pattern(q)
            return lorentz * squared * shifts, strengths
        spin, a_lower, a_upper = self.hyperfine
        lower, lower_states = _sublevels(self.j_lower, lorentz * self.g_lower, spin, 1e-8 * a_lower)
        upper, upper_states = _sublevels(self.j_upper, lorentz * self.g_upper, spin, 1e-8 * a_upper)
        m, strengths = self._transitions(q)
        dipole = np.zeros((round(2 * self.j_upper + 1), round(2 * self.j_lower + 1)))
        dipole[(m + q + self.j_upper).astype(int), (m + self.j_lower).astype(int)] = strengths**0.5
        if q == 0 and self.j_upper == self.j_lower:
            dipole *= np.sign(np.arange(-self.j_lower, self.j_lower + 1))
        n_spins = round(2 * spin + 1)
        strengths = (
            upper_states.T @ np.kron(dipole, np.eye(n_spins)) @ lower_states
        ) ** 2 / n_spins
        allowed = strengths > 1e-12
        return -squared * np.subtract.outer(upper, lower)[allowed], strengths[allowed]


FE_6173 = Line(6173.3356, 1, 0, 5 / 2, 0)
FE_6301 = Line(6301.5012, 2, 2, 11 / 6, 3 / 2, Atomic("Fe", 3.654, -0.718, 834, 0.243))
FE_6302 = Line(6302.4936, 1, 0, 5 / 2, 0, Atomic("Fe", 3.686, -1.131, 850, 0.239))
FE_15648 = Line(15648.509, 1, 1, 3, 3, Atomic("Fe", 5.426, -0.652, 977, 0.229))
FE_15652 = Line(15652.874, 5, 4, 1.510, 1.499, Atomic("Fe", 6.246, -0.050, 1445, 0.330))
# Approximate: see docs/datasets.md.
MN_8741 = Line(
    8740.914, 7 / 2, 9 / 2, 12 / 7, 14 / 9,
    Atomic("Mn", 4.435, -0.055, 736, 0.262), Hyperfine(5 / 2, -0.01384, 0.01551),
)  # fmt: skip
