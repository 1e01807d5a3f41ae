"""The analyses of spectra, and the data sets and their synthesis."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

import numpy as np

from fastid import datasets, spectra, synthesis

from . import cases

CURVE = {"k_max": 30}
WAVELENGTHS = np.linspace(6302.2, 6302.8, 60)


class Analyses(cases.Cases):
    CALLS: ClassVar = {
        "assess": lambda g: spectra.assess(g.models, stokes="V"),
        "check_model": lambda g: spectra.check_model(g.models, 9, stokes="I"),
        "noise_level": lambda g: spectra.noise_level(g.models.stokes[:, 0]),
        "by_stokes": lambda g: spectra.by_stokes(g.models, **CURVE),
        "by_components": lambda g: spectra.by_components(g.models, "V", **CURVE),
        "by_noise": lambda g: spectra.by_noise(g.models, "V", rng=0, **CURVE),
        "by_lines": lambda g: spectra.by_lines(g.pair, "V", **CURVE),
        "spectra.compare": lambda g: spectra.compare(g.pair, "V", rng=0, **CURVE),
        "Database build": lambda g: spectra.Database(g.models, g.models.parameters),
        "Database match": lambda g: g.database.match(g.models.stokes),
        "Database one match": lambda g: g.database.match(g.models.stokes[0]),
        "read text": lambda g: spectra.read(g.table),
    }

    def prepare(self, call, large):
        n = 8000 if large else 300
        self.models = datasets.stokes_profiles(n, n_wavelengths=60, noise=1e-3, rng=0)
        self.pair = {"blue": self.models.stokes[..., :30], "red": self.models.stokes[..., 30:]}
        if "match" in call:
            self.database = spectra.Database(self.models, self.models.parameters)
        if "read" in call:
            self.folder = TemporaryDirectory()
            self.table = Path(self.folder.name, "profiles.csv")
            np.savetxt(self.table, self.models.stokes[:, 0], "%.6f", ",")


def milne_eddington(group):
    synthesis.milne_eddington(
        WAVELENGTHS, synthesis.FE_6302, field=group.fields, inclination=45, azimuth=30, velocity=0,
        doppler_width=0.03, damping=0.2, eta0=10, s0=0.2, s1=0.8,
    )  # fmt: skip


class Synthesis(cases.Cases):
    CALLS: ClassVar = {
        "cube": lambda g: datasets.cube(50 * g.n, 5, n_features=20, noise=0.01, rng=0),
        "gaussian": lambda g: datasets.gaussian(50 * g.n, 5, rng=0),
        "sphere": lambda g: datasets.sphere(50 * g.n, 5, rng=0),
        "swiss_roll": lambda g: datasets.swiss_roll(50 * g.n, rng=0),
        "shifted_profiles": lambda g: datasets.shifted_profiles(g.n, rng=0),
        "stokes_profiles": lambda g: datasets.stokes_profiles(g.n, rng=0),
        "lte_profiles": lambda g: datasets.lte_profiles(g.n // 25, rng=0),
        "milne_eddington": milne_eddington,
        "hsra": lambda g: synthesis.hsra(field=g.fields),
        "lte": lambda g: synthesis.lte(WAVELENGTHS, synthesis.FE_6302, g.atmosphere),
    }

    def prepare(self, call, large):
        self.n = 2500 if large else 50
        self.fields = np.linspace(0, 2000, self.n)
        self.atmosphere = synthesis.hsra(field=self.fields[::5], inclination=60)
