"""How often each test calls two independent smooth images correlated, at a nominal 5%.

python -m benchmarks.false_alarms
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.ndimage import gaussian_filter

import fastid
from fastid import stats

from .timing import print_header, print_row

N_TRIALS = 1000


def smooth_image(side, sigma, rng):
    """Cut from a larger one, so that it is not periodic, with 10% noise."""
    image = gaussian_filter(rng.normal(size=(side + 32, side + 32)), sigma)[16:-16, 16:-16]
    return image / image.std() + 0.1 * rng.normal(size=image.shape)


def trial(side, radius, sigma, size, seed):
    rng = np.random.default_rng(seed)
    images = smooth_image(side, sigma, rng), smooth_image(side, sigma, rng)
    mask, area = np.hypot(*(np.indices((side, side)) - side / 2)) < radius, size * size
    patches = fastid.extract_patches(images, size, mask)
    analytic = fastid.cca(*np.hsplit(patches, 2), test="roy")
    shifted = stats.correlate_images(*images, size, mask, rng=rng, n_threads=1)
    return (
        analytic.correlations[0] > analytic.pairwise_threshold,
        analytic.pvalues[0] <= 0.05,
        fastid.partial_correlation(patches).significant[:area, area:].any(),
        shifted.cca.pvalues[0] <= 0.05,
        shifted.partial.significant[:area, area:].any(),
    )


def pooled_trial(n_regions, seed):
    rng, pool = np.random.default_rng(seed), stats.Pool(18)
    for side in rng.integers(12, 48, n_regions):
        images = smooth_image(side, 2, rng), np.abs(smooth_image(side, 2, rng))
        pool.add(stats.Moments.of_rows(fastid.extract_patches(images)))
    found = pool.correlate()
    return found.cca.pvalues[0] <= 0.05, found.partial.significant[:9, 9:].any()


if __name__ == "__main__":
    tests = "Paper's, ρ₁", "Roy", "Analytic, partial", "**Shift, ρ₁**", "**Shift, partial**"
    print_header("Image", "Patch", "σ", *tests)
    with ThreadPoolExecutor(2) as threads:
        for name, side, radius, size in (
            ("48 x 48", 48, 99, 3), ("48 x 48", 48, 99, 5), ("Disc of 300 pixels", 80, 10, 3),
        ):  # fmt: skip
            for sigma in (0, 1, 2, 4) if size == 3 else (2,):
                cases = [(side, radius, sigma, size, seed) for seed in range(N_TRIALS)]
                rates = np.mean(list(threads.map(trial, *zip(*cases, strict=True))), axis=0)
                print_row(name, size, sigma, *(f"{rate:.1%}" for rate in rates))
        print_header("Regions pooled", "ρ₁", "Partial")
        for count in (10, 50):
            rates = np.mean(list(threads.map(pooled_trial, [count] * N_TRIALS, range(N_TRIALS))), 0)
            print_row(count, *(f"{rate:.1%}" for rate in rates))
