"""The kinds of figure that a survey of regions has."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from .correlation import DOTS, dot, draw_correlations, draw_patches, say_empty
from .dimension import grid_figure


class Series(NamedTuple):
    label: str
    color: str
    x: Any  # or a histogram's edges, or canonical correlations
    y: Any  # or its counts, or which of them are significant
    marker: str = "o"


class Panel(NamedTuple):
    title: str
    x_label: str
    y_label: str
    series: list[Series]
    histogram: bool = False  # or else points, on a logarithmic x axis


def _draw_panel(panel: Panel, ax: Axes) -> None:
    ax.set(xlabel=panel.x_label, ylabel=panel.y_label)
    ax.set_title(panel.title, size="medium")
    for label, color, x, y, marker in panel.series:
        if panel.histogram:
            ax.stairs(y / y.sum(), x, fill=True, alpha=0.12, color=color)
            ax.stairs(y / y.sum(), x, linewidth=1.5, color=color, label=f"{label} ({y.sum():,})")
        elif (shown := (x > 0) & np.isfinite(y)).any():
            ax.semilogx(x[shown], y[shown], marker, color=color, label=label, ms=4, alpha=0.75)
    if ax.has_data():
        ax.legend(frameon=False, fontsize="small")
    else:
        say_empty(ax, "no such region")


def draw_panels(panels: Sequence[Panel], n_columns: int, title: str) -> Figure:
    figure, axes = grid_figure(len(panels), n_columns, (4.4, 3.6), title)
    for panel, ax in zip(panels, axes, strict=True):
        _draw_panel(panel, ax)
    return figure


def draw_center_patches(
    found: tuple[NDArray[Any], NDArray[np.bool_]] | None, titles: list[str], title: str
) -> Figure:
    """Values and flags of significance, as [centre's image, image, y, x]."""
    figure, axes = grid_figure(len(titles), len(titles), (2.4, 2.9), f"{title}\n{DOTS}")
    if found is None:
        for ax in axes:
            say_empty(ax)
        return figure
    patches, middle = found[0].copy(), found[0].shape[-1] // 2
    patches[[0, 1], [0, 1], middle, middle] = 0  # a centre's 1 with itself
    draw_patches(patches.reshape(-1, *patches.shape[2:]), axes, titles, alike=True)
    for ax, passed in zip(axes, found[1].reshape(-1, *patches.shape[2:]), strict=True):
        dot(ax, ~passed)
    return figure


def draw_canonical(
    curves: Sequence[Series], patches: Mapping[str, Any], field: str, title: str
) -> Figure:
    """The correlations, beside a column for each titled pair of patches."""
    n_pairs = max(len(patches), 1)
    figure, _ = grid_figure(0, 1, (4 + 1.6 * max(n_pairs, 3), 3.8), title)
    grid = figure.add_gridspec(2, 1 + n_pairs, width_ratios=[3, *[1] * n_pairs])
    ax = figure.add_subplot(grid[:, 0])
    for curve in curves:
        draw_correlations(curve.x, curve.y, ax, curve.label, curve.color)
    if not curves:
        say_empty(ax)
    for row, name in enumerate(("Continuum", field) if patches else ()):
        axes = [figure.add_subplot(grid[row, 1 + i]) for i in range(n_pairs)]
        titles = [""] * n_pairs if row else list(patches)
        draw_patches(np.array([pair[row] for pair in patches.values()]), axes, titles, alike=False)
        axes[0].set_ylabel(name)
    return figure
