"""The bias of the graph-length estimators, and the MDI regions under other settings.

python -m benchmarks.bias
"""

import numpy as np

import fastid
from fastid import datasets, regions

from .suite.workloads import real_file
from .timing import print_header, print_row

DIMENSIONS = (1, 2, 3, 5, 8, 12)
NOAA = {9885: (366, 649), 9884: (572, 406), 9886: (246, 650), 9887: (193, 563)}  # pixels
FORMS = {
    "global": lambda X: fastid.graph_length(X).dimension,
    "open": lambda X: fastid.local_dimension(X).dimension,
    "closed": lambda X: fastid.local_dimension(X, edges="closed").dimension,
}
CHANGES = [{}, {"field_unit": 250}, {"field_unit": 1000}, {"edges": "open"}, {"neighborhood": 50}]


def numbered_regions(**settings):
    files = (real_file(f"mdi/fd_{name}.fits") for name in ("Ic_6h_01d", "M_96m_01"))
    result = regions.analyze(*files, **settings)
    return {name: result.regions[result.numbers[y, x] - 1] for name, (x, y) in NOAA.items()}


if __name__ == "__main__":
    print_header("Manifold", "Form", *DIMENSIONS)
    for make in (datasets.cube, datasets.gaussian, datasets.sphere):
        for name, estimate in FORMS.items():
            values = [[estimate(make(3000, m, n_features=18, rng=seed)) for seed in range(10)]
                      for m in DIMENSIONS]  # fmt: skip
            print_row(make.__name__, name, *(f"{mean:.1f}" for mean in np.mean(values, axis=1)))
    for change in CHANGES:
        print_header(change or "Defaults", "Part", "Pixels", "k-NN", "PCA 97%", "PCA 98%")
        for name, region in numbered_regions(**change).items():
            for part in ("sunspot", "fragments"):
                p = getattr(region, part)
                knn = f"{p.knn_mean:.1f} ± {p.knn_std:.1f}"
                print_row(name, part, p.n_pixels, knn, p.pca97, p.pca98)
