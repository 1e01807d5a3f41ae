"""What the analysis of a pair of images gives."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..io import MAP_SUFFIXES, Header, check_writable, maps_as_fits, rows_table, write_atomically
from ..stats import Correlations
from .geometry import Geometry
from .grids import Array, Mask
from .images import FRAGMENTS, PENUMBRA
from .places import Place
from .settings import Settings

if TYPE_CHECKING:
    from astropy.table import Table
    from matplotlib.figure import Figure

PARTS = ("sunspot", "fragments")
CORRELATED_SIZES = (3, 5)  # of patches; rho1 is the first's
MOST_CLOSE_UPS = 4


@dataclass(frozen=True)
class Part:
    """The sunspots of a region, or the rest of it. A value is None if the patches are too few."""

    n_pixels: int
    n_patches: int
    knn_mean: float | None  # of the local dimension
    knn_std: float | None
    pca97: int | None
    pca98: int | None
    rho1: float | None  # the first canonical correlation of the two images' 3 x 3 patches
    rho1_pvalue: float | None  # from shifts of the magnetogram
    rho1_threshold: float | None  # what those shifts pass with the chance alpha
    rho1_pairwise_threshold: float | None  # the paper's, which noise always passes
    counts: Array = field(repr=False, compare=False)  # of the patches with each dimension, from 0
    correlations: dict[int, Correlations] = field(repr=False, compare=False)  # by size of patch

    def to_dict(self) -> dict[str, Any]:
        """The single numbers."""
        return {entry.name: getattr(self, entry.name) for entry in fields(self) if entry.repr}

    def describe_correlations(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for size, each in self.correlations.items():
            canonical, partial = each.cca, each.partial
            found[f"{size}x{size}"] = {
                "canonical": canonical.correlations.tolist() if canonical else None,
                "canonical_pvalues": canonical.pvalues.tolist() if canonical else None,
                "partial": partial.matrix.round(6).tolist() if partial else None,
                "partial_threshold": partial.threshold if partial else None,
            }
        return found

    def to_arrays(self) -> dict[str, Any]:
        """What a file keeps beside the single numbers. NaN stands for None."""
        arrays: dict[str, Any] = {"counts": self.counts}
        for size, each in self.correlations.items():
            canonical, partial, n = each.cca, each.partial, size * size
            arrays |= {
                f"sums{size}": each.moments.to_sums(),
                f"canonical{size}": canonical.correlations if canonical else np.full(n, np.nan),
                f"partial{size}": partial.matrix if partial else np.full((2 * n, 2 * n), np.nan),
                f"partial{size}_threshold": partial.threshold if partial else None,
            }
        return arrays


@dataclass(frozen=True)
class Region:
    number: int  # from 1, by falling area
    place: Place
    sunspot: Part
    fragments: Part

    @property
    def parts(self) -> dict[str, Part]:
        return {name: getattr(self, name) for name in PARTS}

    def to_dict(self) -> dict[str, Any]:
        parts = {
            name: part.to_dict() | {"correlations": part.describe_correlations()}
            for name, part in self.parts.items()
        }
        return {"number": self.number, **asdict(self.place), **parts}

    def to_row(self) -> dict[str, Any]:
        """The single numbers, without nesting."""
        row = {"number": self.number, **asdict(self.place)}
        row |= zip(("x_min", "x_max", "y_min", "y_max"), row.pop("box"), strict=True)
        for name, part in self.parts.items():
            row |= {f"{name}_{key}": value for key, value in part.to_dict().items()}
        return row


@dataclass(frozen=True, repr=False, eq=False)
class RegionAnalysis:
    """The result of `analyze`. Images are on the input's grid, after any cut-out and rebinning."""

    regions: tuple[Region, ...]
    dimension: Array  # the local dimension; NaN outside the regions
    mask: Array  # 0 outside the regions, 1 in fragments, 2 in penumbra, 3 in umbra
    numbers: Array  # of the region that each pixel is in, or 0
    continuum: Array  # over the local quiet Sun
    magnetogram: Array  # in gauss
    settings: Settings
    pixel_scale_assumed: bool
    radial: bool
    full_disc: bool
    given_masks: tuple[str, ...]
    geometry: Geometry
    header: Header  # the input's WCS, for this grid

    @property
    def pixel_scale(self) -> float:
        return self.geometry.pixel_scale

    @property
    def sunspot_mask(self) -> Mask:
        return np.asarray(self.mask >= PENUMBRA)

    @property
    def fragments_mask(self) -> Mask:
        return np.asarray(self.mask == FRAGMENTS)

    def describe(self) -> dict[str, Any]:
        """How the result was made."""
        return {
            "pixel_scale": self.pixel_scale,
            "pixel_scale_assumed": self.pixel_scale_assumed,
            "radial": self.radial,
            "full_disc": self.full_disc,
            "sunspots_from": "user" if "sunspot_mask" in self.given_masks else "STARA",
            "region_from": "user" if "region_mask" in self.given_masks else "SMART",
        }

    def to_dict(self) -> dict[str, Any]:
        regions = [region.to_dict() for region in self.regions]
        return {"regions": regions, **self.describe(), "settings": asdict(self.settings)}

    def to_table(self) -> "Table":
        """A line for each region. What is None is NaN here."""
        rows = [region.to_row() for region in self.regions]
        return rows_table(rows, self.describe() | asdict(self.settings))

    def to_fits(self, cards: Mapping[str, Any] | None = None) -> Any:
        """An astropy HDUList of the map, the masks, the tables and the settings."""
        arrays = [
            {"number": region.number, "part": name, **part.to_arrays()}
            for region in self.regions
            for name, part in region.parts.items()
        ]
        return maps_as_fits(
            {"DIMENSION": self.dimension, "MASK": self.mask, "NUMBERS": self.numbers},
            self.header,
            {"REGIONS": self.to_table(), "PARTS": rows_table(arrays, {})},
            {**self.describe(), **asdict(self.settings), **(cards or {})},
        )

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        check_writable(Path(path), MAP_SUFFIXES, overwrite)
        write_atomically(Path(path), self.to_fits().writeto, overwrite)

    def plot_correlations(self, number: int | None = None, *, title: str = "") -> "Figure":
        """Draws the partial correlations of a region: by default, that with the largest spots."""
        from ..plot import draw_partial_matrices

        chosen = [region for region in self.regions if number in (None, region.number)]
        if not chosen:
            raise ValueError("there is no such region whose correlations could be drawn")
        region = max(chosen, key=lambda region: region.sunspot.n_pixels)
        matrices = {
            f"{name.capitalize()}, {size} x {size}": each.flagged_partial()
            for name, part in region.parts.items()
            for size, each in part.correlations.items()
        }
        title += f"\nRegion {region.number}: partial correlations"
        return draw_partial_matrices(matrices, 2, self.settings.field_name, title.strip())

    def plot(self, axes: Any = None, *, title: str = "") -> "Figure":
        """Draws continuum, magnetogram and dimension, north up, with the masks' outlines.

        A full disc also gets close-ups of its largest spots, unless three `axes` are given.
        """
        from ..plot import RegionMaps, draw_regions

        labels = {r.number: (r.place.x, r.place.y) for r in self.regions if self.full_disc}
        spotted = [r for r in self.regions if self.full_disc and r.sunspot.n_pixels]
        spotted.sort(key=lambda region: -region.sunspot.n_pixels)
        centre = self.geometry.origin if self.geometry.projection == "sky" else None
        images = self.continuum, self.magnetogram, self.dimension, self.mask
        maps = RegionMaps(*images, self.geometry.matrix, centre)
        close_ups = {r.number: r.place.window for r in spotted[:MOST_CLOSE_UPS]}
        return draw_regions(maps, labels, close_ups, title, axes)

    def __repr__(self) -> str:
        assumed = ", assumed" * self.pixel_scale_assumed
        lines = [f"RegionAnalysis({self.pixel_scale:.3g} arcsec a pixel{assumed})"]
        return "\n".join(lines + summarise(self.regions))


def summarise(regions: tuple[Region, ...]) -> list[str]:
    """The lines of a table."""

    def show(value: float | None, layout: str) -> str:
        return "-" if value is None else format(value, layout)

    layout = "{:<7}{:<10}{:<7}{:<11}{:>9}  {:<16}{:<9}{:<5}{:<7}{}"
    names = "region", "position", "width", "part", "pixels", "k-NN", "PCA 97%", "98%", "rho1", "p"
    lines = [layout.format(*names)]
    for region in regions:
        place, position = region.place, "-"
        if place.latitude is not None and place.longitude is not None:
            position = "{}{:02.0f}{}{:02.0f}".format(
                "NS"[place.latitude < 0], abs(place.latitude),
                "WE"[place.longitude < 0], abs(place.longitude),
            )  # fmt: skip
        start: tuple[Any, ...] = region.number, position, show(place.width, ".0f")
        for name, part in region.parts.items():
            knn = "-" if part.knn_mean is None else f"{part.knn_mean:.2f} +/- {part.knn_std:.2f}"
            values = f"{part.n_pixels:,}", knn, show(part.pca97, "d"), show(part.pca98, "d")
            rho1 = show(part.rho1, ".3f"), show(part.rho1_pvalue, ".2g")
            lines.append(layout.format(*start, name, *values, *rho1))
            start = "", "", ""
    return lines if regions else ["no active region"]
