"""The peers' searches, each as a function that builds and returns a query function.

A query function takes row numbers, and gives the k + 1 nearest rows to each.
"""

import faiss
import numpy as np
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors

PYKDTREE_MOST_COLUMNS = 127


def faiss_flat(X, k, n_threads):
    single = np.ascontiguousarray(X, np.float32)
    return lambda rows: faiss.knn(single[rows], single, k + 1)[1]


def scikit_learn(X, k, n_threads):
    search = NearestNeighbors(n_neighbors=k + 1, n_jobs=n_threads).fit(X)
    return lambda rows: search.kneighbors(X[rows])[1]


def ckdtree(X, k, n_threads):
    tree = cKDTree(X)
    return lambda rows: tree.query(X[rows], k + 1, workers=n_threads)[1]


def pykdtree(X, k, n_threads):
    tree = KDTree(X)
    return lambda rows: tree.query(X[rows], k + 1)[1]


def recipe(X, k, n_threads):
    """What an expert would write: rotate onto principal axes, then query in tree order."""
    centred = X - X.mean(axis=0)
    rotated = centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
    tree = cKDTree(rotated)

    def query(rows):
        return tree.query(rotated[tree.indices[rows]], k + 1, workers=n_threads)[1]

    query.order = tree.indices
    return query


def libraries(n_columns):
    found = {"faiss": faiss_flat, "scikit-learn": scikit_learn, "cKDTree": ckdtree}
    return found | ({"pykdtree": pykdtree} if n_columns <= PYKDTREE_MOST_COLUMNS else {})


def numpy_curve(X):
    """Both MLE curves at every k, by Gram matrix, sort and cumulative sum, in place."""
    centred = X - X.mean(axis=0)
    squared = centred @ centred.T
    norms = squared.diagonal().copy()
    squared *= -2
    squared += norms
    squared += norms[:, None]
    squared.sort(axis=1)
    sums, k = np.log(squared[:, 1:]), np.arange(1, len(X))
    running = sums.cumsum(axis=1)
    sums *= k
    sums -= running
    sums, k = sums[:, 2:], k[2:]
    return 2 * (k - 1) / sums.mean(axis=0), 2 * (k - 2) * (1 / sums).mean(axis=0)
