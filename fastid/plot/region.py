"""Continuum, magnetogram and dimension side by side: Figure 2 of Moon et al. (2016)."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps, patheffects
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

# The least mask code inside each outline, and its colour.
OUTLINES = {"region": (1, "deepskyblue"), "sunspot": (2, "red"), "umbra": (3, "orange")}
PANEL_INCHES = 4.0
MOST_PIXELS = 1100  # a side; a panel cannot show more

Window = tuple[slice, slice]


class RegionMaps(NamedTuple):
    continuum: NDArray[Any]
    magnetogram: NDArray[Any]
    dimension: NDArray[Any]
    mask: NDArray[Any]
    matrix: NDArray[Any]  # takes a step in pixels (x, y) to arcsec west and north
    disc_centre: tuple[float, float] | None  # the pixel; without it, axes start mid-image


def _to_arcsec(maps: RegionMaps) -> Affine2D:
    x, y = maps.disc_centre or np.array(maps.mask.shape[::-1]) / 2 - 0.5
    (a, c), (b, d) = maps.matrix
    return Affine2D().translate(-x, -y) + Affine2D.from_values(a, b, c, d, 0, 0)  # type: ignore[return-value]


def _pixels(maps: RegionMaps, window: Window, margin: int) -> list[NDArray[Any]]:
    sides = [
        (max(side.start - margin, 0), min(side.stop + margin, size))
        for side, size in zip(window, maps.mask.shape, strict=True)
    ]
    step = max(stop - start for start, stop in sides) // MOST_PIXELS + 1
    return [np.arange(start, stop, step) for start, stop in sides]


def _styles(maps: RegionMaps) -> list[tuple[str, str, dict[str, Any]]]:
    values = maps.dimension[np.isfinite(maps.dimension)]
    low, high = (int(values.min()), int(values.max())) if values.size else (1, 2)
    steps = colormaps["viridis"].resampled(high - low + 1).with_extremes(bad="0.92")
    grey = colormaps["gray"].with_extremes(bad="0.92")
    return [
        ("Continuum", "over the quiet Sun", {"cmap": grey, "vmin": 0.3, "vmax": 1.15}),
        ("Magnetogram", "G", {"cmap": grey, "vmin": -800, "vmax": 800}),
        ("Local dimension", "", {"cmap": steps, "vmin": low - 0.5, "vmax": high + 0.5}),
    ]


def _draw_row(maps: RegionMaps, window: Window, axes: list[Axes], prefix: str) -> None:
    y, x = _pixels(maps, window, 8)
    half = (x[1] - x[0]) / 2 if len(x) > 1 else 0.5
    extent = x[0] - half, x[-1] + half, y[0] - half, y[-1] + half
    to_arcsec, mask = _to_arcsec(maps), maps.mask[np.ix_(y, x)]
    corners = to_arcsec.transform([(a, b) for a in extent[:2] for b in extent[2:]])
    for ax, image, (name, unit, style) in zip(axes, maps[:3], _styles(maps), strict=True):
        transform = to_arcsec + ax.transData
        drawn = ax.imshow(
            image[np.ix_(y, x)], origin="lower", extent=extent, transform=transform,
            interpolation="nearest" if image is maps.dimension else "antialiased", **style,
        )  # fmt: skip
        for code, colour in OUTLINES.values():
            shown = code < 3 or image is maps.continuum
            if shown and min(mask.shape) > 1 and 0 < np.mean(mask >= code) < 1:
                ax.contour(
                    x, y, mask >= code, [0.5], colors=colour, linewidths=0.6, transform=transform
                )
        bar = ax.figure.colorbar(drawn, ax.inset_axes((1.02, 0, 0.035, 1)), label=unit)
        bar.locator = MaxNLocator(6, integer=image is not maps.continuum)
        low, high = corners.min(axis=0), corners.max(axis=0)
        ax.set(title=prefix + name, xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        ax.set_xlabel("West (arcsec)")
    axes[0].set_ylabel("North (arcsec)")


def _aspect(maps: RegionMaps, window: Window) -> float:
    width, height = np.abs(maps.matrix) @ [side.stop - side.start + 16 for side in window[::-1]]
    return float(np.clip(height / width, 0.3, 1.3))


def draw_regions(
    maps: RegionMaps,
    labels: Mapping[int, Any],
    close_ups: Mapping[int, Window],
    title: str,
    axes: Any = None,
) -> Figure:
    """`labels` puts numbers at pixels (x, y), and each close-up adds a row."""
    height, width = maps.mask.shape
    rows = {"": (slice(0, height), slice(0, width))}
    if axes is None:
        rows |= {f"Region {number}: ": window for number, window in close_ups.items()}
        heights = [PANEL_INCHES * _aspect(maps, window) + 0.9 for window in rows.values()]
        figure = Figure((3 * PANEL_INCHES + 4, sum(heights) + 0.7), dpi=120, layout="constrained")
        figure.suptitle(title, parse_math=False)
        axes = figure.subplots(len(rows), 3, squeeze=False, height_ratios=heights)
        lines = [Line2D([], [], color=colour, label=name) for name, (_, colour) in OUTLINES.items()]
        figure.legend(handles=lines, loc="outside lower center", ncols=3, frameon=False)
    grid = np.reshape(axes, (-1, 3))
    for row, (prefix, window) in zip(grid, rows.items(), strict=True):
        _draw_row(maps, window, list(row), prefix)
    halo = [patheffects.withStroke(linewidth=2, foreground="white")]
    for number, pixel in labels.items():
        place = _to_arcsec(maps).transform(pixel)
        grid[0, 2].text(*place, str(number), size=7, ha="center", va="center", path_effects=halo)
    return grid[0, 0].figure  # type: ignore[no-any-return]
