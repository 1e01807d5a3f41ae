"""Correlation matrices, canonical correlations and their patches."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from .dimension import axes_or_new, grid_figure

COLORS = "RdBu_r"
DOTS = "Dotted entries are not significant"


def _draw_signed(values: NDArray[Any], ax: Axes, limit: float, origin: Any, bar: bool) -> None:
    image = ax.imshow(values, cmap=COLORS, vmin=-limit, vmax=limit, origin=origin)
    if bar:
        ax.figure.colorbar(image, ax.inset_axes((1.04, 0, 0.05, 1)))


def draw_matrix(
    matrix: NDArray[Any],
    ax: Axes | None = None,
    limit: float = 1,
    halves: tuple[str, str] | None = None,
) -> Axes:
    """`halves` names two equal sets of columns."""
    ax, size = axes_or_new(ax), len(matrix)
    _draw_signed(matrix, ax, limit, "upper", True)
    for axis, line in ((ax.xaxis, ax.axvline), (ax.yaxis, ax.axhline)):
        axis.set_major_locator(MaxNLocator(integer=True))
        if halves:
            axis.set_ticks([size / 4 - 0.5, 3 * size / 4 - 0.5], halves)
            axis.set_tick_params(length=0)
            line(size / 2 - 0.5, color="black", linewidth=0.6)
    if halves:
        for name in ax.get_yticklabels():
            name.set(rotation=90, va="center")
    return ax


def say_empty(ax: Axes, text: str = "too few patches") -> None:
    ax.text(0.5, 0.5, text, ha="center", transform=ax.transAxes, color="0.4")
    ax.set(xticks=[], yticks=[], box_aspect=1)


def dot(ax: Axes, marked: NDArray[np.bool_]) -> None:
    ax.plot(*np.nonzero(marked.T), ".", color="0.35", ms=min(40 / len(marked), 4), mew=0)


def draw_partial_matrices(
    matrices: Mapping[str, tuple[NDArray[Any], NDArray[np.bool_]] | None],
    n_columns: int,
    field: str,
    title: str,
) -> Figure:
    """A panel for each titled matrix, without its diagonal. Entries not flagged are dotted."""
    figure, axes = grid_figure(len(matrices), n_columns, (4.6, 3.9), f"{title}\n{DOTS}")
    for ax, (name, found) in zip(axes, matrices.items(), strict=True):
        ax.set_title(name, size="medium")
        if found is None:
            say_empty(ax)
            continue
        matrix, passed = found[0] - np.diag(found[0].diagonal()), found[1]
        draw_matrix(matrix, ax, np.abs(matrix).max() or 1, ("Continuum", field))
        dot(ax, ~passed)
    return figure


def draw_patches(patches: NDArray[Any], axes: Any, titles: list[str], alike: bool) -> None:
    """North up. With `alike` they share a scale and its bar; else each has its own."""
    for i, (patch, ax, title) in enumerate(zip(patches, axes, titles, strict=True)):
        limit = float(np.abs(patches if alike else patch).max()) or 1
        _draw_signed(patch, ax, limit, "lower", alike and i == len(titles) - 1)
        ax.set(xticks=[], yticks=[], xlabel="" if alike else f"±{limit:.3g}")
        ax.set_title(title, size="medium")


def draw_correlations(
    correlations: NDArray[Any],
    significant: NDArray[np.bool_],
    ax: Axes | None = None,
    label: str | None = None,
    color: str | None = None,
) -> Axes:
    ax, numbers = axes_or_new(ax), np.arange(len(correlations)) + 1
    (line,) = ax.plot(numbers, correlations, "o-", label=label, color=color)
    ax.plot(
        numbers[~significant], correlations[~significant], "o", color=line.get_color(), mfc="white"
    )
    ax.set(xlabel="Pair (hollow: not significant)", ylabel="Canonical correlation", ylim=(0, 1.02))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if label:
        ax.legend(frameon=False)
    return ax
