"""How fastid behaves in its process: imports, threads, fork and Ctrl-C."""

import os
import subprocess
import sys
from textwrap import dedent

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_limits

import fastid
from fastid._ext import job


def run_python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", dedent(code)],
        env=os.environ | environment, capture_output=True, text=True, timeout=120,
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_import_is_light_and_has_no_side_effect():
    assert run_python("""
        import os, sys, warnings, numpy
        before = list(warnings.filters), dict(os.environ), numpy.geterr()
        import fastid
        assert before == (list(warnings.filters), dict(os.environ), numpy.geterr())
        heavy = {"astropy", "matplotlib", "sklearn", "scipy", "tqdm", "fastid.regions"}
        print(*heavy & set(sys.modules))
    """) == []  # fmt: skip


@pytest.mark.parametrize(
    ("X", "k_max"),
    [
        (fastid.datasets.swiss_roll(40_000, rng=0), 30),
        (fastid.datasets.cube(6000, 4, n_features=100, noise=0.01, rng=0), 30),
        (fastid.datasets.gaussian(2500, 64, rng=0), 30),
        (fastid.datasets.gaussian(1500, 30, rng=0), 1499),
        (fastid.datasets.gaussian(200, 2000, rng=0), 30),
    ],
    ids=["tree", "tails", "pairs", "dense", "gram"],
)
def test_results_are_identical_on_any_number_of_threads(X, k_max):
    def results(n_threads):
        estimate = fastid.mle(X, n_threads=n_threads)
        curve = fastid.mle_curve(X, k_max, n_threads=n_threads)
        return np.r_[
            estimate.dimension, estimate.stderr, estimate.local, curve.inverse, curve.direct
        ]

    assert_array_equal(results(2), results(1))
    assert_array_equal(results(7), results(1))


@pytest.mark.skipif(not job.has_openmp, reason="built without OpenMP")
def test_default_threads_obey_the_limits():
    count = "from fastid._ext import job; print(job.default_threads())"
    assert run_python(count, OMP_NUM_THREADS="3") == ["3"]
    with threadpool_limits(1):
        assert job.default_threads() == 1
    if hasattr(os, "sched_setaffinity") and "OMP_NUM_THREADS" not in os.environ:
        pin = "import os, fastid; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
        assert run_python(pin + count) == ["1"]


@pytest.mark.skipif(not job.has_openmp or sys.platform != "linux", reason="counts Linux threads")
def test_only_large_input_starts_threads():
    assert run_python("""
        import os, fastid
        X = fastid.datasets.gaussian(20_000, 5, rng=0)
        for n in (300, 20_000):
            before = len(os.listdir("/proc/self/task"))
            fastid.mle(X[:n], n_threads=2)
            print(len(os.listdir("/proc/self/task")) - before)
    """) == ["0", "1"]  # fmt: skip


def test_a_forked_child_can_fit_on_several_threads():
    assert run_python("""
        import multiprocessing, fastid
        def fit(_):
            return fastid.mle(fastid.datasets.swiss_roll(30_000, rng=0), n_threads=2).dimension
        before = fit(0)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map_async(fit, range(2)).get(60) == [before, fit(0)])
    """) == ["True"]  # fmt: skip


@pytest.mark.parametrize(
    "call",
    [
        "fastid.mle(X)",
        "fastid.knn(X, 5, method='kd_tree')",
        "fastid.mle_curve(X[:60_000], 59_999)",
        "fastid.graph_length(X, sizes=[20_000, 50_000], replicates=1000)",
        "fastid.local_dimension(X[:9000], 8000, edges='closed')",
        "fastid.ess(X[:9000], 2000)",
        "fastid.fisher_separability(X[:, :9])",
        "fastid.persistence(X[:200_000, :2], replicates=5)",
        "fastid.pointwise(X[:20_000, :3], 'persistence', replicates=500)",
        "fastid.pointwise(X[:5000], 'ess', 1000, k=999)",
    ],
)
def test_ctrl_c_stops_a_call_of_many_minutes(call):
    assert run_python(f"""
        import signal, fastid
        X = fastid.datasets.gaussian(1_000_000, 40, rng=0)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.7)
        try:
            {call}
        except KeyboardInterrupt:
            print("stopped", fastid.mle(X[:100]).n_samples)
    """) == ["stopped", "100"]  # fmt: skip


def test_progress_rises_and_its_exceptions_come_through():
    shares = []

    def watch(share):
        shares.append(share)
        if len(shares) == 4:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        fastid.mle(fastid.datasets.gaussian(300_000, 30, rng=0), progress=watch)
    assert 0 <= shares[0] <= shares[1] <= shares[2] <= shares[3] < 1


def test_the_instruction_set_can_be_chosen():
    show = "from fastid._ext import kernels; print(kernels.current())"
    assert run_python(show, FASTID_SIMD="baseline") == ["baseline"]
    with pytest.raises(AssertionError, match=r"FASTID_SIMD is 'mmx'.*baseline"):
        run_python(show, FASTID_SIMD="mmx")
