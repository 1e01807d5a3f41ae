"""Inversion by look-up among the PCA coefficients of model profiles (Rees et al. 2000)."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..estimators.spectrum import count_components
from ..io import read_arrays, write_arrays
from ..neighbors import Index
from ..options import whole_number
from ..samples import as_samples, warn
from ..stats.moments import principal_axes
from .noise import some_rows
from .profiles import Array, as_spectra

KEPT_VARIANCE = 0.995  # by default
BLOCK = 4096  # profiles projected at a time


class Matches(NamedTuple):
    """Each array has the shape of the observed map, and then an axis of matches, best first."""

    parameters: dict[str, Array]
    distances: Array  # between the weighted coefficients; NaN where a profile is not finite
    indices: Array  # in the database; -1 there


class Database:
    """Model profiles, reduced to their first principal components, with their parameters.

    Parameters
    ----------
    profiles : Spectra, or an array of (n, 4, wavelength) or of plain rows
    parameters : a dict from names to n numbers
    n_components : by default, those that hold 99.5% of the weighted variance
    weights : of the Stokes parameters, as in `Spectra.weights`; 0 leaves one out
    """

    def __init__(
        self,
        profiles: Any,
        parameters: Mapping[str, ArrayLike],
        *,
        n_components: int | None = None,
        weights: str | ArrayLike = "variance",
    ) -> None:
        spectra = as_spectra(profiles)
        values = spectra.values.reshape(-1, *spectra.values.shape[-2:])
        table = {
            str(name): np.ravel(np.asarray(column, float)) for name, column in parameters.items()
        }
        if any(len(column) != len(values) for column in table.values()):
            raise ValueError(
                f"each parameter must have a value for each of the {len(values):,} profiles"
            )
        factors = spectra.weights(None, weights)
        scales = factors.repeat(values.shape[-1])
        mean, variances, axes = principal_axes(
            some_rows(values.reshape(len(values), -1), 20_000) * scales
        )
        if n_components is None:
            n_components = max(int(count_components(variances[None], KEPT_VARIANCE)[0]), 1)
        axes = axes[:, : whole_number("n_components", n_components, 1, len(axes))].copy()
        self._prepare(mean.reshape(values.shape[1:]), axes, factors, spectra.wavelengths)
        self._fill(self.project(values), table)

    def _prepare(self, mean: Array, axes: Array, weights: Array, wavelengths: Array | None) -> None:
        self._mean, self._axes, self.weights, self.wavelengths = mean, axes, weights, wavelengths
        self._used = slice(None) if weights.all() else weights > 0  # the others may be NaN
        scaled = weights[:, None, None] * axes.reshape(*mean.shape, -1)
        self._projection = scaled[self._used].reshape(-1, axes.shape[1])
        self._offset = mean.ravel() @ axes

    def _fill(self, coefficients: Array, parameters: dict[str, Array]) -> None:
        self.coefficients, self.parameters = coefficients, parameters
        self._table = np.array([np.r_[column, np.nan] for column in parameters.values()])
        self._table = self._table.reshape(len(parameters), len(coefficients) + 1)
        self._index = Index(coefficients)
        self._reach = 2 * np.linalg.norm(coefficients, axis=1).max()

    def project(self, values: Array) -> Array:
        """The coefficients of profiles of shape (n, Stokes, wavelength)."""
        with np.errstate(invalid="ignore"):
            blocks = [
                values[first : first + BLOCK, self._used].reshape(-1, len(self._projection))
                @ self._projection
                for first in range(0, max(len(values), 1), BLOCK)
            ]
        return np.asarray((blocks[0] if len(blocks) == 1 else np.vstack(blocks)) - self._offset)

    def match(self, observed: Any, k: int = 1, *, n_threads: int | None = None) -> Matches:
        """The k best matches of one profile or many, on the database's wavelengths and scale."""
        if hasattr(observed, "stokes"):
            observed = as_spectra(observed)
            self._check_wavelengths(observed.wavelengths)
            values = observed.values
        else:
            values = as_samples(observed, -1, one_row_allowed=True).filled()
            values = values[..., None, :] if len(self._mean) == 1 else values
        if values.shape[-2:] != self._mean.shape:
            raise ValueError(
                f"profiles of shape {values.shape} do not end in the database's {self._mean.shape}"
            )
        coefficients = self.project(values.reshape(-1, *self._mean.shape))
        valid = np.isfinite(coefficients[:, 0])
        whole = valid.all()
        usable = coefficients if whole else coefficients[valid]
        distances, indices = found = self._index.query(usable, k, n_threads=n_threads)
        if len(distances) and distances[0, 0] > self._reach < np.median(distances[:, 0]):
            warn("the profiles are far from every model; are they on the database's scale?")
        if not whole:
            distances, indices = np.full((len(valid), k), np.nan), np.full((len(valid), k), -1)
            distances[valid], indices[valid] = found
        indices = indices.reshape(*values.shape[:-2], k)
        columns = dict(zip(self.parameters, self._table[:, indices], strict=True))
        return Matches(columns, distances.reshape(indices.shape), indices)

    def _check_wavelengths(self, theirs: Array | None) -> None:
        ours = self.wavelengths
        if ours is None or theirs is None or len(ours) != len(theirs):
            return
        if (gap := np.abs(ours - theirs).max()) > np.abs(np.diff(ours)).mean() / 2:
            raise ValueError(
                f"the wavelengths are up to {gap:.3g} from the database's; build it on these"
            )

    def profiles(self, indices: ArrayLike) -> Array:
        """Those of these entries, rebuilt from the components. NaN for a weight of 0."""
        weighted = self.coefficients[np.asarray(indices)] @ self._axes.T
        weighted = weighted.reshape(*np.shape(indices), *self._mean.shape) + self._mean
        weighted[np.asarray(indices) < 0] = np.nan
        return np.asarray(weighted / np.where(self.weights > 0, self.weights, np.nan)[:, None])

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """As plain arrays in an .npz file."""
        arrays = {"mean": self._mean, "axes": self._axes, "weights": self.weights}
        arrays["wavelengths"] = np.empty(0) if self.wavelengths is None else self.wavelengths
        arrays |= {"names": np.array(list(self.parameters), str), "parameters": self._table[:, :-1]}
        write_arrays(Path(path), arrays | {"coefficients": self.coefficients}, overwrite)

    @classmethod
    def open(cls, path: str | Path) -> "Database":
        names = "mean", "axes", "weights", "wavelengths", "coefficients", "names", "parameters"
        mean, axes, weights, grid, coefficients, keys, table = read_arrays(Path(path), names)
        database = cls.__new__(cls)
        database._prepare(mean, axes, weights, grid if len(grid) else None)
        database._fill(coefficients, dict(zip(keys.tolist(), table, strict=True)))
        return database

    def __repr__(self) -> str:
        n_profiles, n_components = self.coefficients.shape
        return (
            f"Database({n_profiles:,} profiles, {n_components} components, {list(self.parameters)})"
        )
