"""Print a table of the dimension by several estimators, from one neighbour search."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import compare
from ..estimators.catalog import ESTIMATORS
from ..io import read_distances, rows_table, write_ecsv
from ..metrics import METRICS
from . import reading
from .arguments import add_shared
from .report import check_outputs, describe_rows, progress_bar, report_each


def names(text: str) -> list[str]:
    return list(ESTIMATORS) if text == "all" else [name.strip().lower() for name in text.split(",")]


def add_arguments(parser: ArgumentParser) -> None:
    reading.add_arguments(parser)
    add = parser.add_argument
    add("--estimators", type=names, metavar="A,B", help=f"all, or some of {', '.join(ESTIMATORS)}")
    add("--metric", choices=METRICS, default="euclidean", help="precomputed: FILE holds distances")
    add("--output", type=Path, metavar="F", help="save the table: .ecsv")
    add_shared(parser, "seed", "threads", "overwrite")


def _read_each(options: Namespace) -> Iterator[tuple[str, Any]]:
    """The samples under the name of each Stokes parameter, or under an empty one."""
    if options.metric != "precomputed":
        profiles = reading.read(options.files, options)
        for name in reading.stokes_groups(options, profiles):
            yield name, profiles.samples(name, options.weights)
        return
    of_spectra = options.stokes, options.window, options.exclude, options.smooth, options.normalize
    of_axes = options.axis, options.stokes_axis, options.wavelengths
    if len(options.files) > 1 or any(of_spectra) or of_axes != (None, None, None):
        raise ValueError("a matrix of distances is one file, and takes no options for spectra")
    matrix, notes = read_distances(options.files[0], options.key)
    for note in notes:
        reading.print_note(note)
    yield "", matrix


def run(options: Namespace) -> None:
    check_outputs([(options.output, [".ecsv"])], reading.input_files(options), options.overwrite)
    fields, lines, rows = {}, [], []
    for name, samples in _read_each(options):
        with progress_bar("estimators") as progress, reading.warnings_about(name):
            found = compare(
                samples, options.estimators, rng=options.seed,
                metric=options.metric, n_threads=options.threads, progress=progress,
            )  # fmt: skip
        fields[name] = found.to_dict() | {"estimators": found.lines()}
        rows += [({"stokes": name} if name else {}) | line for line in found.lines()]
        lines += [*([f"Stokes {name}"] if name else []), repr(found), describe_rows(found), ""]
    if options.output:
        write_ecsv(options.output, rows_table(rows, {"metric": options.metric}), options.overwrite)
        lines += [f"saved      {options.output}", ""]
    report_each(fields, lines[:-1], options.json)
