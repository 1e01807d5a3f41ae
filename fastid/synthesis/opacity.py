"""LTE opacities for each hydrogen nucleus, in cgs units. Wavelengths are in angstrom."""

from math import gamma, pi
from typing import NamedTuple

import numpy as np

from ..options import one_of
from .lines import Line
from .transfer import Array

BOLTZMANN, ATOMIC_MASS, LIGHT_SPEED = 1.380649e-16, 1.660539e-24, 2.99792458e10
SECOND_RADIATION = 1.43877688e8  # h c / k, in angstrom kelvin
PER_EV = 5039.8  # 10^(-PER_EV * energy / T) is a Boltzmann factor
NUCLEI = 1.086  # for each of hydrogen

# Log abundance, ionisation energy in eV, and twice the ion's partition function over the atom's.
DONORS = (
    (12, 13.598, 1), (8.43, 11.26, 1.27), (7.60, 7.646, 4), (7.51, 8.152, 1.19),
    (7.50, 7.902, 3.05), (6.45, 5.986, 0.34), (6.34, 6.113, 3.6), (6.24, 5.139, 0.95),
)  # fmt: skip
# The negative hydrogen ion, from John (1988).
BOUND_FREE = (152.519, 49.534, -118.858, 92.536, -34.194, 4.982)
FREE_FREE = (
    (2483.346, 285.827, -2054.291, 2827.776, -1341.537, 208.952),
    (-3449.889, -1158.382, 8746.523, -11485.632, 5303.609, -812.939),
    (2200.040, 2427.719, -13651.105, 16755.524, -7510.494, 1132.738),
    (-696.271, -1841.400, 8624.970, -10051.530, 4400.067, -655.020),
    (88.283, 444.517, -1863.864, 2095.288, -901.788, 132.985),
)
BINDING_MICRONS, SHORTEST_WAVELENGTH = 1.6419, 3645


class Element(NamedTuple):
    abundance: float
    ionisation: float
    mass: float
    atom_partition: tuple[float, ...]  # at PARTITION_TEMPERATURES
    ion_partition: tuple[float, ...]


PARTITION_TEMPERATURES = (4000, 5000, 6000, 8000, 10000)
ELEMENTS = {
    "Fe": Element(
        7.50, 7.902, 55.845, (24.6, 27.8, 31.8, 43, 60.6), (39.2, 43.4, 47.6, 56.5, 66.9)
    ),
    "Mn": Element(5.43, 7.434, 54.938, (6.1, 6.4, 7.1, 10, 15.9), (7.3, 7.7, 8.4, 10.7, 14.6)),
}


def planck(wavelength: float, temperature: Array) -> Array:
    """Without its constant factor."""
    return np.asarray(1 / np.expm1(SECOND_RADIATION / (wavelength * temperature)))


class Gas:
    def __init__(self, temperature: Array, pressure: Array) -> None:
        self.temperature = temperature
        sahas = [(10 ** (a - 12), ratio * self._saha(energy)) for a, energy, ratio in DONORS]
        electrons = 1e-4 * pressure
        # The pressure that the ions give falls as at most 1 / electrons, so this contracts by half.
        for _ in range(24):
            ions = sum(share * saha / (saha + electrons) for share, saha in sahas)
            electrons = np.sqrt(electrons * pressure * ions / (NUCLEI + ions))
        self.electron_pressure = electrons
        self._neutral = electrons / (electrons + sahas[0][1])
        self._atoms = self._neutral * (pressure - electrons) / (NUCLEI * BOLTZMANN * temperature)

    def _saha(self, energy: float) -> Array:
        return np.asarray(
            0.3334 * self.temperature**2.5 * 10 ** (-PER_EV * energy / self.temperature)
        )

    def _stimulated(self, wavelength: float) -> Array:
        return np.asarray(-np.expm1(-SECOND_RADIATION / (wavelength * self.temperature)))

    def continuum(self, wavelength: float) -> Array:
        microns, t = wavelength / 1e4, self.temperature
        excess = max(1 / microns - 1 / BINDING_MICRONS, 0)
        section = microns**3 * excess**1.5 * np.polyval(BOUND_FREE[::-1], excess**0.5)
        binding = np.exp(SECOND_RADIATION / (1e4 * BINDING_MICRONS * t))
        bound_free = 0.75e-18 * t**-2.5 * binding * self._stimulated(wavelength) * section
        terms = np.array(FREE_FREE) @ microns ** np.array([2.0, 0, -1, -2, -3, -4])
        free_free = 1e-29 * (5040 / t) ** 1.5 * np.polyval(terms[::-1], np.sqrt(5040 / t))
        return np.asarray(self._neutral * self.electron_pressure * (bound_free + free_free))

    def line(self, line: Line, microturbulence: Array) -> tuple[Array, Array, Array]:
        """The opacity that multiplies the Faddeeva function, the Doppler width, and the damping."""
        assert line.atomic is not None
        name, excitation, log_gf, sigma, alpha = line.atomic
        one_of("the element", name, list(ELEMENTS))
        element, t, centimetres = ELEMENTS[name], self.temperature, line.wavelength * 1e-8
        atom, ion = (np.interp(t, PARTITION_TEMPERATURES, values) for values in element[3:])
        states = atom + 2 * ion * self._saha(element.ionisation) / self.electron_pressure
        speed = np.sqrt(
            2 * BOLTZMANN * t / (element.mass * ATOMIC_MASS) + (1e5 * microturbulence) ** 2
        )
        population = 10 ** (log_gf + element.abundance - 12 - PER_EV * excitation / t) / states
        opacity = 0.014974 * centimetres / speed * population * self._stimulated(line.wavelength)
        closing = np.sqrt(8 * BOLTZMANN * t / (pi * ATOMIC_MASS) * (1 / 1.008 + 1 / element.mass))
        section = 2 * (4 / pi) ** (alpha / 2) * gamma(2 - alpha / 2) * 2.8003e-17 * sigma
        rate = (
            0.2223 / centimetres**2 + section * 1e6 * (closing / 1e6) ** (1 - alpha) * self._atoms
        )
        return opacity, line.wavelength * speed / LIGHT_SPEED, rate * centimetres / (4 * pi * speed)
