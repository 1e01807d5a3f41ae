"""fastid beside its peers, in one run and with the same threads.

    python -m benchmarks.compare [peers | shapes | unusual | tenfold | methods] [NAME...]
    python -m benchmarks.compare [peak | curve | threads | memory | others]
    python -m benchmarks.compare [graphs | patches | masks | frames | correlations | survey]
    python -m benchmarks.compare [lookup | spectra | embedding]
    python -m benchmarks.compare [fits | pointwise | wide | manifolds]

Prints Markdown tables, and fails if a peer's answer shows fastid's to be wrong.
"""

import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

import fastid
from fastid._ext.job import default_threads

from . import (
    compare_adapter,
    compare_embedding,
    compare_images,
    compare_others,
    compare_spectra,
    compare_statistics,
    peers,
)
from .suite import workloads
from .timing import print_header, print_row, timed

N_THREADS = default_threads()
PATIENCE = 20.0  # seconds; a peer that needs more is timed on some of the queries
FAISS_LEAST_QUERIES = 4096  # with fewer it leaves its fastest path


def in_runs(n_rows, count):
    """Sixteen runs of consecutive rows, which keep the locality that a full search has."""
    starts = np.linspace(0, n_rows - count // 16, 16).astype(int)
    return (starts[:, None] + np.arange(count // 16)).ravel()


def time_peer(build, X, k, patience=PATIENCE, seconds=2.0):
    """Seconds, whether they are scaled up, the rows queried, and their neighbours."""
    n_rows, count = len(X), FAISS_LEAST_QUERIES if build is peers.faiss_flat else 256
    if n_rows > 2 * count:
        building, query = timed(partial(build, X, k, N_THREADS), most_runs=1)
        rows = in_runs(n_rows, count)
        querying, found = timed(partial(query, rows), most_runs=1)
        if querying * n_rows / count > patience:
            if querying < patience / 10:
                rows = in_runs(n_rows, int(count * patience / 5 / querying))
                querying, found = timed(partial(query, rows), most_runs=1)
            rows = getattr(query, "order", np.arange(n_rows))[rows]
            return building + querying * n_rows / len(rows), True, rows, found

    def whole():
        query = build(X, k, N_THREADS)
        return getattr(query, "order", np.arange(n_rows)), query(slice(None))

    best, (rows, found) = timed(whole, seconds)
    return best, False, rows, found


def agreement(X, ours, rows, found):
    """The share of a peer's neighbours that are as near as fastid's, on up to 500 queries."""
    some = slice(None, None, len(rows) // 500 + 1)
    theirs = np.array(
        [np.linalg.norm(X[f] - X[r], axis=1) for r, f in zip(rows[some], found[some], strict=True)]
    )
    ratios = np.sort(theirs, axis=1)[:, 1:] / np.maximum(ours[rows[some]], 1e-300)
    ratios[ours[rows[some]] == 0] = 1
    if ratios.min() < 1 - 1e-12:
        sys.exit("a peer found nearer neighbours than fastid")
    return np.mean(ratios < 1 + 1e-12)


def each_workload(names):
    for name in names or workloads.WORKLOADS:
        try:
            yield name, *workloads.load(name)
        except workloads.NoData as reason:
            print(f"skipped {name}: {reason}", file=sys.stderr)


def scikit_dimension(X, k, ours):
    import skdim

    seconds, theirs = timed(lambda: skdim.id.MLE().fit(X, n_neighbors=k, n_jobs=1).dimension_)
    # Its n_jobs also spreads a Python loop over processes, which helps only on large input.
    if seconds > 1:
        parallel = timed(lambda: skdim.id.MLE().fit(X, n_neighbors=k, n_jobs=N_THREADS))[0]
        seconds = min(seconds, parallel)
    if abs(theirs / ours - 1) > 1e-6:
        sys.exit(f"scikit-dimension gives {theirs}, and fastid {ours}")
    return f"{seconds:.3g}"


def compare_peers(names):
    columns = ["faiss", "scikit-learn", "cKDTree", "pykdtree", "recipe"]
    ratios = ["Best library / fastid", "Target", "Recipe / fastid"]
    print_header("Data", "N x D", "k", "fastid", *columns, "scikit-dimension", *ratios, "Agreement")
    for name, X, k in each_workload(names):
        ours, estimate = timed(partial(fastid.mle, X, k))
        distances = fastid.knn(X, k).distances
        seconds, cells, agreements = {}, dict.fromkeys(columns, "-"), []
        for peer, build in (peers.libraries(X.shape[1]) | {"recipe": peers.recipe}).items():
            seconds[peer], scaled, rows, found = time_peer(build, X, k)
            cells[peer] = f"{'~' * scaled}{seconds[peer]:.3g}"
            agreements.append(agreement(X, distances, rows, found))
        ours = min(ours, timed(partial(fastid.mle, X, k))[0])
        recipe = seconds.pop("recipe")
        affordable = seconds["scikit-learn"] < PATIENCE
        print_row(
            name, "{:,} x {}".format(*X.shape), k, f"{ours:.3g}", *cells.values(),
            scikit_dimension(X, k, estimate.dimension) if affordable else "-",
            f"**{min(seconds.values()) / ours:.1f}**", workloads.WORKLOADS[name][-1],
            f"{recipe / ours:.1f}", f"{min(agreements):.2%}",
        )  # fmt: skip


def against_the_best(cases):
    """Each case is a name, rows and k."""
    print_header("Data", "N x D", "k", "fastid (ms)", "Best library", "Its time (ms)", "Ratio")
    for kind, X, k in cases:
        ours = timed(partial(fastid.mle, X, k), 0.3)[0]
        # On wide rows the trees are far behind, and slow even to sample.
        rivals = peers.libraries(X.shape[1]).items()
        seconds = {
            peer: time_peer(build, X, k, 1.0, 0.3)[0]
            for peer, build in rivals
            if X.shape[1] <= 64 or X.size < 10**6 or "tree" not in peer.lower()
        }
        best = min(seconds, key=seconds.get)
        print_row(kind, "{:,} x {}".format(*X.shape), k, f"{ours * 1e3:.3g}", best,
                  f"{seconds[best] * 1e3:.3g}", f"{seconds[best] / ours:.1f}")  # fmt: skip


def compare_shapes(names):
    against_the_best((kind, X, 20) for kind, X in workloads.shapes(names))


def compare_unusual(names):
    sizes = (
        (40_000, 16, 3),
        (12_000, 128, 30),
        (8_000, 40, 500),
        (5_000, 100, 2000),
        (2_500, 3072, 20),
    )
    against_the_best(
        (kind, X, k)
        for *shape, k in sizes
        for kind, X in workloads.unusual(*shape).items()
        if kind in (names or [kind])
    )


def compare_tenfold(names):
    def cases():
        for name in names or ("stokes_i", "swiss_roll", "noise", "images"):
            make, n_rows, k, _ = workloads.WORKLOADS[name]
            yield name, make(10 * n_rows), k

    against_the_best(cases())


def compare_peak(names):
    """The multiply-adds of the keys, over those that the cores could do in the whole call."""
    with TemporaryDirectory() as folder:
        source, program = Path(__file__).with_name("peak.c"), Path(folder, "peak")
        flags = "-O2", "-march=native", "-ffp-contract=fast"
        subprocess.run(["cc", *flags, "-o", program, source], check=True)
        peak = max(float(subprocess.check_output(program)) for _ in range(5))
    print_header("Data", "Distances a query", f"Share of {peak / 1e9:.0f} billion a second a core")
    for name, X, k in each_workload(names):
        work, seconds = workloads.count_work(X, k), timed(partial(fastid.mle, X, k), 1)[0]
        share = work["n_products"] / (seconds * N_THREADS * peak)
        print_row(name, f"{work['n_distances'] / len(X):,.0f}", f"{share:.0%}")


def compare_methods(names):
    methods = ["auto", "kd_tree", "ball_tree", "brute"]
    print_header("Data", "N x D", *(f"{method} (ms)" for method in methods), "Chose", "auto / best")
    for kind, X in workloads.shapes(names):
        if len(X) > 30_000:
            continue
        calls = [partial(fastid.mle, X, method=method) for method in methods]
        seconds = np.min([[timed(call, 0.1)[0] for call in calls] for _ in range(2)], axis=0)
        print_row(kind, "{:,} x {}".format(*X.shape), *(f"{s * 1e3:.3g}" for s in seconds),
                  fastid.mle(X).method, f"{seconds[0] / seconds[1:].min():.2f}")  # fmt: skip


def compare_curve(names):
    X, _ = workloads.load("stokes_v")
    ours, curve = timed(partial(fastid.mle_curve, X, len(X) - 1), 4)
    theirs, (inverse, direct) = timed(partial(peers.numpy_curve, X), 6)
    np.testing.assert_allclose([curve.inverse, curve.direct], [inverse, direct], rtol=1e-8)
    print_header("Every k, 5,000 x 240", "fastid", "NumPy", "Ratio")
    print_row("seconds", f"{ours:.3g}", f"{theirs:.3g}", f"{theirs / ours:.1f}")


def compare_threads(names):
    print_header("Data", "1 thread", f"{N_THREADS} threads", "Ratio")
    for name, X, k in each_workload(names):
        calls = [partial(fastid.mle, X, k, n_threads=n) for n in (1, N_THREADS)]
        one, many = np.min([[timed(call, 1)[0] for call in calls] for _ in range(3)], axis=0)
        print_row(name, f"{one:.3g}", f"{many:.3g}", f"{one / many:.2f}")


def compare_memory(names):
    print_header("Data", "dtype", "k", "Peak extra (MB)", "1.5 x input + 64 B a row (MB)")
    for name in names or ("hinode", "stokes_i", "swiss_roll", "noise"):
        for dtype, k in (("float64", 20), ("float32", 20), ("float32", 1000)):
            command = [sys.executable, "-m", "benchmarks.memory", name, dtype, str(k)]
            figures = subprocess.run(command, capture_output=True, text=True, check=True).stdout
            if figures:
                print_row(name, dtype, k, *figures.split())


def main():
    part, *names = sys.argv[1:] or ["peers"]
    warnings.simplefilter("ignore", fastid.FastidWarning)
    with threadpool_limits(N_THREADS):
        modules = (
            compare_adapter,
            compare_embedding,
            compare_images,
            compare_others,
            compare_spectra,
            compare_statistics,
        )
        parts = {
            name: value
            for module in (*modules, sys.modules[__name__])
            for name, value in vars(module).items()
            if callable(value)
        }
        parts[f"compare_{part}"](names)


if __name__ == "__main__":
    main()
