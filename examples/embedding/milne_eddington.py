"""A Milne-Eddington inversion of Fe I 630 nm, from a fixed guess and from a database look-up.

    python milne_eddington.py [HINODE_SLIT.fits ...] [--pixels N]

Without files it inverts synthetic profiles.
"""

from argparse import ArgumentParser

import numpy as np
from scipy.optimize import least_squares

from fastid import datasets, spectra, synthesis
from fastid.synthesis import FE_6301, FE_6302

# name: (least, fixed guess, most)
PARAMETERS = {
    "field": (0, 1000, 5000),
    "inclination": (0, 60, 180),
    "azimuth": (-180, 60, 360),
    "velocity": (-8, 0, 8),
    "doppler_width": (0.005, 0.03, 0.1),
    "damping": (0, 0.2, 3),
    "eta0": (0.1, 10, 300),
    "s0": (0, 0.3, 1.5),
    "s1": (0, 0.7, 1.5),
}
LEAST, FIXED, MOST = np.array(list(PARAMETERS.values())).T
WEIGHTS = np.array([[1], [3], [3], [3]])
MOST_STEPS = 100
WORSE = 1.2  # a fit fails if its cost is this many times the better of the two


def invert(observed, wavelengths, start):
    def misfits(atmospheres):
        given = dict(zip(PARAMETERS, atmospheres.T, strict=True))
        stokes = synthesis.milne_eddington(wavelengths, {FE_6301: 1, FE_6302: 0.36}, **given)
        return ((stokes - observed) * WEIGHTS).reshape(len(atmospheres), -1)

    def jacobian(point):
        steps = 1e-7 * (MOST - LEAST)
        values = misfits(np.vstack([point, point + np.diag(steps)]))
        return (values[1:] - values[0]).T / steps

    return least_squares(
        lambda point: misfits(point[None])[0], start, jacobian, (LEAST, MOST),
        x_scale=MOST - LEAST, ftol=1e-3, max_nfev=MOST_STEPS,
    )  # fmt: skip


def look_up(observed, wavelengths):
    models = datasets.stokes_profiles(30_000, wavelengths=wavelengths, most_field=4000, rng=0)
    matches = spectra.Database(models, models.parameters).match(observed).parameters
    starts = np.hstack([matches[name] for name in PARAMETERS])
    # The profiles have a continuum of 1, and the models were divided by theirs.
    starts[:, -2:] /= starts[:, -2:].sum(axis=1, keepdims=True)
    return starts


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--pixels", type=int, default=200, help="evenly spaced (default: 200)")
    options = parser.parse_args()
    if options.files:
        slits = spectra.read(options.files).normalize()
        profiles, wavelengths = (
            slits.values.reshape(-1, *slits.values.shape[-2:]),
            slits.wavelengths,
        )
        profiles = profiles[np.isfinite(profiles).all(axis=(1, 2))]
    else:
        profiles, wavelengths, _ = datasets.stokes_profiles(options.pixels, noise=1e-3, rng=1)
    profiles = profiles[np.linspace(0, len(profiles) - 1, options.pixels).astype(int)]

    starts = {"fixed guess": [FIXED] * len(profiles), "look-up": look_up(profiles, wavelengths)}
    fits = {
        name: [invert(one, wavelengths, start) for one, start in zip(profiles, each, strict=True)]
        for name, each in starts.items()
    }
    best = np.min([[fit.cost for fit in each] for each in fits.values()], axis=0)
    totals = []
    for name, each in fits.items():
        failed = sum(not f.success or f.cost > WORSE * b for f, b in zip(each, best, strict=True))
        totals.append((sum(fit.njev for fit in each), failed))
        print(f"{name:12} {totals[-1][0]:6} iterations {failed:4} failed fits of {len(each)}")
    print("{:12} {:6} iterations {:4} failed fits".format("saved", *np.subtract(*totals)))


if __name__ == "__main__":
    main()
