"""Square patches of co-aligned images as samples, and the way back to the image."""

from dataclasses import dataclass
from math import isqrt
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._ext.bindings import patches
from .options import thread_count, whole_number
from .samples import as_image, as_mask

Rows = NDArray[np.floating[Any]]


@dataclass(frozen=True, repr=False, eq=False)
class PatchGrid:
    """Where patches were taken. `np.nonzero(centers)` gives their y and x, in order."""

    centers: NDArray[np.bool_]

    def to_image(self, values: ArrayLike, fill: Any = np.nan) -> NDArray[Any]:
        """Puts each patch's value, or row of values, at its centre pixel."""
        values, n_patches = np.asarray(values), np.count_nonzero(self.centers)
        if values.shape[:1] != (n_patches,):
            raise ValueError(f"values of shape {values.shape} do not fit {n_patches:,} patches")
        image = np.full(self.centers.shape + values.shape[1:], fill, np.result_type(values, fill))
        image[self.centers] = values
        return image

    def __repr__(self) -> str:
        return f"PatchGrid({np.count_nonzero(self.centers):,} patches on {self.centers.shape})"


def as_patches(rows: NDArray[Any], n_images: int) -> NDArray[Any]:
    """Rows in the order of `extract_patches`, as (row, image, y, x)."""
    size = isqrt(rows.shape[1] // whole_number("n_images", n_images, 1))
    if n_images * size * size != rows.shape[1]:
        raise ValueError(f"{rows.shape[1]} columns are not the square patches of {n_images} images")
    return rows.reshape(len(rows), n_images, size, size)


def check_size(size: int) -> int:
    if whole_number("size", size, 1) % 2 == 0:
        raise ValueError(f"size must be odd, so that a patch has a centre, not {size}")
    return int(size)


def _as_images(images: Any) -> list[NDArray[Any]]:
    first = images[0] if isinstance(images, list | tuple) and images else None
    several = np.ndim(images) == 3 if first is None else np.ndim(first) != 1
    arrays = [as_image(image) for image in (images if several else [images])]
    shapes = [array.shape for array in arrays]
    if len(set(shapes)) != 1:
        raise ValueError(f"the images must have one shape, but have {shapes}")
    dtype = np.result_type(np.float32, *(array.dtype for array in arrays))
    return [np.require(array, dtype, ["C", "A"]) for array in arrays]


@overload
def extract_patches(
    images: Any,
    size: int = ...,
    mask: Any = ...,
    *,
    stride: int = ...,
    return_grid: Literal[False] = ...,
    n_threads: int | None = ...,
) -> Rows: ...
@overload
def extract_patches(
    images: Any,
    size: int = ...,
    mask: Any = ...,
    *,
    stride: int = ...,
    return_grid: Literal[True],
    n_threads: int | None = ...,
) -> tuple[Rows, PatchGrid]: ...
def extract_patches(
    images: Any,
    size: int = 3,
    mask: Any = None,
    *,
    stride: int = 1,
    return_grid: bool = False,
    n_threads: int | None = None,
) -> Rows | tuple[Rows, PatchGrid]:
    """A row for each pixel: its size x size patch in each image in turn, all in row-major order.

    Patches that cross the border, or touch a masked or non-finite pixel, are left out.
    Rows are float32 if that holds every image's values exactly, and else float64.

    Parameters
    ----------
    images : array-like
        One image, or several of one shape in a list or along the first axis.
    size : int
        Odd.
    mask : array-like, optional
        True at the pixels on which patches are to be centred.
    stride : int
        Take every n-th centre in x and y, from the first whole patch. At `size`, no two
        patches overlap.
    return_grid : bool
        Also return a `PatchGrid`, which puts a value for each patch back on the image.
    """
    size, stride = check_size(size), whole_number("stride", stride, 1)
    arrays = _as_images(images)
    shape = arrays[0].shape
    if size > min(shape):
        raise ValueError(f"a patch of size {size} does not fit in images of shape {shape}")
    if mask is not None:
        mask = as_mask(mask)
        if mask.shape != shape:
            raise ValueError(f"the mask has shape {mask.shape}, but the images have {shape}")
    rows, centers = patches(arrays, mask, size, min(stride, max(shape)), thread_count(n_threads))
    return (rows, PatchGrid(centers)) if return_grid else rows
