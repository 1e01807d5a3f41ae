"""libfastid in a process that already runs Python, beside the Python functions."""

import ctypes
from pathlib import Path

import awkward
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import fastid

pytestmark = pytest.mark.filterwarnings("ignore::fastid.FastidWarning")
library = ctypes.CDLL(str(Path(fastid.__file__).parent / "_ext" / "libfastid.so"))
library.fastid_strerror.restype = ctypes.c_char_p
ESTIMATE = np.dtype([("values", float, 3), ("counts", np.int64, 3)])


def call(name, *arguments):
    """Returns the status's sentence."""

    def convert(value):
        if isinstance(value, np.ndarray):
            return ctypes.c_void_p(value.ctypes.data)
        return {int: ctypes.c_int64, float: ctypes.c_double}.get(type(value), lambda same: same)(
            value
        )

    status = getattr(library, f"fastid_{name}")(*map(convert, arguments))
    return library.fastid_strerror(status).decode()


def in_python(function, *arguments, **options):
    try:
        return function(*arguments, **options)
    except ValueError:
        return None


@given(awkward.samples(), st.integers(3, 40), st.booleans())
def test_estimates_are_pythons_to_the_last_bit(X, k, spoiled):
    X[:: 9 if spoiled else len(X) + 1, -1] *= np.nan if spoiled else 1
    found, local = np.zeros((), ESTIMATE), np.empty(len(X))
    for said, expected in [
        (lambda: call("mle_local", X, *X.shape, k, 0, found, local), in_python(fastid.mle, X, k)),
        (
            lambda: call("graph_length", X, *X.shape, k, 1.5, 2, found),
            in_python(fastid.graph_length, X, k, gamma=1.5),
        ),
    ]:
        assert (said() == "success") == (expected is not None)
        if expected:
            assert_array_equal(found["values"][:2], [expected.dimension, expected.stderr])
            counts = expected.n_samples, expected.n_duplicates, expected.n_invalid
            assert_array_equal(found["counts"], counts)
            assert_array_equal(local, getattr(expected, "local", local))
    curves, expected = np.empty((2, k - 2)), in_python(fastid.mle_curve, X, k)
    assert (call("mle_curve", X, *X.shape, k, 0, *curves) == "success") == (expected is not None)
    if expected:
        assert_array_equal(curves[:, np.isfinite(curves[0])], [expected.inverse, expected.direct])


@given(awkward.samples(least_rows=6), st.integers(1, 5), st.sampled_from([0, 1, 2, 50]))
def test_an_index_keeps_its_own_rows_and_finds_pythons_neighbours(X, k, n_queries):
    index, queries = ctypes.c_void_p(), np.resize(X[::-1] * 1.01, (n_queries, X.shape[1]))
    expected = fastid.Index(X).query(queries, k)
    assert call("index_create", X, *X.shape, 0, ctypes.byref(index)) == "success"
    X[:] = 0
    found = np.empty((n_queries, k)), np.empty((n_queries, k), np.int64)
    assert call("index_query", index, queries, *queries.shape, k, 0, *found) == "success"
    library.fastid_index_free(index)
    assert_array_equal(found, expected)


@pytest.mark.parametrize(("size", "stride"), [(1, 1), (3, 1), (5, 2), (3, 2**62)])
def test_patches(size, stride):
    images = np.random.default_rng(0).normal(size=(2, 30, 21))
    images[1, 9, 9], mask = np.nan, (images[0] > -1) * np.uint8(200)
    expected, grid = fastid.extract_patches(images, size, mask, stride=stride, return_grid=True)
    found, centers, count = np.empty_like(expected), np.empty_like(mask), np.zeros((), np.int64)
    given = "extract_patches", images, *images.shape, mask, size, stride, 0
    assert call(*given, 0, None, None, count) == "success" and count == len(expected)
    assert "more patches" in call(*given, len(expected) - 1, found, None, count)
    assert call(*given, len(expected), found, centers, count) == "success"
    assert_array_equal(found, expected)
    assert_array_equal(centers, grid.centers)


X, OUT = np.random.default_rng(0).random((50, 3)), np.empty(500)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("mle", None, 50, 3, 5, OUT), "pointer is null"),
        (("mle", X, 50, 3, 5, None), "pointer is null"),
        (("mle", X, 0, 3, 5, OUT), "empty"),
        (("mle", X, 50, -3, 5, OUT), "empty"),
        (("mle", X, 2**40, 3, 5, OUT), "past the limit"),
        (("mle", X, 50, 3, 2, OUT), "k is out of range"),
        (("mle", X, 50, 3, 2**63 - 1, OUT), "too few rows"),
        (("mle", X * 0, 50, 3, 5, OUT), "too few rows"),
        (("mle", np.eye(9), 9, 9, 5, OUT), "tied"),
        (("mle", np.r_[X * 1e-300, X[:1] * 1e300], 51, 3, 5, OUT), "orders of magnitude"),
        (("mle_local", X, 50, 3, 5, -1, OUT, None), "n_threads"),
        (("mle_curve", np.eye(9), 9, 9, 5, 0, OUT, None), "tied"),
        (("graph_length", X, 50, 3, 5, np.nan, 0, OUT), "gamma"),
        (("graph_length", X, 50, 3, 2**63 - 1, 1.0, 0, OUT), "too few rows"),
        (("extract_patches", X, 1, 50, 3, None, 2, 1, 0, 0, None, None, OUT), "patch's size"),
        (("extract_patches", X, 1, 2**40, 2**40, None, 3, 1, 0, 0, None, None, OUT), "memory"),
        (("index_create", X * np.inf, 50, 3, 0, OUT), "finite values"),
        (("index_create", X, 2**30, 2**20, 0, OUT), "memory"),
        (("index_query", None, X, 1, 3, 1, 0, OUT, OUT), "pointer is null"),
    ],
)
def test_bad_input_gives_a_status_that_names_the_cause(arguments, reason):
    assert reason in call(*arguments)
