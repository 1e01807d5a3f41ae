"""Measure synthetic Stokes profiles and a synthetic active region, and save a figure."""

from argparse import ArgumentParser, Namespace
from itertools import count
from pathlib import Path
from typing import Any

from .. import datasets, mle, mle_curve, regions
from ..io import check_writable
from ..regions.results import summarise
from .arguments import add_shared
from .report import FIGURE_SUFFIXES, describe, report, save_figure

N_PROFILES = 3000
NOISE = 1e-4


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--plot", type=Path, metavar="F", help="default: fastid-demo.png")
    add_shared(parser, "overwrite")


def _default_path(overwrite: bool) -> Path:
    paths = (Path("fastid-demo.png" if n == 1 else f"fastid-demo-{n}.png") for n in count(1))
    return next(path for path in paths if overwrite or not path.exists())


def run(options: Namespace) -> None:
    from ..plot import new_figure

    path = options.plot or _default_path(options.overwrite)
    check_writable(path, FIGURE_SUFFIXES, options.overwrite)
    stokes = datasets.stokes_profiles(N_PROFILES, noise=NOISE, rng=0).stokes
    title = f"{N_PROFILES:,} Milne-Eddington profiles of Fe I 630 nm"
    lines = [f"{title}: {stokes.shape[-1]} wavelengths, drawn from 9 parameters"]
    figure, (ax, *region_axes) = new_figure(4, "Stokes profiles, and an active region")
    ax.set_title(title, size="medium")
    fields: dict[str, Any] = {}
    for name in "IV":
        profiles = stokes[:, "IQUV".index(name)]
        estimate = mle(profiles)
        mle_curve(profiles).plot(ax, label=f"Stokes {name}")
        fields[name] = estimate.to_dict()
        lines.append(f"Stokes {name}: dimension {describe(estimate)} at k = {estimate.k}")
    images = datasets.active_region(rng=0)
    result = regions.analyze(images.continuum, images.magnetogram, pixel_scale=images.pixel_scale)
    result.plot(region_axes)
    fields["region"] = result.regions[0].to_dict()
    lines += ["", "3 x 3 patches of a synthetic active region:", *summarise(result.regions), ""]
    save_figure(figure, path, options.overwrite)
    report(
        {**fields, "plot": str(path)},
        [*lines, f"Saved the curves and maps in {path}"],
        options.json,
    )
