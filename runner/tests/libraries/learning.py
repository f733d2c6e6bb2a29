"""oneDAL on the GPU through scikit-learn-intelex, checked against numpy. It may not fall back to the host."""
# mypy: disable-error-code="import-not-found"

from functools import partial

import numpy as np
from sklearnex import (
    basic_statistics,
    cluster,
    config_context,
    decomposition,
    ensemble,
    linear_model,
    neighbors,
)

from cases import main

centres = np.array([[0, 0, 0, 0], [9, 9, 0, 0], [0, 9, 9, 9]], "f4")
labels = np.arange(150) % 3
X = (centres[labels] + np.random.default_rng(1).normal(0, 0.4, (150, 4))).astype("f4")
close = partial(np.testing.assert_allclose, rtol=2e-3, atol=2e-3)


def kmeans() -> None:
    model = cluster.KMeans(3, init=X[:3], n_init=1).fit(X)
    close(model.cluster_centers_, [X[labels == label].mean(0) for label in range(3)])


def dbscan() -> None:
    close(cluster.DBSCAN(eps=2.5, min_samples=3).fit(X).labels_, labels)


def pca() -> None:
    model = decomposition.PCA(2, svd_solver="covariance_eigh").fit(X)
    close(model.explained_variance_, np.linalg.eigvalsh(np.cov(X.T))[:1:-1])


def linear() -> None:
    weights = np.array([1, -2, 3, 0.5], "f4")
    close(linear_model.LinearRegression().fit(X, X @ weights + 1).coef_, weights)


def knn() -> None:
    close(neighbors.KNeighborsClassifier(3, algorithm="brute").fit(X, labels).predict(centres), [0, 1, 2])


def forest() -> None:
    model = ensemble.RandomForestClassifier(4, max_depth=4, random_state=0).fit(X, labels)
    close(model.predict(centres), [0, 1, 2])


def statistics() -> None:
    found = basic_statistics.BasicStatistics().fit(X)
    close([found.mean_, found.max_], [X.mean(0), X.max(0)])


with config_context(target_offload="gpu:0", allow_fallback_to_host=False, allow_sklearn_after_onedal=False):
    main({case.__name__: case for case in (kmeans, dbscan, pca, linear, knn, forest, statistics)})
