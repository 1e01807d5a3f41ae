"""Simulates the table behind `Calibration.tabulated`: python -m benchmarks.danco_table"""

import numpy as np

from fastid.estimators.danco import TABLE, TABLE_K, draw_ball, measure_balls
from fastid.estimators.sets import ManySets, find_sets
from fastid.io import write_arrays

SIZES = [20, 30, 50, 100, 200, 400, 1000, 2000, 5000]
N_DIMENSIONS = 100
POINTS = 60_000  # for each entry


def mean_statistics(size, dimension, rng):
    balls = draw_ball(POINTS, dimension, rng)
    if size > 400:
        parts = [find_sets(ball, "euclidean", -1, None) for ball in np.split(balls, POINTS // size)]
    else:
        lists = np.arange(POINTS, dtype=np.int32).reshape(-1, size)
        parts = [ManySets(find_sets(balls, "euclidean", -1, None).rows, 0, None, lists)]
    return np.vstack([measure_balls(part, TABLE_K) for part in parts]).mean(axis=0)


def main():
    rng = np.random.default_rng(0)
    table = [[mean_statistics(n, d + 1, rng) for d in range(N_DIMENSIONS)] for n in SIZES]
    write_arrays(TABLE, {"sizes": SIZES, "statistics": np.float32(table)}, overwrite=True)


if __name__ == "__main__":
    main()
