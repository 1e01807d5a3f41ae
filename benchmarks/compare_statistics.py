"""The parts of `benchmarks.compare` for correlations and surveys."""

import json
import resource
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from astropy.io import fits

import fastid

from .timing import print_header, print_row, timed

CLASS_COUNTS = {"alpha": 50, "beta": 192, "beta-gamma": 130, "beta-gamma-delta": 52}


def compare_correlations(names):
    from sklearn.cross_decomposition import CCA

    rng = np.random.default_rng(0)
    print_header("Rows x columns", "Call", "fastid (ms)", "Beside", "Its time (ms)", "Ratio")
    for n_rows, n_columns in ((1_000_000, 18), (2000, 18), (200_000, 50), (20_000, 600)):
        Z = rng.normal(size=(n_rows, n_columns)) @ rng.normal(size=(n_columns, n_columns))
        X, Y = map(np.ascontiguousarray, np.hsplit(Z, 2))
        calls = {
            "partial_correlation": partial(fastid.partial_correlation, Z),
            "cca": partial(fastid.cca, X, Y),
            "pca_dimension": partial(fastid.pca_dimension, Z),
        }
        rivals = dict.fromkeys(calls, ("`np.cov`", timed(partial(np.cov, Z, rowvar=False), 1)[0]))
        ours = {name: timed(call, 1)[0] for name, call in calls.items()}
        lines = list(rivals.items())
        if n_columns == 18:
            lines.append(("cca", ("scikit-learn's, 1 pair", timed(partial(CCA(1).fit, X, Y))[0])))
        for name, (rival, theirs) in lines:
            print_row(f"{n_rows:,} x {n_columns}", f"`{name}`", f"{1e3 * ours[name]:.3g}", rival,
                      f"{1e3 * theirs:.3g}", f"**{theirs / ours[name]:.1f}**")  # fmt: skip
    print_header("`hellinger`, 999 permutations", "Seconds")
    for shapes in (((242,), (182,)), ((1000, 5), (500, 5)), ((20_000,), (20_000,))):
        samples = (rng.normal(size=shape) for shape in shapes)
        print_row(
            " and ".join(map(str, shapes)), f"{timed(partial(fastid.hellinger, *samples))[0]:.3g}"
        )


def write_regions(folder):
    """The paper's 424 regions, as rows of a table. Larger spots go with more complex classes."""
    rng, rows = np.random.default_rng(0), []
    header = fits.Header({"CDELT1": 1.98, "CDELT2": 1.98, "INSTRUME": "MDI"})
    for rank, (name, count) in enumerate(CLASS_COUNTS.items()):
        for _ in range(count):
            radius = rng.uniform(12, 30) + 5 * rank
            # Drawn on a finer grid than the header says, which makes it the paper's size.
            images = fastid.datasets.active_region(pixel_scale=1.6, spot_radius=radius, rng=rng)
            paths = [f"{len(rows)}{kind}.fits" for kind in "cm"]
            for path, image in zip(paths, images, strict=False):
                fits.writeto(folder / path, image.astype(np.float32), header)
            rows.append(",".join([*paths, name]))
    return rng.permutation(rows)


def compare_survey(names):
    print_header("Regions", "Patches", "Seconds", "Run again (s)", "Peak memory (GB)")
    with TemporaryDirectory() as name:
        folder = Path(name)
        rows = write_regions(folder)
        for count in (106, 212, 424):
            table, seconds = folder / "table.csv", []
            table.write_text("\n".join(["continuum,magnetogram,class", *rows[:count]]))
            command = [sys.executable, "-m", "fastid", "survey", table, "--json", "--output"]
            for _ in range(2):
                start = time.perf_counter()
                done = subprocess.run(
                    [*command, folder / str(count)], capture_output=True, check=True
                )
                seconds.append(f"{time.perf_counter() - start:.3g}")
            pooled = [line for line in json.loads(done.stdout)["table2"] if line["group"] == "all"]
            n_patches = sum(line["count"] for line in pooled if line["measure"] == "knn_pooled")
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9
            print_row(count, f"{n_patches:,}", *seconds, f"{peak:.2f}")
