"""The command line, and what it costs to start."""

from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from typing import ClassVar

import numpy as np
from astropy.io import fits

from fastid import datasets
from fastid.cli import main

from . import cases

LINES = {
    "fastid mle": "mle profiles.fits",
    "fastid mle with files": "mle profiles.fits --stokes V --plot a.png --output a.npz --overwrite",
    "fastid compare": "compare profiles.fits --stokes V",
    "fastid region": "region c.fits m.fits",
    "fastid survey": "survey table.csv --output out --no-figures",
}


def run(line, group):
    with chdir(group.folder.name), redirect_stdout(StringIO()), redirect_stderr(StringIO()) as said:
        if main(line.split()):
            raise RuntimeError(said.getvalue())
        rmtree("out", ignore_errors=True)


class Commands(cases.Cases):
    CALLS: ClassVar = {name: partial(run, line) for name, line in LINES.items()}

    def prepare(self, call, large):
        self.folder, scale = TemporaryDirectory(), 1.0 if large else 4.0
        folder = Path(self.folder.name)
        models = datasets.stokes_profiles(8000 if large else 300, n_wavelengths=60, rng=0)
        fits.writeto(folder / "profiles.fits", models.stokes.astype(np.float32))
        header = fits.Header({"CDELT1": scale, "CDELT2": scale})
        images = datasets.active_region(pixel_scale=scale, rng=0)
        for name, image in zip("cm", images, strict=False):
            fits.writeto(folder / f"{name}.fits", image, header)
        (folder / "table.csv").write_text("continuum,magnetogram\nc.fits,m.fits")


class Start:
    """Each in a new interpreter."""

    repeat = (3, 5, 2.0)
    RUN = """
        import contextlib, io, tempfile
        from fastid.cli import main
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            with contextlib.redirect_stdout(io.StringIO()):
                assert not main({!r}.split())
    """

    def timeraw_import(self):
        return "import fastid", "import numpy"

    def timeraw_import_adapter(self):
        return "from fastid import skdim", "import sklearn.base"

    def timeraw_info(self):
        return self.RUN.format("info")

    def timeraw_config(self):
        return self.RUN.format("config --cflags")

    def timeraw_demo(self):
        return self.RUN.format("demo")
