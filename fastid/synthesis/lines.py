"""Spectral lines and their Zeeman patterns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Line:
    wavelength: float  # in air, in angstrom
    j_lower: float
    j_upper: float
    g_lower: float  # Lande factors
    g_upper: float

    def __post_init__(self) -> None:
        if self.j_upper - self.j_lower not in (-1, 0, 1) or self.j_lower + self.j_upper < 1:
            raise ValueError(f"J = {self.j_lower} to {self.j_upper} is not a dipole transition")

    def zeeman_pattern(self, q: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Shifts (in Lorentz units) and strengths (summing to 1) of the components.

        q is the upper level's M less the lower's: +1 is blue, 0 is pi and -1 is red.
        """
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
        shifts = self.g_lower * m - self.g_upper * (m + q)
        return shifts[strengths > 0], strengths[strengths > 0] / strengths.sum()


FE_6173 = Line(6173.3356, 1, 0, 5 / 2, 0)
FE_6301 = Line(6301.5012, 2, 2, 11 / 6, 3 / 2)
FE_6302 = Line(6302.4936, 1, 0, 5 / 2, 0)
