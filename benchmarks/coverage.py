"""How often `mle`'s 95% interval holds the mean of repeated estimates.

python -m benchmarks.coverage
"""

import numpy as np

import fastid
from fastid import datasets

N_ROWS, N_REPEATS, KS = 2000, 1000, (5, 20, 200)
MANIFOLDS = {
    "Circle": lambda rng: datasets.sphere(N_ROWS, 1, rng=rng),
    "Swiss roll": lambda rng: datasets.swiss_roll(N_ROWS, rng=rng),
    "5-cube": lambda rng: datasets.cube(N_ROWS, 5, rng=rng),
    "8-sphere": lambda rng: datasets.sphere(N_ROWS, 8, rng=rng),
    "Gaussian, 10": lambda rng: datasets.gaussian(N_ROWS, 10, rng=rng),
    "Gaussian, 100": lambda rng: datasets.gaussian(N_ROWS, 100, rng=rng),
}


def estimates(X):
    found = fastid.knn(X, max(KS))
    results = [fastid.mle(found, k, average=a) for k in KS for a in ("inverse", "direct")]
    return [(result.dimension, result.stderr) for result in results]


if __name__ == "__main__":
    rng = np.random.default_rng(2007)
    for name, make in MANIFOLDS.items():
        values, errors = np.array([estimates(make(rng)) for _ in range(N_REPEATS)]).T
        covered = np.mean(np.abs(values - values.mean(axis=1)[:, None]) < 1.96 * errors, axis=1)
        print("|", name, *(f"| {a:.0%} / {b:.0%}" for a, b in covered.reshape(-1, 2)), "|")
