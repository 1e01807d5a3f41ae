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
