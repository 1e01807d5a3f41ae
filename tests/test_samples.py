"""The rules for samples, through every function that takes them."""

import warnings

import numpy as np
import pandas as pd
import pytest
import reference
import scipy.sparse
from astropy import units
from astropy.nddata import NDData
from astropy.table import Table
from astropy.utils.masked import Masked
from numpy.testing import assert_allclose, assert_array_equal

import fastid

ESTIMATORS = [lambda X: fastid.mle(X).dimension, lambda X: fastid.mle_curve(X, 20).inverse[-1]]
every_estimator = pytest.mark.parametrize("estimate", ESTIMATORS, ids=["mle", "mle_curve"])
OTHERS = {
    "graph": lambda X: fastid.graph_length(X).dimension,
    "squares": lambda X: fastid.graph_length(X, gamma=2).dimension,
    "bootstrap": lambda X: fastid.graph_length(X, replicates=20, rng=0).dimension,
    "small draws": lambda X: fastid.graph_length(X, 2, sizes=[4, 9], replicates=9, rng=0).dimension,
    "open": lambda X: np.nanmax(fastid.local_dimension(X, 30).continuous),
    "closed": lambda X: np.nanmax(fastid.local_dimension(X, 30, edges="closed").continuous),
    "debiased": lambda X: fastid.local_dimension(X, 30, votes=0, debias=True).dimension,
    "local mle": lambda X: np.nanmax(fastid.local_dimension(X, 30, estimator="mle").continuous),
    "local pca": lambda X: np.nanmax(fastid.local_dimension(X, 30, estimator="pca").continuous),
    "pca": lambda X: fastid.pca_dimension(X).shares[0],
}
every_other = pytest.mark.parametrize("estimate", OTHERS.values(), ids=OTHERS)


def unaligned(X):
    out = np.ndarray(X.shape, X.dtype, bytearray(X.nbytes + 1), 1)
    out[:] = X
    return out


def read_only(X):
    return np.broadcast_to(X, X.shape)


LAYOUTS = {
    "big-endian": lambda X: X.astype(X.dtype.newbyteorder(">")),
    "fortran": np.asfortranarray,
    "strided": lambda X: X.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned": unaligned,
    "read-only": read_only,
}


@pytest.mark.parametrize("n_columns", [20, 140])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", "?bBhHiIqQefdg")
def test_every_dtype_and_layout(dtype, layout, n_columns):
    rng, dtype = np.random.default_rng(0), np.dtype(dtype)
    if dtype.kind in "iu":  # the whole range, so that differences would overflow
        X = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (150, n_columns), dtype)
    else:
        X = rng.normal(size=(150, n_columns)) ** 5
        X = (X > 0 if dtype.kind == "b" else X).astype(dtype)
    given = LAYOUTS[layout](X)
    expected = reference.knn(X, 4)
    for method in ("kd_tree", "brute"):
        assert_array_equal(fastid.knn(given, 4, method=method), expected)
    assert_array_equal(given, X)


@pytest.mark.parametrize("axis", range(4))
def test_any_axis_of_any_view(axis):
    cube = np.random.default_rng(0).normal(size=(5, 6, 7, 8))
    for view in (cube, cube[:, 1:, ::2], cube.T, cube[:, :1]):
        rows = np.moveaxis(view, axis, -1)
        expected = reference.mle(rows.reshape(-1, rows.shape[-1]), 5)[0].reshape(rows.shape[:-1])
        assert_allclose(fastid.mle(view, 5, axis=axis).local, expected, rtol=1e-11)


@every_estimator
def test_containers(estimate, cube, tmp_path):
    np.save(tmp_path / "cube.npy", cube)
    mapped = np.load(tmp_path / "cube.npy", mmap_mode="r")
    containers = [
        cube.tolist(),
        tuple(cube),
        np.ma.array(cube),
        cube * units.m,
        NDData(cube),
        mapped,
    ]
    for given in [*containers, pd.DataFrame(cube), pd.DataFrame(cube).convert_dtypes()]:
        assert estimate(given) == estimate(cube)


def with_fill(cube, mask):
    return np.where(mask, -999.0, cube)


MISSING = {
    "nan": lambda cube, mask: np.where(mask, np.nan, cube),
    "inf": lambda cube, mask: np.where(mask, -np.inf, cube),
    "masked": lambda cube, mask: np.ma.array(with_fill(cube, mask), mask=mask),
    "masked rows": lambda cube, mask: list(np.ma.array(with_fill(cube, mask), mask=mask)),
    "NDData": lambda cube, mask: NDData(with_fill(cube, mask), mask=mask),
    "Masked": lambda cube, mask: Masked(with_fill(cube, mask) * units.m, mask=mask),
    "Table": lambda cube, mask: Table(np.ma.array(with_fill(cube, mask), mask=mask)),
    "row mask": lambda cube, mask: NDData(with_fill(cube, mask), mask=mask.any(axis=1)),
    "nested": lambda cube, mask: [list(np.ma.array(with_fill(cube, mask), mask=mask))],
    "NA": lambda cube, mask: pd.DataFrame(cube).convert_dtypes().mask(mask),
}


@pytest.mark.parametrize("kind", MISSING)
def test_missing_rows_are_left_out_and_counted(cube, kind):
    mask = np.zeros(cube.shape, bool)
    mask[:5, 3] = True
    with pytest.warns(fastid.FastidWarning, match="5 invalid") as caught:
        found = fastid.mle(MISSING[kind](cube, mask))
    assert len(caught) == 1
    assert caught[0].filename == __file__
    assert (found.n_samples, found.n_duplicates, found.n_invalid) == (295, 0, 5)
    assert np.isnan(found.local.ravel()[:5]).all()
    assert_allclose(found.local.ravel()[5:], fastid.mle(cube[5:]).local, rtol=1e-12)


@pytest.mark.parametrize("n_repeats", [1, 30])
def test_repeats_get_their_twins_value(cube, n_repeats):
    clean = fastid.mle(cube)
    with pytest.warns(fastid.FastidWarning, match=f"{n_repeats} duplicate"):
        found = fastid.mle(np.vstack([cube, cube[:n_repeats]]))
    assert clean.dimension == pytest.approx(2.6, abs=0.15)
    assert (found.dimension, found.n_samples, found.n_duplicates) == (
        clean.dimension,
        300,
        n_repeats,
    )
    assert_array_equal(found.local, np.r_[clean.local, clean.local[:n_repeats]])


@every_estimator
def test_a_border_of_zeros_counts_once(estimate, cube):
    zeros = np.zeros_like(cube[:30])
    zeros[1::2] = -0.0
    with pytest.warns(fastid.FastidWarning, match="29 duplicate"):
        assert estimate(np.vstack([cube, zeros])) == estimate(np.vstack([cube, zeros[:1]]))


@every_estimator
def test_offsets_do_not_matter(estimate, cube):
    for X in (cube + 1e7, (cube + 1e4).astype(np.float32)):
        centred = X - X[0].astype(float)
        assert estimate(X) == pytest.approx(reference.mle(centred, 20)[2], rel=1e-12)


@every_estimator
@pytest.mark.parametrize("scale", [1e-300, 1e-160, 1e-15, 1e-4, 1e15, 1e160, 1e307])
def test_units_do_not_matter(estimate, cube, scale):
    assert estimate(cube * scale) == pytest.approx(estimate(cube), rel=1e-12)


@every_estimator
@pytest.mark.parametrize("value", [1e12, 1e38, 1e300])
def test_one_huge_outlier_is_one_row_of_ties(estimate, cube, value):
    X = np.vstack([cube, np.full(cube.shape[1], value)])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", fastid.FastidWarning)
        assert estimate(X) == pytest.approx(estimate(cube) * 301 / 300, rel=1e-10)


@every_estimator
def test_few_levels_give_a_finite_estimate_and_a_warning(estimate):
    X = np.random.default_rng(0).integers(8, size=(300, 3), dtype=np.uint8)
    with pytest.warns(fastid.FastidWarning, match="ties"):
        assert 2 < estimate(X) < 4


@pytest.mark.filterwarnings("ignore::fastid.FastidWarning")
@pytest.mark.parametrize(("levels", "n_columns"), [(8, 4), (256, 2)])
@pytest.mark.parametrize("rescale", [lambda L: (L / 255).astype("f4"), lambda L: L * 0.1 + 1e4])
def test_ties_stay_ties_when_rescaled_and_rounded(levels, n_columns, rescale):
    L = np.random.default_rng(0).integers(levels, size=(3000, n_columns))
    assert_allclose(fastid.mle(rescale(L), 4).local, fastid.mle(L, 4).local, rtol=0.02)
    assert_allclose(
        fastid.mle_curve(rescale(L), 9).direct, fastid.mle_curve(L, 9).direct, rtol=1e-3
    )


@every_estimator
def test_one_column(estimate):
    assert estimate(np.random.default_rng(0).random((2000, 1))) == pytest.approx(1, abs=0.03)


@every_other
def test_the_other_estimators_leave_rows_out_too(estimate, cube):
    X = np.vstack([np.full_like(cube[:2], np.nan), cube[:100], cube[:30], cube[100:]])
    with pytest.warns(fastid.FastidWarning, match="30 duplicate and 2 invalid") as caught:
        assert estimate(X) == pytest.approx(estimate(cube), rel=1e-12)
    assert [warning.filename for warning in caught] == [__file__]


@every_other
def test_nor_do_units_offsets_or_layouts_matter_to_them(estimate, cube):
    expected = pytest.approx(estimate(cube), rel=1e-5)
    for scale in (1e-300, 1e-15, 1e15, 1e307):
        assert estimate(cube * scale) == expected
    assert estimate(cube + 1e7) == expected
    assert all(estimate(layout(cube)) == expected for layout in LAYOUTS.values())
    single = (cube + 1e4).astype(np.float32)
    assert estimate(single) == pytest.approx(estimate(single - single[0].astype(float)), rel=1e-5)


@pytest.mark.parametrize("edges", ["open", "closed"])
@pytest.mark.parametrize("value", [1e12, 1e300])
def test_local_values_survive_gaps_repeats_and_an_outlier(cube, edges, value):
    X = np.vstack([cube, cube[:3], np.full_like(cube[:1], np.nan), np.full_like(cube[:1], value)])
    with pytest.warns(fastid.FastidWarning):
        found = fastid.local_dimension(X, 40, edges=edges).continuous
    assert_allclose(found[:300], fastid.local_dimension(cube, 40, edges=edges).continuous, 0.01)
    assert_array_equal(found[300:304], [*found[:3], np.nan])


@pytest.mark.parametrize("name", ["graph", "open", "closed"])
def test_graphs_warn_of_ties(name):
    with pytest.warns(fastid.FastidWarning, match="ties"):
        assert 2 < OTHERS[name](np.random.default_rng(0).integers(8, size=(300, 3))) < 6


@every_other
@pytest.mark.parametrize(
    ("X", "cause"),
    [(np.full((50, 3), np.nan), "no row"), (np.ones((50, 3)), "equal"), ([[1, 2]], "there are 1")],
)
def test_they_too_name_what_cannot_be_estimated(estimate, X, cause):
    with pytest.raises(ValueError, match=cause):
        estimate(X)


def dead_column():
    X = np.random.default_rng(0).random((50, 4))
    X[:, 2] = np.nan
    return X


@every_estimator
@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (dead_column(), "column 2 is masked or not finite in every row"),
        (np.ma.masked_invalid(dead_column()), "column 2"),
        (np.full((50, 3), np.nan), "no row can be used"),
        (np.ones((50, 3)), "all rows are equal"),
        (np.eye(50), "tied"),
        (np.eye(20), "more than 20 distinct rows"),
        (np.empty((0, 3)), "no rows"),
        (np.empty((50, 0)), "no columns"),
        (np.ones((50, 3), complex), "complex"),
        ([["1", "2"]] * 50, "strings"),
        (pd.DataFrame({"a": np.arange(50), "b": "x"}), "strings"),
        (np.zeros((50, 2), "M8[s]"), "real numbers"),
        (scipy.sparse.eye(50), "sparse"),
        (np.arange(50.0), "1-D"),
        (None, "not NoneType"),
        (np.broadcast_to(0.0, (2**31, 2)), "past the limit"),
        (np.r_[np.eye(30) * 1e-200, np.eye(30) * 1e200], "orders of magnitude"),
    ],
)
def test_what_cannot_be_estimated_names_the_cause(estimate, X, cause):
    with pytest.raises(ValueError, match=cause):
        estimate(X)
