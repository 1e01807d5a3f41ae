"""The data sets that are timed. Real ones need FASTID_DATA, and raise NoData without it."""

import os
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fastid import datasets
from fastid._ext.bindings import Points
from fastid._ext.estimates import Source


class NoData(NotImplementedError):
    """asv skips a benchmark whose setup raises NotImplementedError."""


def real_file(name):
    path = Path(os.environ.get("FASTID_DATA", ""), name)
    if "FASTID_DATA" not in os.environ or not path.exists():
        raise NoData(f"{name} is not under FASTID_DATA")
    return path


def distinct(rows):
    """Peers have no rule for repeats, so neither side is given any."""
    return rows[np.sort(np.unique(rows, axis=0, return_index=True)[1])]


def hinode_map(n=None):
    cube = np.load(real_file("hinode_sp/hinode_data.npz"))["data"]
    return distinct(np.moveaxis(cube, 1, -1).reshape(-1, cube.shape[1]))[:n].astype(float)


def sharp_file(segment):
    return real_file(f"hmi_sharp/hmi.sharp_cea_720s.377.20110215_020000_TAI.{segment}.fits")


def sharp_patches(n=None):
    from astropy.io import fits

    def segment(name):
        return fits.getdata(sharp_file(name))

    inside = segment("bitmap")[1:-1, 1:-1] >= 33
    parts = []
    for image in map(segment, ("continuum", "magnetogram")):
        windows = sliding_window_view((image - image.mean()) / image.std(), (3, 3))
        parts.append(windows[inside].reshape(-1, 9))
    patches = np.hstack(parts)
    return patches if n is None else patches[:: len(patches) // n][:n].copy()


def stokes(n, parameter):
    profiles = datasets.stokes_profiles(n, n_wavelengths=240, noise=1e-3, rng=0)
    return profiles.stokes[:, "IQUV".index(parameter)].copy()


def strokes(n):
    """28 x 28 images of pen strokes in 256 greys: ten shapes, each drawn with a shaky hand."""
    rng = np.random.default_rng(0)
    controls = rng.uniform(2, 26, (10, 7, 2))[rng.integers(10, size=n)]
    controls += rng.normal(scale=2.5, size=controls.shape) + rng.normal(size=(n, 1, 2))
    along = np.linspace(0, 6, 60)
    blend = np.exp(-2 * (along[:, None] - np.arange(7)) ** 2)
    path = blend / blend.sum(axis=1, keepdims=True) @ controls
    widths = rng.uniform(0.7, 1.3, (n, 1, 1, 1))
    ink = np.exp(-0.5 * ((path[..., None] - np.arange(28)) / widths) ** 2)
    images = ink[:, :, 0].transpose(0, 2, 1) @ ink[:, :, 1]
    return np.round(255 * np.minimum(images, 1)).reshape(n, -1)


# name: (maker, rows, k, the ratio to the fastest library that fastid aims for)
WORKLOADS = {
    "hinode": (hinode_map, 86_783, 20, 40),
    "stokes_i": (lambda n: stokes(n, "I"), 50_000, 20, 40),
    "sharp": (lambda n: sharp_patches(None if n > 100_000 else n), 123_890, 100, 35),
    "gaussian": (lambda n: datasets.gaussian(n, 10, rng=0), 100_000, 20, 12),
    "swiss_roll": (lambda n: datasets.swiss_roll(n, rng=0), 1_000_000, 20, 7),
    "noise": (lambda n: datasets.gaussian(n, 230, rng=0), 20_000, 20, 3),
    "images": (strokes, 5_000, 20, 3),
    "stokes_v": (lambda n: stokes(n, "V"), 5_000, 20, 3),
    "few_patches": (sharp_patches, 500, 20, 3),
}


def load(name, most_rows=None):
    """The rows and the k of a workload."""
    make, n_rows, k, _ = WORKLOADS[name]
    return make(min(n_rows, most_rows or n_rows)), k


def count_work(X, k):
    """The "n_distances" that `mle` evaluates, and the "n_products" in them."""
    points = Points.of_coordinates(X[None], None, 0)
    source = Source(points, None, None, "auto", points.n_distinct, 0)
    source.mle(k, True, 0)
    return source.work


def shapes(kinds=()):
    """A grid of sizes, of pure noise and of a noisy curved manifold of dimension up to 5."""
    rng = np.random.default_rng(1)
    for n_rows in (50, 200, 1_000, 4_000, 20_000, 1_000_000):
        for n_columns in (1, 3, 8, 20, 64, 256, 1024, 4096):
            if n_rows * n_columns > 21_000_000:
                continue
            if "noise" in (kinds or ["noise"]) and (n_rows < 1_000_000 or n_columns <= 8):
                yield "noise", rng.normal(size=(n_rows, n_columns))
            if "manifold" in (kinds or ["manifold"]) and n_columns >= 8:
                waves = np.sin(rng.random((n_rows, 5)) @ rng.normal(size=(5, n_columns)))
                yield "manifold", waves + rng.normal(scale=0.01, size=waves.shape)


def unusual(n_rows, n_columns):
    """Kinds of data that the search's constants were not fitted to."""
    rng, shape = np.random.default_rng(2), (n_rows, n_columns)
    noise = rng.normal(size=shape)
    waves = np.sin(rng.random((n_rows, 6)) @ rng.normal(size=(6, n_columns))) + 0.01 * noise
    centres = rng.normal(size=(40, n_columns))[rng.integers(40, size=n_rows)]
    stretched = noise * np.r_[30, np.ones(n_columns - 1)]
    return {
        "float32": waves.astype(np.float32),
        "quantised": (8 * waves + 128).astype(np.uint8),
        "clustered": 10 * centres + 0.05 * noise,
        "sorted": stretched[stretched[:, 0].argsort()],
        "embedding": ((noise + 0.7 * centres) * np.arange(1, n_columns + 1) ** -0.4).astype("f4"),
        "Cauchy": rng.standard_cauchy(shape),
        "log-normal lengths": noise * np.exp(2 * rng.normal(size=(n_rows, 1))),
        "binary": (rng.random(shape) < 0.15).astype(np.uint8),
    }
