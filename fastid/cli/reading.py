"""The options that turn files into profiles."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path

import numpy as np

from .. import spectra
from ..io import list_files
from ..samples import collected_warnings, warn
from ..spectra import Spectra


def axis_or_none(text: str) -> int | str:
    return "none" if text.lower() == "none" else int(text)


def weights(text: str) -> str | list[float]:
    return text if text in ("variance", "noise") else list(map(float, text.split(",")))


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="or a folder; several are joined")
    add("--key", metavar="NAME", help="the array or extension; four with commas are I, Q, U, V")
    add("--axis", type=int, metavar="N", help="the feature (wavelength) axis, in NumPy's order")
    add("--stokes-axis", type=axis_or_none, metavar="N", help="the axis of I, Q, U, V, or none")
    add("--wavelengths", type=Path, metavar="F", help="a file that lists them")
    add("--stokes", metavar="S", help="V, or IV for each, or I+V for both joined (default: each)")
    add(
        "--weights",
        type=weights,
        default="variance",
        metavar="W",
        help="for joining: variance (default), noise, or numbers with commas",
    )
    ends = {"type": float, "nargs": 2, "action": "append", "metavar": ("FROM", "TO")}
    add("--window", default=[], help="keep these wavelengths; may be repeated", **ends)  # type: ignore[arg-type]
    add("--exclude", default=[], help="leave these out; may be repeated", **ends)  # type: ignore[arg-type]
    add("--smooth", type=int, metavar="N", help="average each N adjacent wavelengths")
    add("--normalize", action="store_true", help="divide each profile by its own continuum")


def input_files(options: Namespace) -> list[Path | None]:
    return [options.wavelengths, *(file for path in options.files for file in list_files(path))]


def name_files(options: Namespace) -> str:
    first, *others = options.files
    return str(first.name) + (f" and {len(others)} more" if others else "")


def print_note(note: str) -> None:
    print(f"fastid: note: {note}", file=sys.stderr)


def read(files: list[Path], options: Namespace) -> Spectra:
    names = "key", "axis", "stokes_axis", "wavelengths"
    profiles = spectra.read(files, **{name: getattr(options, name) for name in names})
    notes = list(profiles.notes)
    if (options.window or options.exclude) and profiles.wavelengths is None:
        notes.append("no wavelengths are known (--wavelengths), so ranges count columns from 0")
    for note in notes:
        print_note(note)
    if prod(profiles.shape) == 1:
        raise ValueError(
            f"{files[0]} holds one profile, and a dimension needs many; give more files"
        )
    profiles = profiles.normalize() if options.normalize else profiles
    profiles = profiles.select(options.window, options.exclude)
    return profiles if options.smooth is None else profiles.smooth(options.smooth)


def _nonzero_stokes(profiles: Spectra) -> str:
    kept = "".join(
        name
        for name, part in zip(profiles.stokes, profiles.parts(None), strict=False)
        if np.fmax.reduce(part, None) or np.fmin.reduce(part, None)
    )
    if kept and (zero := [name for name in profiles.stokes if name not in kept]):
        print_note(f"left out Stokes {', '.join(zero)}: 0 throughout")
    return kept or profiles.stokes


def stokes_groups(options: Namespace, profiles: Spectra) -> list[str]:
    """Single letters, or letters joined by +. One empty name stands for plain rows."""
    text = _nonzero_stokes(profiles) if options.stokes is None else options.stokes
    return profiles.groups(text) or [""]


@contextmanager
def warnings_about(name: str) -> Iterator[None]:
    with collected_warnings() as notes:
        yield
    for note in dict.fromkeys(notes):
        warn(f"Stokes {name}: {note}" if name else note)
