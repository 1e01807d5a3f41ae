"""Estimate the dimension of spectra or other rows, and say whether noise drives it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .. import mle_curve, spectra
from ..estimators.mle import MLE_AVERAGES
from ..estimators.mle_curve import affordable_k
from ..io import LOCAL_WRITERS, write_local
from ..samples import collected_warnings
from ..spectra import Assessment, Spectra
from . import experiments, reading
from .arguments import add_shared
from .report import (
    FIGURE_SUFFIXES,
    check_outputs,
    describe,
    describe_rows,
    progress_bar,
    report_each,
    save_figure,
)


def share_or_count(text: str) -> float:
    return int(text) if text.isdigit() else float(text)


def add_arguments(parser: ArgumentParser) -> None:
    reading.add_arguments(parser)
    add = parser.add_argument
    add("--k", type=int, default=20, help="neighbours (default: 20)")
    add("--average", choices=MLE_AVERAGES, default="inverse", help="eq. 5 (default) or eq. 4")
    add("--noise", type=float, metavar="X", help="its deviation, if known; by default, measured")
    add("--parameters", type=int, metavar="N", help="can the data constrain a model with so many?")
    add("--sample", type=share_or_count, metavar="S", help="query a share or number of the rows")
    add("--plot", type=Path, metavar="F", help="draw the curves against k, and the local values")
    add("--k-max", type=int, metavar="K", help="where the drawn curve ends")
    add("--output", type=Path, metavar="F", help="save the local values: .fits, .npz or .ecsv")
    add_shared(parser, "seed", "threads", "overwrite")
    experiments.add_arguments(parser)


def _check_options(options: Namespace) -> None:
    outputs = [(options.plot, FIGURE_SUFFIXES), (options.output, LOCAL_WRITERS)]
    check_outputs(outputs, reading.input_files(options), options.overwrite)
    if options.k_max is not None and options.plot is None:
        raise ValueError("--k-max sets where the drawn curve ends, so it needs --plot")


def _draw(
    profiles: Spectra, found: Mapping[str, Assessment], options: Namespace, settings: dict[str, Any]
) -> None:
    from ..plot import grid_figure, mark_estimate

    counts = next(iter(found.values())).estimate.n_samples, len(profiles.grid)
    title = "{}: {:,} rows of {} features".format(reading.name_files(options), *counts)
    n_columns = max(len(found), 2)
    figure, axes = grid_figure(2 * len(found), n_columns, (4.8, 3.8), title)
    for (name, one), curve_ax, local_ax in zip(
        found.items(), axes, axes[len(found) :], strict=False
    ):
        estimate = one.estimate
        k_max = min(
            options.k_max or max(affordable_k(estimate.n_queries), estimate.k),
            estimate.n_samples - 1,
        )
        with progress_bar("curve") as progress, collected_warnings():  # the estimate gave the same
            curve = mle_curve(
                profiles.samples(name, options.weights), k_max, progress=progress, **settings
            )
        mark_estimate(curve.plot(curve_ax), estimate.k, estimate.dimension)
        warning = "driven by noise" if one.noise_driven else ""
        curve_ax.set_title(": ".join(filter(None, [name and f"Stokes {name}", warning])))
        estimate.plot(local_ax)
    save_figure(figure, options.plot, options.overwrite)


def _describe(found: Assessment, check: spectra.ModelCheck | None, continuum: float) -> list[str]:
    estimate, level = found.estimate, ""
    if found.noise is not None:
        relative = f" ({found.noise / continuum:.1e} of the continuum)" if continuum > 0 else ""
        level = f"{found.noise:.3g}{relative}: "
    flat = "nowhere"
    if found.flat_range:
        flat = "k = {} to {}, at {:.1f}".format(*found.flat_range, found.flat_dimension)
    sampled = estimate.n_queries < estimate.n_samples
    return [
        f"dimension  {describe(estimate, not found.noise_driven)}",
        f"noise      {level}{found.verdict}",
        f"flat       {flat}",
        *(
            [f"model      {check.n_parameters} parameters: {check.answer}; {check.reason}"]
            if check
            else []
        ),
        describe_rows(estimate) + f"; {estimate.n_queries:,} queried" * sampled,
    ]


def _save(path: Path, found: Mapping[str, Assessment], overwrite: bool) -> None:
    estimates = {name: one.estimate for name, one in found.items()}
    if len(estimates) == 1:
        (estimate,) = estimates.values()
        write_local(path, estimate.local, estimate.to_dict(), overwrite)
        return
    fields = {
        f"{name.replace('+', '')}_{key}": value
        for name, estimate in estimates.items()
        for key, value in estimate.to_dict().items()
    }
    maps = np.stack([estimate.local for estimate in estimates.values()])
    write_local(path, maps, {"stokes": ",".join(estimates), **fields}, overwrite)


def run(options: Namespace) -> None:
    _check_options(options)
    settings = {"sample": options.sample, "rng": options.seed, "n_threads": options.threads}
    if experiments.is_asked(options):
        experiments.run(options, settings)
        return
    profiles = reading.read(options.files, options)
    found: dict[str, Assessment] = {}
    fields, lines = {}, []
    for name in reading.stokes_groups(options, profiles):
        with progress_bar("neighbours") as progress, reading.warnings_about(name):
            found[name] = spectra.assess(
                profiles, options.k, stokes=name, weights=options.weights, noise=options.noise,
                average=options.average, progress=progress, **settings,
            )  # fmt: skip
        check = spectra.check_model(found[name], options.parameters) if options.parameters else None
        fields[name] = found[name].to_dict()
        if check:
            fields[name] |= {"constrains": check.answer, "reason": check.reason}
        continuum = profiles.continuum if profiles.stokes[:1] == "I" and len(name) == 1 else 0
        lines += [
            *([f"Stokes {name}"] if name else []),
            *_describe(found[name], check, continuum),
            "",
        ]
    if options.output:
        _save(options.output, found, options.overwrite)
    if options.plot:
        _draw(profiles, found, options, settings)
    lines += [
        f"estimator  maximum likelihood, k = {options.k}, {options.average} average",
        f"features   {len(profiles.grid)}",
        *(f"saved      {path}" for path in (options.plot, options.output) if path),
    ]
    report_each(fields, lines, options.json)
