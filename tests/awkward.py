"""Samples that break neighbour searches."""

import numpy as np
from hypothesis import strategies as st


def gaussian(rng, n, d):
    return rng.normal(size=(n, d))


def curved(rng, n, d):
    noise = rng.choice([0, 1e-9, 1e-3])
    return np.sin(rng.normal(size=(n, 2)) @ rng.normal(size=(2, d))) + noise * gaussian(rng, n, d)


def lattice(rng, n, d):
    """Exact ties, or with a step of 0.1, ties that rounding decides."""
    return rng.integers(rng.integers(2, 9), size=(n, d)) * rng.choice([1, 0.1])


def one_hot(rng, n, d):
    return np.eye(d)[rng.integers(d, size=n)] + np.eye(d)[rng.integers(d, size=n)]


def near_ties(rng, n, d):
    """Distances that differ by about the rounding of a float32 or an int16 key."""
    return lattice(rng, n, d) + gaussian(rng, n, d) * 10.0 ** rng.integers(-10, -3)


def repeats(rng, n, d):
    return gaussian(rng, n, d)[rng.integers(rng.integers(1, n + 1), size=n)]


def offset(rng, n, d):
    return curved(rng, n, d) + 10.0 ** rng.integers(3, 13)


def far_tight_clusters(rng, n, d):
    centres = gaussian(rng, rng.integers(2, 5), d) * 10.0 ** rng.integers(2, 10)
    return centres[rng.integers(len(centres), size=n)] + 1e-3 * curved(rng, n, d)


def outliers(rng, n, d):
    X = curved(rng, n, d)
    X[rng.integers(n, size=3), rng.integers(d)] = 10.0 ** rng.choice([4, 9, 20, 38, 100])
    return X


def fill_values(rng, n, d):
    X = curved(rng, n, d)
    X[rng.integers(n, size=n // 50), rng.integers(min(d, 3), size=n // 50)] = -9.9e33
    return X


def every_scale(rng, n, d):
    return gaussian(rng, n, d) * 10.0 ** rng.uniform(-30, 30, size=(n, 1))


def heavy_tails(rng, n, d):
    return curved(rng, n, d) * rng.standard_cauchy((n, 1))


def uneven_columns(rng, n, d):
    return gaussian(rng, n, d) * 10.0 ** rng.uniform(-8, 8, size=d)


KINDS = [
    gaussian, curved, lattice, one_hot, near_ties, repeats, offset, far_tight_clusters, outliers,
    fill_values, every_scale, heavy_tails, uneven_columns,
]  # fmt: skip


@st.composite
def samples(draw, least_rows=2):
    kind = draw(st.sampled_from(KINDS))
    n = draw(st.integers(least_rows, 70) | st.integers(250, 700))
    d = draw(st.sampled_from([1, 2, 3, 5, 8, 17, 33, 49, 65, 130, 261]))
    return kind(np.random.default_rng(draw(st.integers(0, 2**32))), n, d)
