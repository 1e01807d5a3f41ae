"""The part of `benchmarks.compare` for calls from C."""

import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import fastid
from fastid import embedding

from .suite import workloads
from .timing import print_header, print_row, timed


def compare_embedding(names):
    queries = ["One query from C (µs)", "In 32s", "Of one row", "From Python", "Python less C"]
    print_header("Data", "N x D", "`mle`, C / Python", *queries)
    with TemporaryDirectory() as folder:
        program, stored = Path(folder, "timer"), Path(folder, "rows.bin")
        source = Path(__file__).with_name("embedding.c")
        flags = *embedding.compile_flags(), *embedding.link_flags(), "-lm"
        subprocess.run(["cc", "-O2", "-o", program, source, *flags], check=True)
        for name in names or ("swiss_roll", "gaussian", "hinode", "stokes_i"):
            X = np.random.default_rng(0).permutation(workloads.load(name)[0])
            X.tofile(stored)
            command, runs = [program, stored, *map(str, X.shape)], []
            index, some = fastid.Index(X[:-1024]), list(X[-1024:])
            for _ in range(5):
                from_c = subprocess.run(command, capture_output=True, check=True).stdout.split()
                each = timed(lambda: [index.query(q, 1) for q in some], 1, 30)[0] / 1024  # noqa: B023
                runs.append([timed(partial(fastid.mle, X))[0], each, *map(float, from_c)])
            python, each, c, one, *others = np.min(runs, axis=0)
            cells = (f"{1e6 * seconds:.2f}" for seconds in (one, *others, each, each - one))
            print_row(name, "{:,} x {}".format(*X.shape), f"{c / python:.2f}", *cells)
