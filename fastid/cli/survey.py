"""Analyse a table of regions, and write the tables and figures of Moon et al. (2016)."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..regions import Survey, survey
from .arguments import add_shared
from .region import add_settings, given_settings
from .report import progress_bar, report

MEASURES = {"knn_pooled": "k-NN, pooled", "knn_means": "k-NN, means"}
MEASURES |= {"pca97": "PCA 97%", "pca98": "PCA 98%"}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="text, with columns continuum and magnetogram")
    add("--output", type=Path, metavar="DIR", required=True, help="a second run resumes in it")
    add("--scheduler", metavar="ADDRESS", help="run on this dask.distributed cluster")
    add("--no-figures", action="store_true", help="write only the tables")
    add_shared(parser, "threads", "overwrite")
    add_settings(parser)


def _cell(line: dict[str, Any]) -> str:
    spread = "" if line["std"] is None else f" +/- {line['std']:.1f}"
    return "-" if line["mean"] is None else f"{line['mean']:.1f}{spread}"


def _describe(result: Survey) -> list[str]:
    fields, groups = result.to_dict(), [*result.classes, "all"]
    counts = {line["group"]: line["count"] for line in fields["table1"]}
    rows = {"": groups, "regions": [str(counts[group]) for group in groups]}
    for line in fields["table2"]:
        if line["group"] in groups:
            rows.setdefault(f"{line['part']} {MEASURES[line['measure']]}", []).append(_cell(line))
    lines = [f"{name:<24}" + "".join(f"{c:<18}" for c in cells) for name, cells in rows.items()]
    for test in fields["hellinger"]:
        found = "too few regions"
        if test["pvalue"] is not None:
            found = (
                f"H = {test['distance']:.3f}, H^2 = {test['squared']:.3f}, p = {test['pvalue']:.2g}"
            )
        sizes = f"{test['n_simple']} simple against {test['n_complex']} complex"
        lines.append(f"{test['part']} rho1, {sizes}: {found}")
    return [f"pooled at {result.pixel_scale:.3g} arcsec a pixel", *map(str.rstrip, lines)]


def run(options: Namespace) -> int:
    with progress_bar("regions") as progress:
        result = survey(
            options.table,
            options.output,
            executor=options.scheduler,
            figures=not options.no_figures,
            overwrite=options.overwrite,
            n_threads=options.threads,
            progress=progress,
            **given_settings(options),
        )
    for row, note in result.notes.items():
        print(f"fastid: warning: row {row}: {note}", file=sys.stderr)
    for failure in result.failures:
        print(f"fastid: error: row {failure.row}: {failure.error}", file=sys.stderr)
    lines = [
        *(_describe(result) if result.n_regions else []),
        f"{result.n_analyzed} rows analysed, {result.n_reused} reused, "
        f"{len(result.failures)} failed; saved in {options.output}",
    ]
    report(result.to_dict(), lines, options.json)
    return 1 if result.failures else 0
