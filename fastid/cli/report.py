"""What the commands share in telling the user: text or JSON, progress, and figures."""

import json
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from math import floor, log10
from pathlib import Path
from typing import Any

from ..estimators.mle import MLEEstimate
from ..estimators.result import Estimate
from ..io import check_writable, split_key, write_atomically
from ..options import Progress

FIGURE_SUFFIXES = (".png", ".pdf", ".svg", ".jpg")


def check_outputs(
    outputs: Iterable[tuple[Path | None, Collection[str]]],
    inputs: Collection[Path | None],
    overwrite: bool,
) -> None:
    """Each output that is asked for comes with the suffixes that it may have."""
    files = [split_key(path)[0] for path in inputs if path]
    taken = set()
    for path, suffixes in outputs:
        if path is None:
            continue
        if path.resolve() in taken:
            raise ValueError(f"cannot write two outputs to {path}; give each its own name")
        taken.add(path.resolve())
        if path.exists() and any(file.exists() and path.samefile(file) for file in files):
            raise ValueError(f"cannot write {path}: it is an input")
        check_writable(path, suffixes, overwrite)


def report(fields: Mapping[str, Any], lines: list[str], as_json: bool) -> None:
    print(json.dumps(fields) if as_json else "\n".join(lines))


def report_each(fields: Mapping[str, Any], lines: list[str], as_json: bool) -> None:
    """`fields` are by Stokes parameter. Those of a lone one go at the top."""
    report(next(iter(fields.values())) if len(fields) == 1 else fields, lines, as_json)


def describe(estimate: MLEEstimate, with_bound: bool = True) -> str:
    """The dimension, to the second digit of its error."""
    digits = min(max(1 - floor(log10(estimate.stderr or 1)), 1), 6)
    bound = " (a lower bound: too few rows for so high a dimension)" * (
        estimate.lower_bound and with_bound
    )
    return f"{estimate.dimension:.{digits}f} +/- {estimate.stderr:.{digits}f}{bound}"


def describe_rows(estimate: Estimate) -> str:
    return (
        f"rows       {estimate.n_samples:,} used, {estimate.n_duplicates:,} repeats, "
        f"{estimate.n_invalid:,} invalid"
    )


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A callback that shows a bar on a terminal once the work has taken a while."""
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    with tqdm(desc=label, total=1, bar_format=layout, delay=0.5, miniters=0, leave=False) as bar:
        yield lambda done: bar.update(done - bar.n)


def save_figure(figure: Any, path: Path, overwrite: bool) -> None:
    write_atomically(path, figure.savefig, overwrite)
