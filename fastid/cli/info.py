"""Show the version, and the threads and instruction set in use."""

from argparse import ArgumentParser, Namespace

from .. import __version__
from .._ext import job, kernels
from .report import report


def add_arguments(parser: ArgumentParser) -> None:
    """This command has none of its own."""


def run(options: Namespace) -> None:
    fields = {
        "version": __version__,
        "openmp": job.has_openmp,
        "threads": job.default_threads(),
        "instruction_set": kernels.current(),
        "instruction_sets": kernels.available(),
    }
    lines = [
        f"fastid {__version__}",
        f"OpenMP:           {'yes' if job.has_openmp else 'no (built without it)'}",
        f"threads:          {fields['threads']}",
        f"instruction set:  {kernels.current()} (FASTID_SIMD: {', '.join(kernels.available())})",
    ]
    report(fields, lines, options.json)
