"""Plain, slow NumPy versions of what fastid computes."""

from fractions import Fraction
from functools import cache
from math import comb

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist
from scipy.special import poch


def knn(X, k, Q=None):
    X = np.ascontiguousarray(X, np.float64)
    queries = X if Q is None else np.ascontiguousarray(Q, np.float64)
    distances, indices = np.empty((len(queries), k)), np.empty((len(queries), k), int)
    for row, query in enumerate(queries):
        squared = ((X - query) ** 2).sum(axis=1)
        if Q is None:
            squared[row] = np.inf
        indices[row] = np.argsort(squared, kind="stable")[:k]
        distances[row] = np.sqrt(squared[indices[row]])
    return distances, indices


def log_sums(X, k):
    """For each of the distinct rows, the sum over j < k of log(T_k / T_j)."""
    distances, _ = knn(X, k)
    return np.log(distances[:, -1:] / distances[:, :-1]).sum(axis=1)


def all_log_sums(X, k_max):
    """The same in columns, for k = 3 to k_max."""
    logs = np.log(knn(X, k_max)[0])
    return np.array([(logs[:, [k]] - logs[:, :k]).sum(axis=1) for k in range(2, k_max)]).T


def mle(X, k):
    """Eq. 3 for each row, eq. 4 and eq. 5."""
    sums = log_sums(X, k)
    return (k - 2) / sums, np.mean((k - 2) / sums), (k - 1) / sums.mean()


def sorted_distances(X):
    return np.sort(cdist(X, X), axis=1)[:, 1:]


def graph_length(X, k, gamma=1):
    return (sorted_distances(X)[:, :k] ** gamma).sum()


def default_sizes(n):
    return np.rint(np.linspace(n / 2, n, 5)).astype(int)


@cache
def rank_weights(n, p, k):
    """The chance that a point and its j-th neighbour make an edge, for every j."""

    def few_nearer(j):
        ways = (comb(j - 1, t) * comb(n - 1 - j, p - 2 - t) for t in range(k))
        return Fraction(sum(ways), comb(n - 2, p - 2))

    both = Fraction(p * (p - 1), n * (n - 1))
    return np.array([float(both * few_nearer(j)) for j in range(1, n)])


def mean_edges(X, sizes, k, gamma=1):
    """Each point's share of the mean graph length at each size, with no rank left out."""
    weights = np.array([rank_weights(len(X), int(p), k) for p in sizes])
    return sorted_distances(X) ** gamma @ weights.T


def fit_growth(sizes, lengths, most, gamma=1):
    """The least-squares dimension: continuous, and whole."""

    def misfit(m):
        shape = sizes / poch(sizes, gamma / m)
        return np.sum((lengths - shape * (shape @ lengths) / (shape @ shape)) ** 2)

    best = minimize_scalar(lambda s: misfit(1 / s), bounds=(1e-3, 2), options={"xatol": 1e-10})
    return 1 / best.x, min(range(1, most + 1), key=misfit)


def neighborhoods(X, size):
    return np.column_stack([np.arange(len(X)), knn(X, size - 1)[1]])


def local_graph_dimension(X, size, edges, k=5, gamma=1):
    """Each row's continuous and whole estimate."""
    sizes = default_sizes(size if edges == "closed" else len(X))
    if edges == "closed":
        sums = [mean_edges(X[rows], sizes, k, gamma).sum(axis=0) for rows in neighborhoods(X, size)]
    else:
        sums = mean_edges(X, sizes, k, gamma)[neighborhoods(X, size)].sum(axis=1)
    return np.transpose([fit_growth(sizes, lengths, X.shape[1], gamma) for lengths in sums])


def vote(values, lists):
    return np.array([np.bincount(values[rows].astype(int)).argmax() for rows in lists])


def l1_depth(X):
    steps = X[None] - X[:, None]
    lengths = np.linalg.norm(steps, axis=2, keepdims=True)
    pulls = (steps / np.where(lengths, lengths, 1)).sum(axis=1)
    return 1 - np.maximum(np.linalg.norm(pulls, axis=1) - 1, 0) / len(X)


def patches(images, size, mask=None, stride=1):
    half = size // 2
    windows = [sliding_window_view(image, (size, size))[::stride, ::stride] for image in images]
    rows = np.hstack([window.reshape(-1, size * size) for window in windows])
    keep = np.isfinite(rows).all(axis=1)
    if mask is not None:
        keep &= mask[half : len(mask) - half : stride, half : mask.shape[1] - half : stride].ravel()
    return rows[keep]
