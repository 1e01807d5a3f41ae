"""The paper's experiments, each a family of curves of dimension against k."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..estimators.mle_curve import MLECurve, mle_curve
from ..estimators.neighborhoods import distinct_rows
from ..options import Seed, real_number, whole_number
from ..stats.moments import principal_axes
from .noise import some_rows
from .profiles import Array, Spectra, as_spectra, refuse_options

if TYPE_CHECKING:
    from astropy.table import Table
    from matplotlib.axes import Axes

SATURATED = 1.05  # twice the components raise the estimate by less than this


@dataclass(frozen=True, repr=False, eq=False)
class Curves:
    curves: Mapping[Any, MLECurve]
    legend: str  # what the keys are
    saturation: int | None = None  # from `by_components`: the fewest that give the dimension

    def at(self, k: int = 20) -> dict[Any, float]:
        """Each curve's eq. 5."""
        if not all(k in curve.k for curve in self.curves.values()):
            raise ValueError(f"the curves do not all reach k={k}")
        return {key: float(c.inverse[c.k == k][0]) for key, c in self.curves.items()}

    def to_table(self) -> "Table":
        from astropy.table import vstack

        tables = [curve.to_table() for curve in self.curves.values()]
        for key, table in zip(self.curves, tables, strict=True):
            table["curve"], table.meta = str(key), {}
        return vstack(tables)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from ..plot import draw_curves

        lines = {str(key): (curve.k, curve.inverse) for key, curve in self.curves.items()}
        return draw_curves(lines, self.legend, ax)

    def __repr__(self) -> str:
        k = min(20, *(int(curve.k[-1]) for curve in self.curves.values()))
        values = ", ".join(f"{key}: {value:.2f}" for key, value in self.at(k).items())
        return f"Curves({self.legend}, at k={k}; {values})"


def _rows(profiles: Any, stokes: str | None, weights: Any) -> Array:
    samples = as_spectra(profiles).samples(stokes, weights)
    return samples.reshape(-1, samples.shape[-1])


def _curve(rows: Array, **options: Any) -> MLECurve:
    refuse_options(options, "axis")
    return mle_curve(rows, **options)


def by_stokes(
    profiles: Any, stokes: Iterable[str] | None = None, *, weights: Any = "variance", **options: Any
) -> Curves:
    """A curve for each Stokes parameter, or for each group such as "I+V".

    Here and below, the options are those of `mle_curve`.
    """
    spectra = as_spectra(profiles)
    names = (spectra.stokes or "I") if stokes is None else stokes
    names = spectra.groups(names) if isinstance(names, str) else names
    return Curves(
        {name: _curve(_rows(spectra, name, weights), **options) for name in names}, "Stokes"
    )


def compare(
    sets: Mapping[str, Any],
    stokes: str | None = None,
    *,
    weights: Any = "variance",
    rng: Seed = None,
    **options: Any,
) -> Curves:
    """Data sets cut at random to one size, since the estimate grows with it (Figure 6)."""
    rng, usable = np.random.default_rng(rng), {}
    for name, profiles in sets.items():
        rows = _rows(profiles, stokes, weights)
        usable[name] = rows, distinct_rows(rows)
    count = min(len(numbers) for _, numbers in usable.values())
    curves = {
        name: _curve(rows[np.sort(rng.choice(numbers, count, replace=False))], rng=rng, **options)
        for name, (rows, numbers) in usable.items()
    }
    return Curves(curves, f"{count:,} profiles each")


def by_lines(
    windows: Mapping[str, Any],
    stokes: str | None = None,
    *,
    weights: Any = "variance",
    **options: Any,
) -> Curves:
    """Each window of the same pixels alone, then joined one by one (Figure 7)."""
    each = {name: as_spectra(profiles) for name, profiles in windows.items()}
    if len({spectra.values.shape[:-1] for spectra in each.values()}) != 1:
        raise ValueError("the windows must have the same pixels and Stokes parameters")
    first, *others = each.values()
    for count in range(2, len(each) + 1):
        joined = np.concatenate([one.values for one in (first, *others)[:count]], axis=-1)
        each[" + ".join(list(windows)[:count])] = Spectra(joined, first.stokes)
    return Curves(
        {name: _curve(_rows(one, stokes, weights), **options) for name, one in each.items()},
        "Lines",
    )


def by_components(
    profiles: Any,
    stokes: str | None = None,
    counts: Sequence[int] = (1, 2, 4, 6, 10, 20, 40),
    *,
    k: int = 20,
    weights: Any = "variance",
    **options: Any,
) -> Curves:
    """The profiles rebuilt from their first principal components (Figure 4).

    `saturation` is the fewest after which twice as many add under 5% at this `k`.
    """
    rows = _rows(profiles, stokes, weights)
    rows = rows[distinct_rows(rows)]
    counts = sorted({min(whole_number("counts", count, 1), rows.shape[1]) for count in counts})
    mean, _, axes = principal_axes(some_rows(rows, 50_000))
    coefficients = (rows - mean) @ axes[:, : counts[-1]]
    result = Curves({n: _curve(coefficients[:, :n], **options) for n in counts}, "Components")
    found = result.at(k)
    for count in counts:
        doubled = next(
            (n for n in counts if n >= min(2 * count, rows.shape[1]) and n > count), None
        )
        if doubled and found[doubled] < SATURATED * found[count]:
            return replace(result, saturation=count)
    return result


def by_noise(
    profiles: Any,
    stokes: str | None = None,
    levels: Sequence[float] = (1e-4, 1e-3, 1e-2),
    *,
    weights: Any = "variance",
    rng: Seed = None,
    **options: Any,
) -> Curves:
    """The profiles as they are, and with added noise in units of their continuum (Figure 5).

    Rows with no Stokes I, whose mean profile is no intensity, are taken to be in those units.
    """
    spectra, rng = as_spectra(profiles), np.random.default_rng(rng)
    typical = some_rows(spectra.values[..., 0, :]).mean(axis=0)
    is_intensity = not spectra.stokes and typical.min() > -0.05 * typical.max()
    unit = spectra.continuum if is_intensity or spectra.stokes.startswith("I") else 1
    factors = spectra.weights(stokes, weights)
    rows = _rows(spectra, stokes, factors)
    scales = unit * (factors if len(factors) > 1 else np.ones(1)).repeat(len(spectra.grid))
    curves = {0.0: _curve(rows, rng=rng, **options)}
    rows = rows[distinct_rows(rows)]  # noise would make repeats distinct
    for level in levels:
        noise = (
            real_number("each level", level, above=0)
            * scales
            * rng.standard_normal(rows.shape, np.float32)
        )
        curves[float(level)] = _curve(rows + noise, rng=rng, **options)
    return Curves(curves, "Added noise")
