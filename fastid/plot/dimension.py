"""Dimension against k and from place to place, and the fits behind it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import (
    LogLocator,
    MaxNLocator,
    NullFormatter,
    StrMethodFormatter,
)
from numpy.typing import NDArray

SQUARE_ENOUGH = 4  # a map more elongated than this is stretched to fill its panel


def grid_figure(
    n_panels: int, n_columns: int, panel_inches: tuple[float, float], title: str
) -> tuple[Figure, list[Axes]]:
    """A figure that needs no display. The title is taken as text, never as mathematics."""
    n_rows = max(-(-n_panels // n_columns), 1)
    size = 1.5 + panel_inches[0] * n_columns, 0.6 + panel_inches[1] * n_rows
    figure = Figure(figsize=size, dpi=130, layout="constrained")
    figure.suptitle(title, parse_math=False)
    return figure, [figure.add_subplot(n_rows, n_columns, i + 1) for i in range(n_panels)]


def new_figure(n_panels: int, title: str) -> tuple[Figure, list[Axes]]:
    return grid_figure(n_panels, min(n_panels, 2), (4.8, 3.8), title)


def axes_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def draw_curve(
    k: NDArray[Any],
    inverse: NDArray[Any],
    direct: NDArray[Any],
    ax: Axes | None = None,
    label: str | None = None,
) -> Axes:
    """Eq. 4 solid and eq. 5 dashed, as in Asensio Ramos et al. (2007)."""
    ax = axes_or_new(ax)
    prefix = f"{label}, " if label else ""
    (line,) = ax.plot(k, direct, label=f"{prefix}direct average (eq. 4)")
    ax.plot(k, inverse, "--", color=line.get_color(), label=f"{prefix}inverse average (eq. 5)")
    return _against_k(ax)


def draw_curves(curves: Mapping[str, Any], legend: str, ax: Axes | None = None) -> Axes:
    """Each is k and the dimension. Their labels are taken as text."""
    ax = axes_or_new(ax)
    lines = [ax.plot(k, dimension)[0] for k, dimension in curves.values()]
    box = _against_k(ax, False).legend(
        lines, list(curves), title=legend, framealpha=0.9, fontsize="small"
    )
    for text in box.get_texts():
        text.set_parse_math(False)
    return ax


def _against_k(ax: Axes, with_legend: bool = True) -> Axes:
    ax.set(xscale="log", xlabel="Neighbours, k", ylabel="Estimated dimension")
    ax.set_ylim(0, 1.15 * ax.dataLim.y1)
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if ax.dataLim.x1 < 500 else (1,)))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    ax.xaxis.set_minor_formatter(NullFormatter())
    ax.grid(alpha=0.3)
    if with_legend:
        ax.legend(frameon=False)
    return ax


def mark_estimate(ax: Axes, k: int, dimension: float) -> None:
    ax.plot(k, dimension, "o", color="black", label=f"{dimension:.2f} at k = {k}")
    ax.legend(frameon=False)


def draw_local(local: NDArray[Any], dimension: float, name: str, ax: Axes | None = None) -> Axes:
    ax = axes_or_new(ax)
    values = local[np.isfinite(local)]
    low, high = np.percentile(values, [0.5, 99.5])
    # With most rows left out of a sample, a map would be nearly blank.
    if local.ndim == 2 and min(local.shape) > 1 and values.size > local.size / 10:
        aspect: Any = "equal" if max(local.shape) < SQUARE_ENOUGH * min(local.shape) else "auto"
        image = ax.imshow(local, origin="lower", vmin=low, vmax=high, aspect=aspect)
        ax.figure.colorbar(image, ax.inset_axes((1.04, 0, 0.05, 1)), label=name, extend="both")
        ax.set(xlabel="x (pixels)", ylabel="y (pixels)")
    else:
        whole = np.array_equal(values, np.rint(values))
        bins = np.arange(0.5, values.max() + 2) if whole else np.linspace(0, 1.1 * high, 51)
        ax.hist(values, bins=bins.tolist(), color="0.6")
        ax.axvline(dimension, color="black", label=f"all rows: {dimension:.2f}")
        ax.set(xlabel=name, ylabel="Rows")
        ax.legend(frameon=False)
    return ax


def draw_growth(
    sizes: NDArray[Any],
    lengths: NDArray[Any],
    gamma: float,
    dimension: float,
    ax: Axes | None = None,
) -> Axes:
    from scipy.special import poch

    ax = axes_or_new(ax)
    between = np.linspace(sizes[0], sizes[-1])
    fitted, curve = (p / poch(p, gamma / dimension) for p in (sizes, between))
    ax.plot(between, curve * (fitted @ lengths) / (fitted @ fitted), label=f"m = {dimension:.2f}")
    ax.plot(sizes, lengths, "o", color="black", label="mean over subsamples")
    ax.set(xlabel="Rows in the subsample", ylabel="Length of the graph")
    ax.legend(frameon=False)
    return ax


def draw_shares(shares: NDArray[Any], needed: dict[float, int], ax: Axes | None = None) -> Axes:
    """`needed` gives the number of components for each share to be marked."""
    ax = axes_or_new(ax)
    held = shares.cumsum()[: 3 * max(needed.values(), default=0) + 10]
    ax.plot(np.arange(len(held)) + 1, held, ".-", color="black")
    for share, count in needed.items():
        ax.plot(count, held[count - 1], "o", label=f"{100 * share:g}% in {count}")
    ax.set(xlabel="Principal components", ylabel="Share of the variance")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(frameon=False)
    return ax


def draw_points(
    x_name: str, x: NDArray[Any], y_name: str, y: NDArray[Any], title: str, ax: Axes | None = None
) -> Axes:
    ax = axes_or_new(ax)
    ax.plot(x, y, ".", color="black", markersize=6 if len(x) < 200 else 2)
    ax.set(xlabel=x_name.replace("_", " "), ylabel=y_name.replace("_", " "), title=title)
    return ax


def draw_scales(
    radius: NDArray[Any],
    dimension: NDArray[Any],
    stderr: NDArray[Any],
    label: str,
    ax: Axes | None = None,
) -> Axes:
    ax = axes_or_new(ax)
    ax.errorbar(radius, dimension, stderr, marker="o", capsize=3, label=label)
    ax.set(xscale="log", xlabel="Mean distance to the further neighbour", ylabel="Dimension")
    # The scales often span under a decade, where the default labels run into each other.
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(NullFormatter())
    ax.legend(frameon=False)
    return ax


def draw_estimates(
    names: NDArray[Any], dimensions: NDArray[Any], errors: NDArray[Any], ax: Axes | None = None
) -> Axes:
    ax = axes_or_new(ax)
    ax.errorbar(dimensions, list(names), xerr=errors, fmt="o", color="black", capsize=3)
    ax.set(xlabel="Dimension", xlim=(0, None))
    ax.invert_yaxis()
    return ax
