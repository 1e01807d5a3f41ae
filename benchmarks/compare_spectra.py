"""The parts of `benchmarks.compare` for synthesis, look-up and the command line."""

import resource
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import faiss
import numpy as np
from astropy.io import fits

from fastid import datasets, spectra

from .timing import print_header, print_row, timed


def compare_lookup(names):
    models = datasets.stokes_profiles(200_000, n_wavelengths=112, rng=0)
    observed = datasets.stokes_profiles(100_000, n_wavelengths=112, noise=1e-3, rng=1).stokes
    print_header("Components", "Queries", "fastid", "faiss", "Ratio")
    for n_components in map(int, names) if names else (12, None):
        database = spectra.Database(models, models.parameters, n_components=n_components)
        flat = faiss.IndexFlatL2(count := database.coefficients.shape[1])
        flat.add(database.coefficients.astype(np.float32))
        queries = database.project(observed).astype(np.float32)
        ours, found = timed(partial(database.match, observed))
        theirs, (_, indices) = timed(partial(flat.search, queries[:20_000], 1))
        if np.mean(indices == found.indices[:20_000]) < 0.99:
            sys.exit("faiss finds other matches")
        print_row(
            count,
            "100,000",
            f"{ours:.3g} s",
            f"~{5 * theirs:.3g} s",
            f"**{5 * theirs / ours:.1f}**",
        )
        ours = timed(lambda d=database: [d.match(profile) for profile in observed[:500]])[0]
        theirs = timed(lambda f=flat, q=queries: [f.search(row[None], 1) for row in q[:500]])[0]
        print_row(
            count,
            "One",
            f"{2e3 * ours:.3g} µs",
            f"{2e3 * theirs:.0f} µs",
            f"**{theirs / ours:.1f}**",
        )


def compare_spectra(names):
    def command(*arguments):
        return partial(
            subprocess.run, [sys.executable, *arguments], capture_output=True, check=True
        )

    print_header("Task", "Seconds", "Peak memory (MB)")
    with TemporaryDirectory() as name:
        folder = Path(name)
        stokes = datasets.stokes_profiles(1000, n_wavelengths=112, noise=1e-3, rng=0).stokes
        fits.writeto(folder / "slit.fits", stokes.astype(np.float32))
        seconds = timed(command("-m", "fastid", "mle", folder / "slit.fits"), 4)[0]
        print_row("`fastid mle`, 1,000 x 4 x 112 in FITS", f"{seconds:.2f}", "")
        cube = np.lib.format.open_memmap(folder / "cube.npy", "w+", np.float32, (500, 500, 4, 112))
        for y, row in enumerate(cube):
            row[:] = datasets.stokes_profiles(500, n_wavelengths=112, noise=1e-3, rng=y).stokes
        cube.flush()
        del cube, row
        seconds = timed(command("-m", "fastid", "mle", folder / "cube.npy"), most_runs=1)[0]
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
        print_row("`fastid mle`, 500 x 500 x 4 x 112 (448 MB)", f"{seconds:.3g}", f"{peak:.0f}")
        seconds = timed(partial(datasets.lte_profiles, 10_000, rng=0))[0]
        print_row("10,000 LTE profiles of five lines", f"{seconds:.3g}", "")
        script = Path(__file__).parent.parent / "examples/asensio_ramos_2007.py"
        print_row("The figure script", f"{timed(command(script, folder))[0]:.3g}", "")
