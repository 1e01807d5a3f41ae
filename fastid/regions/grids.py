"""Operations on pixel grids whose time does not grow with the area of their window."""

from dataclasses import dataclass
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Blocks:
    """A coarse grid of square blocks, centred on an image."""

    shape: tuple[int, ...]  # the image's
    side: int

    @classmethod
    def about(cls, side: float, shape: tuple[int, ...]) -> "Blocks":
        return cls(shape, min(max(round(side), 1), *shape))

    def _cut(self, image: Array) -> Array:
        (n_y, spare_y), (n_x, spare_x) = (divmod(size, self.side) for size in self.shape)
        inner = image[spare_y // 2 :, spare_x // 2 :][: n_y * self.side, : n_x * self.side]
        return inner.reshape(n_y, self.side, n_x, self.side)

    def means(self, image: Array) -> Array:
        return np.asarray(self._cut(image).sum(axis=1).sum(axis=-1) / self.side**2)

    def medians(self, image: Array) -> Array:
        """NaN for a block that is not nearly whole."""
        blocks = self._cut(image).swapaxes(1, 2)
        ordered = np.sort(blocks.reshape(*blocks.shape[:2], -1))  # NaN goes last
        whole = np.isfinite(ordered[..., self.side**2 * 9 // 10])
        return np.where(whole, ordered[..., self.side**2 // 2], np.nan)

    def spread(self, coarse: Array) -> Array:
        """Interpolates a value for each block onto the image."""
        for size in self.shape[::-1]:
            coarse = np.ascontiguousarray(coarse.T, np.float32)
            places = (np.arange(size) - size % self.side // 2 + 0.5) / self.side - 0.5
            before = np.clip(places.astype(int), 0, max(len(coarse) - 2, 0))
            steps = np.diff(coarse, axis=0, append=coarse[-1:])[before]
            steps *= (places - before).astype(np.float32)[:, None]
            steps += coarse[before]
            coarse = steps
        return coarse


def box_sums(values: Array, side: int) -> Array:
    """The sum of whole numbers in the square of odd side around each pixel."""
    dtype = np.int16 if side**2 < 2**15 else np.int32
    sums = np.zeros(np.add(values.shape, side - 1), dtype)
    sums[side // 2 :, side // 2 :][: len(values), : values.shape[1]] = values
    return _run_sums(_run_sums(sums, side).T, side).T


def _run_sums(values: Array, length: int) -> Array:
    """Along the first axis, by doubling the runs."""
    total, done, run = np.zeros_like(values[length - 1 :]), 0, 1
    while True:
        if length & run:
            total += values[done : done + len(total)]
            done += run
        if done == length:
            return total
        values, run = values[:-run] + values[run:], 2 * run


def greatest_within(values: Array, radius: float) -> Array:
    """The dilation of a mask or an image by a disc, which is the union of its chords."""
    height, width = values.shape
    greatest, chords, reach = values.copy(), values.copy(), 0
    greater = np.logical_or if values.dtype == bool else np.maximum

    def spread(target: Array, source: Array) -> None:
        greater(target, source, out=target)

    for rise in range(min(int(radius), height - 1), -1, -1):
        while reach < min(isqrt(int(radius**2 - rise**2)), width - 1):
            reach += 1
            spread(chords[:, reach:], values[:, :-reach])
            spread(chords[:, :-reach], values[:, reach:])
        spread(greatest[rise:], chords[: height - rise])
        spread(greatest[: height - rise], chords[rise:])
    return greatest


def rim(mask: Mask) -> Mask:
    """The pixels of a mask that are next to one outside it, or to the frame."""
    edge = mask.copy()
    edge[1:-1, 1:-1] &= ~(mask[:-2, 1:-1] & mask[2:, 1:-1] & mask[1:-1, :-2] & mask[1:-1, 2:])
    return edge


def label(mask: Mask) -> tuple[Array, int]:
    """Numbers the parts, whose pixels may touch at a corner."""
    from scipy import ndimage

    labels, count = ndimage.label(mask, np.ones((3, 3)))
    return labels, count


def parts_touching(mask: Mask, seeds: Mask) -> Mask:
    labels, count = label(mask)
    touched = np.zeros(count + 1, bool)
    touched[labels[seeds & mask]] = True
    kept = np.zeros_like(mask)
    kept[mask] = touched[labels[mask]]
    return kept


def rebin(image: Array, factor: float) -> Array:
    """Means over blocks of about this many pixels a side. A mask goes by the majority.

    Each old pixel goes whole to the new one that holds its centre. Sharing it between two
    would smooth the noise, and lower the dimension of fragments by about 1.
    """
    if image.dtype == bool:
        return rebin(image.astype(np.float32), factor) >= 0.5
    for axis in (1, 0):
        edges = np.ceil(factor * np.arange(int(image.shape[axis] / factor + 1e-9) + 1) - 0.5)
        lines = np.moveaxis(image, axis, 0)[: int(edges[-1])]
        sums = np.add.reduceat(lines, edges[:-1].astype(int))
        image = np.moveaxis(sums / np.diff(edges).astype(np.float32)[:, None], 0, axis)
    return np.ascontiguousarray(image)


@dataclass(frozen=True)
class Turn:
    """A quarter turn or flip, which moves pixels without blurring them."""

    swapped: bool
    x_step: int
    y_step: int

    @classmethod
    def to_north_up(cls, matrix: Array) -> "Turn":
        swapped = abs(matrix[0, 1] * matrix[1, 0]) > abs(matrix[0, 0] * matrix[1, 1])
        west, north = np.diagonal(matrix[:, ::-1] if swapped else matrix)
        return cls(bool(swapped), 1 if west > 0 else -1, 1 if north > 0 else -1)

    def apply(self, image: Array) -> Array:
        return np.ascontiguousarray(
            (image.T if self.swapped else image)[:: self.y_step, :: self.x_step]
        )

    def undo(self, image: Array) -> Array:
        image = image[:: self.y_step, :: self.x_step]
        return np.ascontiguousarray(image.T if self.swapped else image)
