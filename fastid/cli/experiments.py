"""The options of `fastid mle` that give a family of curves in place of one estimate."""

from argparse import ArgumentParser, Namespace
from typing import Any

from .. import spectra
from ..spectra import Curves, Spectra
from . import reading
from .report import report_each, save_figure

NAMES = ("compare", "add_lines", "components", "add_noise")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("experiments").add_mutually_exclusive_group().add_argument
    add("--compare", action="store_true", help="each FILE as a data set, at equal numbers of rows")
    add("--add-lines", action="store_true", help="each --window or FILE alone, then joined in turn")
    add("--components", action="store_true", help="against the principal components kept")
    add("--add-noise", type=float, nargs="+", metavar="X", help="in units of the continuum")


def is_asked(options: Namespace) -> bool:
    return any(getattr(options, name) for name in NAMES)


def _read_sets(options: Namespace) -> dict[str, Spectra]:
    if options.compare or (options.add_lines and len(options.window) < 2):
        if len(set(options.files)) < 2:
            raise ValueError("this needs two or more files; --add-lines also takes --window twice")
        short = len({path.name for path in options.files}) == len(options.files)
        return {
            path.name if short else str(path): reading.read([path], options)
            for path in options.files
        }
    whole = reading.read(options.files, options)
    windows = options.window if options.add_lines else []
    return {"{:g} to {:g}".format(*ends): whole.select([ends]) for ends in windows} or {"": whole}


def _curves(
    sets: dict[str, Spectra], stokes: str, options: Namespace, settings: dict[str, Any]
) -> Curves:
    settings = settings | {
        "weights": options.weights,
        "k_max": options.k_max or (None if options.plot else options.k),
    }
    if options.compare or options.add_lines:
        return (spectra.compare if options.compare else spectra.by_lines)(sets, stokes, **settings)
    if options.components:
        return spectra.by_components(sets[""], stokes, k=options.k, **settings)
    return spectra.by_noise(sets[""], stokes, options.add_noise, **settings)


def run(options: Namespace, settings: dict[str, Any]) -> None:
    if options.output or options.parameters or options.noise or options.average != "inverse":
        raise ValueError(
            "--output, --parameters, --noise and --average do not go with an experiment"
        )
    sets, found, fields, lines = _read_sets(options), {}, {}, []
    fewest = min(sets.values(), key=lambda profiles: len(profiles.stokes))
    for name in reading.stokes_groups(options, fewest):
        with reading.warnings_about(name):
            found[name] = curves = _curves(sets, name or "I", options, settings)
        values = curves.at(options.k)
        fields[name] = {"k": options.k, "dimensions": {str(key): v for key, v in values.items()}}
        lines.append(f"{f'Stokes {name}, ' * bool(name)}k = {options.k} ({curves.legend.lower()})")
        lines += [f"  {value:6.2f}  {key}" for key, value in values.items()]
        if options.components:
            fields[name]["saturation"] = curves.saturation
            lines.append(
                f"  saturates at {curves.saturation}"
                if curves.saturation
                else "  does not saturate"
            )
    if options.plot:
        from ..plot import new_figure

        figure, axes = new_figure(len(found), reading.name_files(options))
        for (name, curves), ax in zip(found.items(), axes, strict=True):
            curves.plot(ax).set_title(name and f"Stokes {name}")
        save_figure(figure, options.plot, options.overwrite)
    report_each(fields, lines, options.json)
