"""The part of `benchmarks.compare` for the features that have no part of their own."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import faiss
import numpy as np
from scipy.spatial import cKDTree

import fastid
from fastid import spectra

from .suite import workloads
from .timing import print_header, print_row, timed

# What a user would write in place of `fastid mle`, which also measures the noise.
SCRIPT = """import sys, faiss, numpy as np
X = np.load(sys.argv[1]).astype("f4")
logs = np.log(faiss.knn(X, X, 21)[0][:, 1:]) / 2
print(1 / (logs[:, -1:] - logs[:, :-1]).mean())"""


def python(*arguments):
    return partial(subprocess.run, [sys.executable, *arguments], capture_output=True, check=True)


def faiss_cosine(X):
    units = X / np.linalg.norm(X, axis=1, keepdims=True)
    return faiss.knn(units, units, 21, faiss.METRIC_INNER_PRODUCT)


def plain_permutations(a, b):
    """Two searches for each of 999 relabellings: the least that a plain Hellinger test needs."""
    rng, pooled, k = np.random.default_rng(0), np.r_[a, b][:, None], int(len(b) ** 0.5)
    for _ in range(999):
        for part in np.split(rng.permutation(pooled), [len(a)]):
            cKDTree(part).query(pooled, k)


def searches():
    X = workloads.unusual(22_000, 200)
    rows = X["embedding"][:10_000]
    yield (
        "`mle`, cosine, 10,000 x 200",
        partial(fastid.mle, rows, metric="cosine"),
        "faiss",
        partial(faiss_cosine, rows),
    )
    yield (
        "`knn`, the same rows",
        partial(fastid.knn, rows, 20),
        "faiss",
        partial(faiss.knn, rows, rows, 21),
    )
    queries, rows = np.split(X["float32"], [2000])
    index, flat = fastid.Index(rows), faiss.IndexFlatL2(200)
    flat.add(rows)
    for kind, some in {
        "2,000 near": queries,
        "2,000 far": 3 * queries + 5,
        "one": queries[:1],
    }.items():
        label = f"`Index.query`, {kind}, 20,000 x 200"
        yield label, partial(index.query, some, 10), "faiss", partial(flat.search, some, 10)


def estimators():
    import skdim

    X = fastid.datasets.cube(5000, 5, n_features=30, noise=0.01, rng=0)
    gride = skdim.id.GRIDE(multiscale=True, range_max=256)
    yield (
        "`scale_curve`, 5,000 x 30",
        partial(fastid.scale_curve, X),
        "`GRIDE`",
        partial(gride.fit, X),
    )

    def with_noise():
        return skdim.id.MLE(dnoise="dnoiseGaussH", sigma=0.01, n=30).fit(X[:300])

    yield (
        "`noisy_mle`, 300 x 30",
        partial(fastid.noisy_mle, X[:300], noise=0.01),
        "`MLE`",
        with_noise,
    )
    names = {"mle": "MLE", "two_nn": "TwoNN", "mind": "MiND_ML", "mom": "MOM", "tle": "TLE"}
    yield (
        "`compare`, five estimators",
        partial(fastid.compare, X, list(names)),
        "Each in turn",
        (lambda: [getattr(skdim.id, name)().fit(X) for name in names.values()]),
    )
    a, b = np.split(np.random.default_rng(0).normal(size=424), [242])
    yield (
        "`hellinger`, 242 and 182",
        partial(fastid.hellinger, a, b),
        "cKDTree",
        partial(plain_permutations, a, b),
    )


def commands(folder):
    for n_rows in (1000, 50_000):
        np.save(path := folder / f"{n_rows}.npy", workloads.stokes(n_rows, "I"))
        label = f"`fastid mle`, {n_rows:,} x 240"
        yield label, python("-m", "fastid", "mle", path), "faiss script", python("-c", SCRIPT, path)
    np.savetxt(path := folder / "a.csv", fastid.datasets.gaussian(200_000, 20, rng=0), "%.6g", ",")
    yield (
        "`spectra.read`, CSV of 200,000 x 20",
        partial(spectra.read, path),
        "`np.loadtxt`",
        partial(np.loadtxt, path, delimiter=","),
    )
    for code in ("import fastid", "from fastid import skdim"):
        yield f"`{code}`", python("-c", code), "`import skdim`", python("-c", "import skdim")


def compare_others(names):
    print_header("Call", "fastid (ms)", "Beside", "Its time (ms)", "Ratio")
    with TemporaryDirectory() as folder:
        for cases in (searches(), estimators(), commands(Path(folder))):
            for label, ours, peer, theirs in cases:
                fast, slow = timed(ours, 1)[0], timed(theirs, 1)[0]
                ratio = f"**{slow / fast:.1f}**"
                print_row(label, f"{1e3 * fast:.3g}", peer, f"{1e3 * slow:.4g}", ratio)
