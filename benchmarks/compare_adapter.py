"""The parts of `benchmarks.compare` for the adapter, beside scikit-dimension at its best n_jobs.

A ~ marks a time that is scaled up from less work, in a way that favours scikit-dimension.
"""

import inspect
import warnings
from functools import cache, partial

import numpy as np

import fastid
from fastid import skdim as adapter
from fastid._ext.job import default_threads
from fastid.estimators.catalog import ESTIMATORS

from .suite import workloads
from .timing import print_header, print_row, timed

SIZES = 5_000, 50_000
CASES = [(data, n) for n in SIZES for data in ("patches", "spectra")]
N_JOBS = sorted({1, default_threads()})
# name: the targets at the two sizes
FITS = dict.fromkeys(["MLE", "TwoNN", "GRIDE", "MiND_ML", "MOM", "MADA", "CorrInt", "KNN"], (5, 25))
FITS |= {"TLE": (50, 50), "ESS": (50, 50), "lPCA": (1, 1)}
FITS |= dict.fromkeys(["DANCo", "FisherS", "PH"], (10, 10))
POINTWISE = ["lPCA", "TwoNN", "GRIDE", "MiND_ML", "CorrInt", "KNN", "FisherS", "DANCo", "PH"]
# The power of the rows with which a fit's time grows, at least, where 50,000 are too many.
GROWTH = {"MADA": 2, "KNN": 2, "PH": 2, "FisherS": 2}


@cache
def sample(data, n):
    if data == "patches":
        return workloads.sharp_patches(n)
    if data == "wide spectra":
        profiles = fastid.datasets.stokes_profiles(n, n_wavelengths=112, noise=1e-3, rng=0)
        return profiles.stokes[:, 0].copy()
    spectra = workloads.hinode_map()
    return spectra[np.sort(np.random.default_rng(0).choice(len(spectra), n, replace=False))]


def at_best_n_jobs(call):
    call(n_jobs=N_JOBS[-1])  # starts joblib's workers
    return min(timed(partial(call, n_jobs=n), 1)[0] for n in N_JOBS)


@cache
def their_search(data, n, k):
    import skdim

    return min(timed(partial(skdim.get_nn, sample(data, n), k, jobs), 1)[0] for jobs in N_JOBS)


@cache
def their_fit(name, data, n):
    """Seconds, and whether they are scaled."""
    import skdim

    X, make = sample(data, n), getattr(skdim.id, name)
    if n > SIZES[0] and name in GROWTH:
        return their_fit(name, data, SIZES[0])[0] * (n / SIZES[0]) ** GROWTH[name], True
    if name == "PH":
        return at_best_n_jobs(
            lambda n_jobs: make(nsteps=4, subsamples=1, n_jobs=n_jobs).fit(X)
        ) * 250, True
    if name == "ESS":
        a_row = at_best_n_jobs(partial(make().fit, X[:: n // 120][:120])) / 120
        return their_search(data, n, 100) + a_row * n, True
    if "n_jobs" in inspect.signature(make.fit).parameters:
        return at_best_n_jobs(partial(make().fit, X)), False
    make().fit(X[:200])  # compiles
    return timed(partial(make().fit, X), 1)[0], False


@cache
def their_neighbourhood(name, data):
    import skdim

    X, count = sample(data, SIZES[0]), 8 if name in ("DANCo", "PH") else 2000
    lists = fastid.knn(X, 100).indices[:: len(X) // count][:count]
    # The rows of the lists are all it reads, and so all that joblib must send.
    return at_best_n_jobs(partial(getattr(skdim.id, name)().fit_pw, X, lists)) / count


def our_pointwise(name, X):
    fit = getattr(adapter.id, name)().fit_pw
    if name != "PH":
        return timed(partial(fit, X))[0], False
    searching, (_, lists) = timed(partial(adapter.get_nn, X, 100), 1)
    return searching + timed(partial(fit, X, lists[:: len(X) // 500][:500]))[0] * len(X) / 500, True


def print_ratios(names, theirs, ours, targets, cases):
    print_header("Estimator", *(f"{n:,} {data}" for data, n in cases), "Target")
    for name in names:
        cells = []
        for data, n in cases:
            slow, scaled = theirs(name, data, n)
            fast, ours_scaled = ours(name, sample(data, n))
            ratio = f"{'~' * scaled}{slow / fast:,.{int(slow < 10 * fast)}f}"
            cells.append(f"**{ratio}** ({'~' * ours_scaled}{float(f'{fast:.2g}'):g} s)")
        print_row(name, *cells, ", ".join(map(str, dict.fromkeys(targets(name)))))


def compare_fits(names, cases=CASES):
    def ours(name, X):
        return timed(partial(getattr(adapter.id, name)().fit, X))[0], False

    print_ratios(names or FITS, their_fit, ours, FITS.get, cases)


def compare_pointwise(names, cases=CASES):
    def theirs(name, data, n):
        return their_search(data, n, 100) + n * their_neighbourhood(name, data), True

    print_ratios(
        names or POINTWISE,
        theirs,
        our_pointwise,
        lambda name: [20 if name == "lPCA" else 50],
        cases,
    )


def compare_wide(names):
    cases = [("wide spectra", SIZES[0])]
    compare_fits(["MLE", "MOM", "TLE", "lPCA", "FisherS"], cases)
    compare_pointwise(POINTWISE[:-2], cases)


def compare_manifolds(names):
    """Every estimator with its defaults, on the benchmark manifolds of 2,500 rows."""
    from skdim.datasets import BenchmarkManifolds

    maker = BenchmarkManifolds(random_state=0)
    manifolds, truth = maker.generate(), maker.truth["Intrinsic Dimension"]
    true = np.array([truth[name] for name in manifolds])
    groups = {"d ≤ 4": true <= 4, "6 to 12": (true > 4) & (true <= 12), "17 to 70": true > 12}
    counts = [f"{label} ({group.sum()} sets)" for label, group in groups.items()]
    print_header("Function", *counts, "Mean error", "Worst", "ms a set")
    for name in names or [name for name in ESTIMATORS if name != "noisy_mle"]:
        function = ESTIMATORS[name].function
        options = {"rng": 0} if "rng" in inspect.signature(function).parameters else {}
        seconds, found = [], []
        for X in manifolds.values():
            try:
                with warnings.catch_warnings(action="ignore"):
                    time, estimate = timed(partial(function, X, **options), 0.1)
                seconds.append(time)
                found.append(estimate.dimension)
            except ValueError:
                found.append(np.nan)
        errors = np.array(found) / true - 1
        worst = np.nanargmax(np.abs(errors))
        failures = f"; fails on {np.isnan(errors).sum()}" * bool(np.isnan(errors).any())
        print_row(
            f"`{name}`", *(f"{np.nanmedian(errors[group]):+.0%}" for group in groups.values()),
            f"{np.nanmean(np.abs(errors)):.0%}",
            f"{found[worst]:.1f} for {true[worst]} ({list(manifolds)[worst]}){failures}",
            f"{float(f'{np.median(seconds) * 1e3:.2g}'):g}",
        )  # fmt: skip
