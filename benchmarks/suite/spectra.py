"""Synthesis, the noise verdict and the look-up."""

from fastid import datasets, spectra


class Profiles:
    params = ([500, 20_000],)
    param_names = ("n_profiles",)
    timeout = 300

    def setup(self, n_profiles):
        self.models = datasets.stokes_profiles(n_profiles, n_wavelengths=112, noise=1e-3, rng=0)
        self.database = spectra.Database(self.models, self.models.parameters)

    def time_assess(self, n_profiles):
        spectra.assess(self.models, stokes="V")

    def time_match(self, n_profiles):
        self.database.match(self.models.stokes)

    def time_match_one(self, n_profiles):
        self.database.match(self.models.stokes[0])

    def time_lte(self, n_profiles):
        datasets.lte_profiles(n_profiles // 50, rng=0)
