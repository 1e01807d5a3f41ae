"""The noise verdict against the truth, in simulations with and without noise.

python -m benchmarks.noise_verdict
"""

from itertools import product

import numpy as np

import fastid
from fastid import datasets, spectra

from .timing import print_header, print_row


def clean_sets(n, rng):
    stokes = datasets.stokes_profiles(n, rng=rng).stokes
    yield from stokes[:, [0, 1, 3]].swapaxes(0, 1)
    yield datasets.lte_profiles(n, rng=rng)["Fe I 630 nm"].stokes[:, 3]
    yield datasets.shifted_profiles(n, vertical="independent", rng=rng)
    yield datasets.cube(n, 8, n_features=30, rng=rng)
    yield np.sin(rng.random((n, 3)) @ rng.normal(scale=4, size=(3, 40)))  # strongly curved


if __name__ == "__main__":
    rng, results = np.random.default_rng(0), []
    for n in (1000, 5000):
        for X, k, level in product(clean_sets(n, rng), (10, 50), np.geomspace(1e-3, 1, 13)):
            sigma = level * X.std(axis=0).mean()
            found = spectra.assess(X + rng.normal(scale=sigma, size=X.shape), k)
            raised = found.estimate.dimension / fastid.mle(X, k).dimension
            results.append((raised, found.noise_driven, found.noise / sigma))
    raised, driven, measured = np.transpose(results)
    print_header(
        "Noise raised the estimate by", "Cases", "Called noise-driven", "Measured / true noise"
    )
    for low, high in ((0, 1.1), (1.1, 1.25), (1.25, 1.5), (1.5, 2), (2, np.inf)):
        chosen = (low <= raised) & (raised < high)
        spread = "{:.2f} to {:.2f}".format(*np.percentile(measured[chosen], [10, 90]))
        print_row(f"{low} to {high}", chosen.sum(), f"{driven[chosen].mean():.0%}", spread)
