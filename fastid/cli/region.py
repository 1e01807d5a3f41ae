"""Map the dimension and find the correlations of an active region, or of each on a disc."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..io import MAP_SUFFIXES
from ..regions import Settings, analyze
from ..regions.results import summarise
from .arguments import add_shared
from .report import FIGURE_SUFFIXES, check_outputs, progress_bar, report, save_figure


def add_settings(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("settings")
    for entry in fields(Settings):
        default = "" if entry.default is None else f" (default: {entry.default})"
        kind, meaning = entry.metadata["kind"], entry.metadata["meaning"]
        flag = "--" + entry.name.replace("_", "-")
        if kind is bool:
            group.add_argument(flag, action="store_true", help=meaning)
        else:
            group.add_argument(flag, type=kind, metavar="X", help=meaning + default)


def given_settings(options: Namespace) -> dict[str, Any]:
    values = {entry.name: getattr(options, entry.name) for entry in fields(Settings)}
    return {name: value for name, value in values.items() if value is not None}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("continuum", type=Path, metavar="CONTINUUM", help="a FITS or .npy image")
    add("magnetogram", type=Path, metavar="MAGNETOGRAM", help="on the same grid, in gauss")
    add("--plot", type=Path, metavar="F", help="draw the images and the map, with mask outlines")
    add("--plot-correlations", type=Path, metavar="F", help="draw the partial correlations")
    add("--output", type=Path, metavar="F", help="save the map, masks and table as FITS")
    add("--sunspot-mask", type=Path, metavar="F", help="in place of STARA's")
    add("--region-mask", type=Path, metavar="F", help="in place of SMART's; may be a SHARP bitmap")
    add("--pixel-scale", type=float, metavar="X", help="in arcsec, where no header gives it")
    edges = ("X_MIN", "X_MAX", "Y_MIN", "Y_MAX")
    add("--cutout", type=int, nargs=4, metavar=edges, help="take these pixels as one region")
    add("--radial", action="store_true", default=None, help="the field is radial, as in *.Br.fits")
    add("--aligned", action="store_true", help="ignore differences between the headers")
    add_shared(parser, "threads", "overwrite")
    add_settings(parser)


def run(options: Namespace) -> None:
    inputs = [options.continuum, options.magnetogram, options.sunspot_mask, options.region_mask]
    figures = [options.plot, options.plot_correlations]
    outputs = [*((path, FIGURE_SUFFIXES) for path in figures), (options.output, MAP_SUFFIXES)]
    check_outputs(outputs, inputs, options.overwrite)
    passed = ("sunspot_mask", "region_mask", "pixel_scale", "radial", "aligned", "cutout")
    with progress_bar("patches") as progress:
        result = analyze(
            options.continuum,
            options.magnetogram,
            n_threads=options.threads,
            progress=progress,
            **{name: getattr(options, name) for name in passed},
            **given_settings(options),
        )
    if options.output:
        result.save(options.output, overwrite=options.overwrite)
    title = f"{options.continuum.name} and {options.magnetogram.name}"
    if options.plot:
        save_figure(result.plot(title=title), options.plot, options.overwrite)
    if options.plot_correlations:
        save_figure(
            result.plot_correlations(title=title), options.plot_correlations, options.overwrite
        )
    size, assumed = result.settings.size, " (assumed)" * result.pixel_scale_assumed
    lines = [
        f"{size} x {size} patches at {result.pixel_scale:.3g} arcsec a pixel{assumed}, "
        f"{result.settings.edges} form",
        *summarise(result.regions),
        *(f"saved {path}" for path in (*figures, options.output) if path),
    ]
    report(result.to_dict(), lines, options.json)
