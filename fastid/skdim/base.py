"""The two families of estimators, and what scikit-learn asks of both."""

from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import TransformerTags, assert_all_finite
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ..estimators.neighborhoods import Neighborhoods, find_neighborhoods
from ..estimators.pointwise import row_lists, smoothed
from ..estimators.sets import Sets, WholeSet
from ..neighbors import knn
from . import around, given
from .parameters import choose, clamped, count_threads

POINTWISE = "dimension_pw_", "dimension_pw_smooth_"


class Estimator(BaseEstimator):  # type: ignore[misc]
    dimension_: Any
    dimension_pw_: NDArray[Any]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags()
        return tags

    def _metric(self) -> str:
        return "precomputed" if getattr(self, "DM", False) else "euclidean"

    def _check(self, X: Any, **options: Any) -> NDArray[Any]:
        """All but that the values are finite, which the core finds out as it reads them."""
        values = validate_data(self, X, ensure_all_finite=False, ensure_min_samples=2, **options)
        return np.ma.array(values, mask=X.mask) if np.ma.is_masked(X) else values

    def _rows(self, X: NDArray[Any], n_threads: int) -> Neighborhoods:
        rows = find_neighborhoods(X, -1, n_threads, self._metric())
        if rows.n_invalid:
            assert_all_finite(np.ma.filled(X, 0), input_name="X")
        rows.require_rows(2, type(self).__name__)
        return rows

    def _forget(self, rows: Neighborhoods | None = None, spared: Any = ()) -> None:
        """Drops what was fitted, sparing some names if that was to the same rows and parameters."""
        parameters = [value for name, value in vars(self).items() if "_" not in (name[0], name[-1])]
        subject = rows and (rows.require_samples("fitting").digest, str(parameters))
        if subject != getattr(self, "_subject", None):
            spared = ()
        for name in [name for name in vars(self) if name.endswith("_")]:
            if name not in spared and not name.endswith("_in_"):
                delattr(self, name)
        self._subject = subject

    def _within(self, sets: Sets) -> Any:
        """The estimate of sets, with this estimator's defaults for `fit`."""
        raise NotImplementedError

    def _pointwise(
        self, rows: Neighborhoods, indices: Any, smooth: bool, k: int, n_threads: int
    ) -> tuple[NDArray[Any], ...]:
        is_ours = type(self).fit.__module__.startswith(__package__)
        estimate = self._within if is_ours else partial(around.fit_each, unfitted(self))
        return around.pointwise_values(estimate, rows, indices, smooth, k, n_threads)

    def transform(self, X: Any = None) -> Any:
        """The dimension that `fit` found. X is only checked."""
        check_is_fitted(self, "is_fitted_")
        if X is not None:
            validate_data(self, X, reset=False)
        return self.dimension_

    def transform_pw(self, X: Any = None) -> Any:
        """The pointwise dimensions, and with them the smoothed ones if there are any."""
        check_is_fitted(self, "dimension_pw_")
        found = tuple(getattr(self, name) for name in POINTWISE if hasattr(self, name))
        return found if len(found) > 1 else found[0]


class GlobalEstimator(Estimator):
    """Gives one dimension for a set, and pointwise ones by fitting each neighbourhood."""

    _LENIENT: ClassVar[bool] = False  # sound data can have no dimension, by chance

    def _keep(self, found: Any, sets: Sets) -> None:
        """Sets the fitted attributes other than `dimension_`."""

    def _finish(self, dimension: Any) -> Self:
        self.dimension_, self.is_fitted_ = np.asarray(dimension)[()], True
        return self

    def fit(self, X: Any, y: Any = None) -> Self:
        X, threads = self._check(X), count_threads(getattr(self, "n_jobs", None))
        sets = WholeSet(self._rows(X, threads), threads, None, lenient=self._LENIENT)
        self._forget(sets.rows, POINTWISE)
        found = self._within(sets)
        self._finish(found.dimension)._keep(found, sets)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        return self.fit(X).dimension_

    def fit_pw(
        self,
        X: Any,
        precomputed_knn: Any = None,
        smooth: bool = False,
        n_neighbors: int = 100,
        n_jobs: int | None = None,
    ) -> Self:
        """Sets `dimension_pw_`, from each row's neighbours without the row itself."""
        threads = count_threads(n_jobs or getattr(self, "n_jobs", None))
        rows = self._rows(self._check(X), threads)
        self._forget(rows, set(vars(self)) - set(POINTWISE))
        found = self._pointwise(rows, precomputed_knn, smooth, n_neighbors, threads)
        for name, values in zip(POINTWISE, found, strict=False):
            setattr(self, name, values)
        return self

    def fit_transform_pw(
        self,
        X: Any,
        precomputed_knn: Any = None,
        smooth: bool = False,
        n_neighbors: int = 100,
        n_jobs: int | None = None,
    ) -> Any:
        """As `fit_pw` and then `transform_pw`, but nothing is stored."""
        return unfitted(self).fit_pw(X, precomputed_knn, smooth, n_neighbors, n_jobs).transform_pw()


class LocalEstimator(Estimator):
    """Gives a dimension for each row, and combines them."""

    _N_NEIGHBORS: ClassVar[int] = 100
    _AVERAGES: ClassVar[dict[str, str]] = {"mean": "direct", "median": "median"}
    _READS: ClassVar[str] = "distances"  # of precomputed arrays: see given.with_arrays

    def _estimate(self, sets: Sets, k: int, average: str) -> Any:
        raise NotImplementedError

    def _keep(self, found: Any) -> None:
        """Sets the fitted attributes that only this estimator has."""

    def _within(self, sets: Sets) -> Any:
        k = clamped("n_neighbors", self._N_NEIGHBORS, sets.size - 1)
        return self._estimate(sets, k, next(iter(self._AVERAGES.values())))

    def _start(self, X: Any, n_neighbors: int | None, comb: str, n_jobs: int | None) -> WholeSet:
        X, threads = self._check(X), count_threads(n_jobs)
        self._forget()
        choose("comb", comb, self._AVERAGES)
        rows, k = self._rows(X, threads), self._N_NEIGHBORS if n_neighbors is None else n_neighbors
        rows.require_rows(3, type(self).__name__)
        self.n_neighbors_, self.comb_ = clamped("n_neighbors", k, rows.n_samples - 1), comb
        return WholeSet(rows, threads, None)

    def _with_arrays(self, sets: WholeSet, arrays: Any, k: int) -> tuple[WholeSet, int]:
        """The set with any precomputed neighbours, and how many to use."""
        if arrays is None:
            return sets, k
        if given.needs_new_search(sets.rows, arrays[1]):
            return sets, min(np.shape(arrays[1])[1], sets.size - 1)
        rows = given.with_arrays(sets.rows, arrays, self._READS, sets.n_threads)
        return WholeSet(rows, sets.n_threads, None), rows.most_neighbors

    def fit(
        self,
        X: Any,
        y: Any = None,
        precomputed_knn_arrays: Any = None,
        smooth: bool = False,
        n_neighbors: int | None = None,
        comb: str = "mean",
        n_jobs: int | None = None,
    ) -> Self:
        """Every column of the precomputed (distances, indices) is used."""
        plain = self._start(X, n_neighbors, comb, n_jobs)
        sets, k = self._with_arrays(plain, precomputed_knn_arrays, self.n_neighbors_)
        if smooth:
            sets.searched(k)
        subject = (plain, self.n_neighbors_) if self._READS == "nothing" else (sets, k)
        found = self._estimate(*subject, self._AVERAGES[comb])
        self.dimension_, self.dimension_pw_ = np.float64(found.dimension), found.local
        if smooth:
            self.dimension_pw_smooth_ = smoothed(sets.rows, found.local, row_lists(sets.rows, k))
            self.is_fitted_pw_smooth_ = True
        self._keep(found)
        self.is_fitted_ = self.is_fitted_pw_ = True
        return self

    def fit_transform(
        self,
        X: Any,
        y: Any = None,
        precomputed_knn_arrays: Any = None,
        smooth: bool = False,
        n_neighbors: int | None = None,
        comb: str = "mean",
        n_jobs: int | None = None,
    ) -> Any:
        return self.fit(X, y, precomputed_knn_arrays, smooth, n_neighbors, comb, n_jobs).dimension_

    def fit_transform_pw(
        self,
        X: Any,
        precomputed_knn_arrays: Any = None,
        smooth: bool = False,
        n_neighbors: int | None = None,
        n_jobs: int | None = None,
    ) -> Any:
        self.fit(X, None, precomputed_knn_arrays, smooth, n_neighbors, n_jobs=n_jobs)
        return self.transform_pw()


def unfitted(estimator: Any) -> Any:
    """Unlike a clone, it shares any random state, which then moves on."""
    return type(estimator)(**estimator.get_params(deep=False))


def get_nn(X: Any, k: int, n_jobs: int | None = None) -> tuple[NDArray[Any], NDArray[Any]]:
    """The distances to each row's k nearest others, and their indices."""
    distances, indices = knn(check_array(X), k, n_threads=count_threads(n_jobs) or None)
    return distances, indices


def asPointwise(
    X: Any,
    class_instance: Any,
    precomputed_knn: Any = None,
    n_neighbors: int = 100,
    n_jobs: int | None = None,
) -> NDArray[Any]:
    """The `dimension_` of an estimator that is fitted to each row's neighbours."""
    if isinstance(class_instance, Estimator):
        estimator, threads = unfitted(class_instance), count_threads(n_jobs)
        rows = estimator._rows(estimator._check(X), threads)
        values: NDArray[Any] = estimator._pointwise(
            rows, precomputed_knn, False, n_neighbors, threads
        )[0]
        return values
    X = check_array(X)
    lists = get_nn(X, n_neighbors, n_jobs)[1] if precomputed_knn is None else precomputed_knn
    return around.call_fit(class_instance, X, lists)
