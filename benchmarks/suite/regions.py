"""Patches, masks, whole regions and surveys."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

import numpy as np

import fastid
from fastid import regions

from . import cases


def survey(group):
    with TemporaryDirectory() as folder:
        pair = {name: Path(folder, f"{name}.npy") for name in ("continuum", "magnetogram")}
        for path, image in zip(pair.values(), group.images, strict=True):
            np.save(path, image)
        regions.survey([pair | group.scale], Path(folder, "out"), figures=False)


class Regions(cases.Cases):
    CALLS: ClassVar = {
        "active_region": lambda g: fastid.datasets.active_region(rng=0, **g.scale),
        "extract_patches": lambda g: fastid.extract_patches(g.images),
        "sunspot_masks": lambda g: regions.sunspot_masks(g.images[0], **g.scale),
        "magnetic_mask": lambda g: regions.magnetic_mask(g.images[1], **g.scale),
        "correlate_images": lambda g: fastid.stats.correlate_images(*g.images, shifts=19, rng=0),
        "analyze": lambda g: regions.analyze(*g.images, **g.scale),
        "survey": survey,
    }

    def prepare(self, call, large):
        self.scale = {"pixel_scale": 1.0 if large else 4.0}
        self.images = fastid.datasets.active_region(rng=0, **self.scale)[:2]
