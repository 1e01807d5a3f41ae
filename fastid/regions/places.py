"""Splits the masks into active regions, each with its position and extent."""

from dataclasses import dataclass

import numpy as np

from .grids import Array, Mask, label, rim
from .scene import Scene
from .settings import Settings


@dataclass(frozen=True)
class Place:
    """Pixels count from 0. Degrees are heliographic, and None where no header gives them."""

    box: tuple[int, int, int, int]  # x_min, x_max, y_min, y_max, as in slices
    x: float | None = None  # the centre of the unsigned flux
    y: float | None = None
    longitude: float | None = None  # west of the central meridian
    latitude: float | None = None
    width: float | None = None  # of the whole mask, in longitude
    height: float | None = None  # and in latitude
    spot_width: float | None = None  # of the group of spots, in longitude

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(*self.box[2:]), slice(*self.box[:2])


def _place(scene: Scene, window: tuple[slice, slice], inside: Mask, spots: Mask) -> Place:
    """`inside` is the size of the window."""
    rows, columns = window
    box = columns.start, columns.stop, rows.start, rows.stop
    y, x = np.nonzero(inside)
    if len(x) == 0:
        return Place(box)
    y, x = y + rows.start, x + columns.start
    flux = np.nan_to_num(np.abs(scene.layers["magnetogram"][window][inside]), nan=0).astype(float)
    x0, y0 = (float(np.average(at, weights=flux if flux.any() else None)) for at in (x, y))
    if scene.geometry.projection is None:
        return Place(box, x0, y0)

    def extent(mask: Mask) -> list[float]:
        y, x = np.nonzero(rim(mask))
        angles = scene.geometry.heliographic(x + columns.start, y + rows.start)
        return [float(np.ptp(angle)) if len(x) else 0.0 for angle in angles]

    longitude, latitude = map(float, scene.geometry.heliographic(np.array(x0), np.array(y0)))
    (width, height), (spot_width, _) = extent(inside), extent(inside & spots[window])
    return Place(box, x0, y0, longitude, latitude, width, height, spot_width)


def _is_wanted(place: Place, settings: Settings) -> bool:
    near = abs(place.longitude or 0) <= (settings.max_longitude or np.inf)
    return near and (place.spot_width or 0) >= (settings.min_width or 0)


def find_places(
    scene: Scene, spots: Mask, active: Mask, settings: Settings
) -> tuple[list[Place], Array]:
    """The regions, largest first, and an image of their numbers from 1."""
    from scipy import ndimage

    both = spots | active
    if (settings.max_longitude or settings.min_width) and scene.geometry.projection is None:
        raise ValueError("max_longitude and min_width need a header that gives the position")
    areas = [((slice(0, scene.shape[0]), slice(0, scene.shape[1])), both)]
    if scene.full_disc:
        labels = label(both)[0]
        windows = enumerate(ndimage.find_objects(labels), 1)
        areas = [(window, labels[window] == number) for number, window in windows]
        # A dark patch with no field is dust or a gap in the data, unless the user drew it.
        drawn = "sunspot_mask" in scene.given_masks
        areas = [
            (window, inside) for window, inside in areas if drawn or active[window][inside].any()
        ]
    found = [(_place(scene, window, inside, spots), inside) for window, inside in areas]
    found = [pair for pair in found if _is_wanted(pair[0], settings)]
    found.sort(key=lambda pair: -np.count_nonzero(pair[1]))
    numbers = np.zeros(scene.shape, np.int32)
    for number, (place, inside) in enumerate(found, 1):
        numbers[place.window][inside] = number
    return [place for place, _ in found], numbers
