"""Plain, slow NumPy versions of what fastid computes."""

import numpy as np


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


def mle(X, k):
    """Eq. 3 for each row, eq. 4 and eq. 5, for distinct rows."""
    distances, _ = knn(X, k)
    sums = np.log(distances[:, -1:] / distances[:, :-1]).sum(axis=1)
    return (k - 2) / sums, np.mean((k - 2) / sums), (k - 1) / sums.mean()
