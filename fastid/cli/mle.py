"""Estimate the maximum-likelihood dimension of an array in a .npy, .npz or FITS file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import MLEEstimate, mle, mle_curve
from ..estimators.mle import AVERAGES
from ..estimators.mle_curve import affordable_k
from ..io import LOCAL_WRITERS, read_array, write_local
from ..options import whole_number
from ..samples import as_samples, collected_warnings
from .report import FIGURE_SUFFIXES, check_outputs, describe, progress_bar, report, save_figure


def share_or_count(text: str) -> float:
    return int(text) if text.isdigit() else float(text)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="the rows of several are joined")
    add("--key", metavar="NAME", help="the array in an .npz file, or the FITS extension")
    add("--axis", type=int, metavar="N", help="the feature (wavelength) axis, in NumPy's order")
    add("--k", type=int, default=20, help="neighbours (default: 20)")
    add("--average", choices=AVERAGES, default="inverse", help="eq. 5 (default) or eq. 4")
    add("--sample", type=share_or_count, metavar="S", help="query a share or number of the rows")
    add("--seed", type=int, default=0, help="for --sample (default: 0)")
    add("--threads", type=int, metavar="N", help="default: all usable cores")
    add("--plot", type=Path, metavar="F", help="draw the curve against k, and the local values")
    add("--k-max", type=int, metavar="K", help="where the drawn curve ends")
    add("--output", type=Path, metavar="F", help="save the local values: .fits, .npz or .ecsv")
    add("--overwrite", action="store_true", help="replace existing output files")


def _read_samples(path: Path, key: str | None, axis: int | None) -> NDArray[Any]:
    """The file's array with its feature axis last."""
    array = read_array(path, key)
    if axis is None and array.ndim > 2 and (array.squeeze().ndim > 2 or array.shape[-1] == 1):
        choices = ", ".join(f"--axis {i} ({size} values)" for i, size in enumerate(array.shape))
        raise ValueError(f"{path} has shape {array.shape}; name its feature axis: {choices}")
    try:
        return as_samples(array, -1 if axis is None else axis).array
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _join(paths: list[Path], arrays: list[NDArray[Any]]) -> NDArray[Any]:
    """Arrays of one shape, such as the slits of a map, keep that shape under a new axis."""
    for path, array in zip(paths, arrays, strict=True):
        if array.shape[-1] != arrays[0].shape[-1]:
            raise ValueError(
                f"{path} has {array.shape[-1]} features, but {paths[0]} has {arrays[0].shape[-1]}"
            )
    if len(arrays) == 1:
        return arrays[0]
    if len({array.shape for array in arrays}) == 1:
        return np.stack(arrays)
    return np.concatenate([array.reshape(-1, array.shape[-1]) for array in arrays])


def _check_options(options: Namespace) -> None:
    outputs = [(options.plot, FIGURE_SUFFIXES), (options.output, LOCAL_WRITERS)]
    check_outputs(outputs, options.files, options.overwrite)
    if options.k_max is not None and options.plot is None:
        raise ValueError("--k-max sets where the drawn curve ends, so it needs --plot")
    for name, least in {"k": 3, "k_max": 3, "seed": 0, "threads": 1}.items():
        if getattr(options, name) is not None:
            whole_number("--" + name.replace("_", "-"), getattr(options, name), least)


def _draw(
    samples: NDArray[Any], estimate: MLEEstimate, options: Namespace, settings: dict[str, Any]
) -> None:
    from ..plot import mark_estimate, new_figure

    k_max = options.k_max or max(affordable_k(estimate.n_queries), estimate.k)
    with progress_bar("curve") as progress, collected_warnings():  # the estimate gave the same
        k_max = min(k_max, estimate.n_samples - 1)
        curve = mle_curve(samples, k_max, progress=progress, **settings)
    first, *others = options.files
    name = first.name + (f" and {len(others)} more" if others else "")
    title = f"{name}: {estimate.n_samples:,} rows of {samples.shape[-1]} features"
    figure, (curve_ax, local_ax) = new_figure(2, title)
    mark_estimate(curve.plot(curve_ax), estimate.k, estimate.dimension)
    estimate.plot(local_ax)
    save_figure(figure, options.plot)


def run(options: Namespace) -> None:
    _check_options(options)
    arrays = [_read_samples(path, options.key, options.axis) for path in options.files]
    samples = _join(options.files, arrays)
    settings = {"sample": options.sample, "rng": options.seed, "n_threads": options.threads}
    with progress_bar("neighbours") as progress:
        estimate = mle(samples, options.k, average=options.average, progress=progress, **settings)
    if options.output:
        write_local(options.output, estimate.local, estimate.to_dict())
    if options.plot:
        _draw(samples, estimate, options, settings)
    sampled = estimate.n_queries < estimate.n_samples
    lines = [
        f"dimension  {describe(estimate)}",
        f"estimator  maximum likelihood, k = {estimate.k}, {estimate.average} average",
        f"rows       {estimate.n_samples:,} used, {estimate.n_duplicates:,} repeats, "
        f"{estimate.n_invalid:,} invalid" + f"; {estimate.n_queries:,} queried" * sampled,
        f"features   {samples.shape[-1]}",
        *(f"saved      {path}" for path in (options.plot, options.output) if path),
    ]
    report(estimate.to_dict(), lines, options.json)
