"""Patches, the estimators that are used on them, and whole regions."""

import fastid
from fastid import regions


class Region:
    params = ([2.0, 0.5],)
    param_names = ("pixel_scale",)
    timeout = 300

    def setup(self, pixel_scale):
        self.images = fastid.datasets.active_region(pixel_scale=pixel_scale, rng=0)[:2]

    def time_patches(self, pixel_scale):
        fastid.extract_patches(self.images)

    def time_sunspot_masks(self, pixel_scale):
        regions.sunspot_masks(self.images[0], pixel_scale=pixel_scale)

    def time_magnetic_mask(self, pixel_scale):
        regions.magnetic_mask(self.images[1], pixel_scale=pixel_scale)

    def time_analyze(self, pixel_scale):
        regions.analyze(*self.images, pixel_scale=pixel_scale)


class Graphs:
    params = ([1000, 27_000],)
    param_names = ("n_rows",)

    def setup(self, n_rows):
        continuum, field, *_ = fastid.datasets.active_region(rng=0)
        self.X = fastid.extract_patches([continuum, field / 500])[:n_rows]

    def time_exact(self, n_rows):
        fastid.graph_length(self.X)

    def time_bootstrap(self, n_rows):
        fastid.graph_length(self.X, replicates=10, rng=0)

    def time_open(self, n_rows):
        fastid.local_dimension(self.X)

    def time_closed(self, n_rows):
        fastid.local_dimension(self.X, edges="closed")

    def time_local_pca(self, n_rows):
        fastid.local_dimension(self.X, estimator="pca")

    def time_pca(self, n_rows):
        fastid.pca_dimension(self.X)
