"""Model atmospheres, and the HSRA with the nine perturbations of Asensio Ramos et al. (2007)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .lines import in_unit

# Gingerich et al. (1971), from log tau = -4 to 1.4 in steps of 0.2.
# fmt: off
HSRA_TEMPERATURE = (
    4170, 4190, 4225, 4280, 4330, 4380, 4430, 4490, 4550, 4600, 4660, 4720, 4790, 4895,
    5010, 5160, 5330, 5540, 5765, 6035, 6390, 6860, 7440, 8030, 8520, 8880, 9220, 9560,
)
HSRA_LOG_PRESSURE = (
    2.939, 3.069, 3.192, 3.312, 3.429, 3.544, 3.658, 3.771, 3.884, 3.996, 4.108, 4.219, 4.330,
    4.442, 4.553, 4.663, 4.772, 4.876, 4.972, 5.056, 5.125, 5.176, 5.212, 5.238, 5.258, 5.278,
    5.299, 5.320,
)
# fmt: on


class Atmosphere(NamedTuple):
    """Depth is the last axis. The fields broadcast, and other axes count atmospheres."""

    log_tau: ArrayLike  # 1-D, at 500 nm
    temperature: ArrayLike  # K
    gas_pressure: ArrayLike  # dyn / cm^2
    microturbulence: ArrayLike = 0.6  # km/s
    velocity: ArrayLike = 0  # km/s, positive for a redshift
    field: ArrayLike = 0  # G
    inclination: ArrayLike = 0  # degrees
    azimuth: ArrayLike = 0


def hsra(
    *,
    temperature_offset: ArrayLike = 0,
    temperature_gradient: ArrayLike = 0,
    field: ArrayLike = 0,
    field_gradient: ArrayLike = 0,
    velocity: ArrayLike = 0,
    velocity_gradient: ArrayLike = 0,
    microturbulence: ArrayLike = 0.6,
    inclination: ArrayLike = 0,
    azimuth: ArrayLike = 0,
) -> Atmosphere:
    """The Harvard-Smithsonian Reference Atmosphere, with its gas pressure kept as it is.

    Values hold at log tau = -1, and gradients are per unit of log tau. A field that its
    gradient would take below 0 stops there.
    """
    from scipy.interpolate import PchipInterpolator

    log_tau = np.linspace(-4, 1.4, 55)
    table = PchipInterpolator(log_tau[::2], [HSRA_TEMPERATURE, HSRA_LOG_PRESSURE], axis=1)
    temperature, log_pressure = table(log_tau)

    def ramp(unit: str, value: ArrayLike, gradient: ArrayLike = 0) -> np.ndarray:
        level, slope = (in_unit(given, unit)[..., None] for given in (value, gradient))
        return np.asarray(level + slope * (log_tau + 1))

    return Atmosphere(
        log_tau,
        temperature + ramp("K", temperature_offset, temperature_gradient),
        10**log_pressure,
        ramp("km/s", microturbulence),
        ramp("km/s", velocity, velocity_gradient),
        np.maximum(ramp("G", field, field_gradient), 0),
        ramp("deg", inclination),
        ramp("deg", azimuth),
    )
