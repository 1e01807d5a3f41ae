"""How often a 95% interval holds the mean of repeated estimates.

python -m benchmarks.coverage [mle | graph_length | ratios]
"""

import sys

import numpy as np
from scipy.signal import lfilter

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


def autoregressive(rng):
    return lfilter([1], [1, -0.7], rng.normal(size=(N_ROWS + 50, 4)), axis=0)[50:]


def graph_length(X, rng):
    found = fastid.knn(X, 80)
    results = [fastid.graph_length(found, k) for k in (1, 5, 20)]
    drawn = [{}, {"block": 20}, {"sizes": [0.03, 0.06, 0.12]}]
    results += [fastid.graph_length(X, replicates=10, rng=rng, **options) for options in drawn]
    return [(result.dimension, result.stderr) for result in results]


def mle(X, rng):
    found = fastid.knn(X, max(KS))
    results = [fastid.mle(found, k, average=a) for k in KS for a in ("inverse", "direct")]
    return [(result.dimension, result.stderr) for result in results]


def ratios(X, rng):
    found = fastid.knn(X, 64)
    results = [fastid.two_nn(found), *(fastid.gride(found, k1) for k1 in (1, 4, 32))]
    curve = fastid.scale_curve(X, "decimation", rng=rng)
    parts = [(curve.dimension[scale], curve.stderr[scale]) for scale in (1, 5)]
    return [(result.dimension, result.stderr) for result in results] + parts


if __name__ == "__main__":
    rng = np.random.default_rng(2007)
    estimates = globals()[sys.argv[1] if sys.argv[1:] else "mle"]
    dependent = {"AR(1) in 4, 0.7 a step": autoregressive} if estimates is graph_length else {}
    for name, make in (MANIFOLDS | dependent).items():
        values, errors = np.array([estimates(make(rng), rng) for _ in range(N_REPEATS)]).T
        covered = np.mean(np.abs(values - values.mean(axis=1)[:, None]) < 1.96 * errors, axis=1)
        cells = covered.reshape(-1, 2 if estimates is mle else 1)
        print("|", name, *("| " + " / ".join(f"{s:.0%}" for s in cell) for cell in cells), "|")
