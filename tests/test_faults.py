"""Kinds of input that break libraries of this kind, through every call that takes samples.

tests/estimators/test_catalog.py goes deeper into each estimator, and test_process.py has the
faults of threads, fork and Ctrl-C.
"""

import inspect
import json
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import fastid
from fastid import datasets, skdim, spectra
from fastid.cli import main
from fastid.estimators.catalog import ESTIMATORS
from fastid.samples import collected_warnings

pytestmark = pytest.mark.filterwarnings("ignore::fastid.FastidWarning")

CUBE = datasets.cube(300, 3, n_features=16, noise=1e-3, rng=0)


def estimator(name, X, **options):
    function = getattr(fastid, name)
    seed = {"rng": 0} if "rng" in inspect.signature(function).parameters else {}
    return function(X, **seed, **options).dimension


def adapted(name, X):
    fitter = getattr(skdim.id, name)()
    options = {"random_state": 0, "nsteps": 3}
    fitter.set_params(**{key: options[key] for key in options.keys() & fitter.get_params().keys()})
    return fitter.fit(X).dimension_


def command(name, X):
    with TemporaryDirectory() as folder, StringIO() as out, StringIO() as err:
        np.save(path := Path(folder, "rows.npy"), np.ma.filled(X, np.nan) if np.ma.isMA(X) else X)
        with redirect_stdout(out), redirect_stderr(err):
            status = main([name, str(path), "--json", "--stokes-axis", "none"])
        if status:
            assert (out.getvalue(), err.getvalue().count("\n")) == ("", 1)
            raise ValueError(err.getvalue())
        fields = json.loads(out.getvalue())
    return [line["dimension"] or -1 for line in fields.get("estimators", [fields])]


def at_20(curves):
    return list(curves.at(20).values())


# Each gives numbers that do not depend on the unit. These leave repeats and invalid rows out.
ESTIMATES = {name: partial(estimator, name) for name in [*ESTIMATORS, "local_dimension"]} | {
    "mle_curve": lambda X, **o: fastid.mle_curve(X, 20, **o).inverse[-1],
    "scale_curve": lambda X, **o: fastid.scale_curve(X, **o).dimension,
    "pointwise": lambda X, **o: fastid.pointwise(X, "mle", 40, k=10, **o).dimension,
    "compare": lambda X, **o: [line["dimension"] or -1 for line in fastid.compare(X, **o).lines()],
    "assess": lambda X, **o: spectra.assess(X, **o).estimate.dimension,
    "check_model": lambda X, **o: spectra.check_model(X, 2, **o).assessment.estimate.dimension,
    "by_stokes": lambda X, **o: at_20(spectra.by_stokes(X, **o)),
    "by_lines": lambda X, **o: at_20(spectra.by_lines({"a": X}, **o)),
    "by_components": lambda X, **o: at_20(spectra.by_components(X, counts=[3], **o)),
    "by_noise": lambda X, **o: at_20(spectra.by_noise(X, rng=0, **o))[0],
    "spectra.compare": lambda X, **o: at_20(spectra.compare({"a": X}, rng=0, **o)),
}
COMMANDS = {f"fastid {name}": partial(command, name) for name in ("mle", "compare")}
# These count a repeat as an ordinary row.
STATISTICS = {
    "partial_correlation": lambda X, **o: fastid.partial_correlation(X, **o).matrix,
    "cca": lambda X, **o: fastid.cca(X, np.sin(np.arange(np.shape(X)[0])), **o).correlations,
    "hellinger": lambda X, **o: fastid.hellinger(X, X[::3], rng=0, **o).distance,
}
# These refuse invalid rows.
SEARCHES = {
    "knn": lambda X, **o: fastid.knn(X, 5, **o).indices,
    "Index": lambda X, **o: fastid.Index(X, **o).query(X, 5).indices,
}
ADAPTER = {f"skdim.{name}": partial(adapted, name) for name in skdim.id.__all__}
THREADED = ESTIMATES | STATISTICS | SEARCHES
# The first two use no neighbours, the third turns the grid, and the last has notes of its own.
NOT_BY_TIES = "pca", "fisher", "by_components", "compare"
ALL = THREADED | COMMANDS | ADAPTER


def each(calls):
    return pytest.mark.parametrize("call", calls.values(), ids=calls)


def test_no_function_of_samples_is_missing_here():
    functions = [getattr(fastid, name) for name in fastid.__all__]
    functions = [f for f in functions if inspect.isfunction(f)]
    assert {f.__name__ for f in functions if "X" in inspect.signature(f).parameters} <= set(ALL)


@each(ESTIMATES | COMMANDS | ADAPTER)
def test_repeats_and_a_border_of_zeros_count_once(call):
    zeros = np.zeros_like(CUBE[:30])
    assert_allclose(call(np.vstack([CUBE, CUBE[:30]])), call(CUBE), rtol=1e-9)
    assert_allclose(call(np.vstack([CUBE, zeros])), call(np.vstack([CUBE, zeros[:1]])), rtol=1e-9)


@each(ESTIMATES | COMMANDS | ADAPTER)
def test_very_many_copies_of_two_rows(call):
    X = np.vstack([CUBE[:, :4], np.tile(CUBE[:2, :4], (100_000, 1))])
    assert_allclose(call(X), call(CUBE[:, :4]), rtol=1e-9)


@each(ALL)
def test_units_offsets_and_layouts_do_not_matter(call):
    expected = call(CUBE)
    for X in (CUBE * 1e-15, CUBE * 1e15, np.asfortranarray(CUBE).astype(">f8")):
        assert_allclose(call(X), expected, rtol=1e-6, atol=1e-9)
    assert_allclose(call(np.broadcast_to(CUBE.repeat(2, 1)[:, ::2], CUBE.shape)), expected, 1e-9)
    for X in (CUBE + 1e7, (CUBE + 1e4).astype(np.float32)):
        assert_allclose(call(X), call(X - X[0].astype(float)), rtol=1e-5, atol=1e-7)


@each(ALL)
def test_integers_do_not_overflow(call):
    X = np.rint(255 * (CUBE - CUBE.min()) / np.ptp(CUBE)).astype(np.uint8)
    assert np.isfinite(call(X)).all()
    assert_allclose(call(X), call(X.astype(float)), rtol=1e-6, atol=1e-9)


@each({name: call for name, call in ESTIMATES.items() if not name.startswith(NOT_BY_TIES)})
def test_few_levels_give_a_finite_estimate_and_name_the_ties(call):
    X = np.random.default_rng(0).integers(8, size=(300, 3))
    with collected_warnings() as said:
        try:
            assert np.isfinite(call(X)).all()
        except ValueError as error:
            said.append(str(error))
    assert "tie" in "".join(said)


@each(ESTIMATES | COMMANDS | {"partial_correlation": STATISTICS["partial_correlation"]})
def test_masked_and_missing_rows_are_left_out(call):
    X = np.ma.masked_equal(np.vstack([CUBE, CUBE[:4]]), -999)
    X[-4:-2, 1], X[-2:, 2] = np.nan, -999
    assert_allclose(call(np.ma.masked_equal(X, -999)), call(CUBE), rtol=1e-9, atol=1e-9)


@each(ALL)
@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (np.where(np.arange(16) == 2, np.nan, CUBE), "column 2|contains NaN"),
        (CUBE[:1], "rows|samples?|one profile|values"),
        (CUBE[:0], r"empty|0 sample|shape \(0"),
        (CUBE + 1j, "[cC]omplex"),
        (np.full(CUBE.shape, "x"), "string|real numbers"),
    ],
    ids=["dead column", "one row", "no rows", "complex", "strings"],
)
def test_what_cannot_be_used_names_the_cause(call, X, cause):
    with pytest.raises(ValueError, match=cause):
        call(X)


@each({name: call for name, call in ALL.items() if name not in ("knn", "Index", "hellinger")})
def test_equal_rows_name_the_cause(call):
    with pytest.raises(ValueError, match=r"equal|constant|same"):
        call(np.ones((300, 16)))


@each(ESTIMATES | SEARCHES)
def test_sparse_and_flat_input_name_the_cause_and_one_column_works(call):
    with pytest.raises(ValueError, match="sparse"):
        call(scipy.sparse.csr_array(CUBE))
    with pytest.raises(ValueError, match="1-D"):
        call(CUBE[:, 0])
    assert np.isfinite(call(CUBE[:, :1])).all()


@each(THREADED)
def test_threads_of_either_kind_change_nothing(call):
    X = datasets.cube(1500, 3, n_features=16, noise=1e-3, rng=0)
    with ThreadPoolExecutor(3) as pool:
        one, two, seven = pool.map(lambda n: call(X, n_threads=n), (1, 2, 7))
    assert_array_equal(two, one)
    assert_array_equal(seven, one)


def all_results(_=None):
    X = datasets.cube(1200, 3, n_features=16, noise=1e-3, rng=0)
    return [np.ravel(call(X, n_threads=2)).tolist() for call in THREADED.values()]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_every_call_works_again_after_a_fork():
    before = all_results()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(all_results).get(60) == before


@pytest.mark.parametrize(
    "call",
    [
        lambda X: fastid.mle(X, metric="cosine"),
        lambda X: fastid.persistence(X, metric="chebyshev"),
        lambda X: fastid.knn(X, 10**6),
        fastid.Index,
        lambda X: fastid.extract_patches(X, 31),
    ],
)
def test_what_cannot_fit_in_memory_is_refused_with_its_size(call):
    with pytest.raises(MemoryError, match=r"\d"):
        call(np.broadcast_to(np.uint8(1), (2_000_000, 1_000_000)))
