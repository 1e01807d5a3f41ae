"""What the analysis of a pair of images gives."""

from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .geometry import Geometry, Header
from .grids import Array, Mask
from .places import Place
from .settings import Settings

if TYPE_CHECKING:
    from astropy.table import Table
    from matplotlib.figure import Figure

PARTS = ("sunspot", "fragments")
FRAGMENTS, PENUMBRA, UMBRA = 1, 2, 3  # the codes of `RegionAnalysis.mask`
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

    def to_dict(self) -> dict[str, Any]:
        return {entry.name: getattr(self, entry.name) for entry in fields(self) if entry.repr}


@dataclass(frozen=True)
class Region:
    number: int  # from 1, by falling area
    place: Place
    sunspot: Part
    fragments: Part

    def to_dict(self) -> dict[str, Any]:
        parts = {name: getattr(self, name).to_dict() for name in PARTS}
        return {"number": self.number, **asdict(self.place), **parts}

    def to_row(self) -> dict[str, Any]:
        """The same without nesting."""
        row = self.to_dict()
        row |= zip(("x_min", "x_max", "y_min", "y_max"), row.pop("box"), strict=True)
        for part in PARTS:
            row |= {f"{part}_{name}": value for name, value in row.pop(part).items()}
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
        from ..io import rows_table

        rows = [region.to_row() for region in self.regions]
        return rows_table(rows, self.describe() | asdict(self.settings))

    def write(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Saves the map, the masks, the table and the settings as FITS."""
        from ..io import MAP_SUFFIXES, check_writable, write_maps

        check_writable(Path(path), MAP_SUFFIXES, overwrite)
        maps = {"DIMENSION": self.dimension, "MASK": self.mask, "NUMBERS": self.numbers}
        write_maps(Path(path), maps, self.header, self.to_table())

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

    layout = "{:<7}{:<10}{:<7}{:<11}{:>9}  {:<16}{:<9}{}"
    lines = [
        layout.format("region", "position", "width", "part", "pixels", "k-NN", "PCA 97%", "98%")
    ]
    for region in regions:
        place, position = region.place, "-"
        if place.latitude is not None and place.longitude is not None:
            position = "{}{:02.0f}{}{:02.0f}".format(
                "NS"[place.latitude < 0], abs(place.latitude),
                "WE"[place.longitude < 0], abs(place.longitude),
            )  # fmt: skip
        start: tuple[Any, ...] = region.number, position, show(place.width, ".0f")
        for name in PARTS:
            part = getattr(region, name)
            knn = "-" if part.knn_mean is None else f"{part.knn_mean:.2f} +/- {part.knn_std:.2f}"
            values = f"{part.n_pixels:,}", knn, show(part.pca97, "d"), show(part.pca98, "d")
            lines.append(layout.format(*start, name, *values))
            start = "", "", ""
    return lines if regions else ["no active region"]
