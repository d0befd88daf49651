import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, make_blobs, make_circles

from cancerdash.errors import InputError
from cancerdash.methods.clustering import NOISE, Clustering, dbscan, default_radius, k_means, spectral


def test_k_means_on_raw_wdbc_agrees_as_gupta_reports():
    X, y = load_breast_cancer(return_X_y=True)
    result = Clustering.of(X, k_means(X, 2), y)
    assert result.agreement == pytest.approx(0.854, abs=0.001)
    assert (result.clusters == y).mean() == result.agreement == np.trace(result.counts) / len(y)


def test_spectral_clustering_parts_rings_that_k_means_cannot():
    X, y = make_circles(300, noise=0.04, factor=0.4, random_state=0)
    assert Clustering.of(X, spectral(X, 2), y).rand == 1
    assert Clustering.of(X, k_means(X, 2), y).rand < 0.05


@pytest.mark.parametrize("unit", [0.001, 1000])
def test_the_default_radius_finds_blobs_and_counts_outliers_in_any_unit(unit):
    X, y = make_blobs(300, centers=[(0, 0), (12, 0), (0, 12)], random_state=0)
    X[:3] = [(20, 20), (-15, 3), (4, -16)]
    result = Clustering.of(X, dbscan(X * unit, default_radius(X * unit)), y)
    assert (result.number, result.clusters[:3].tolist()) == (3, [NOISE] * 3)
    assert result.agreement == pytest.approx(1 - result.noise / 300) and result.noise < 15
    assert result.silhouette > 0.7


def test_all_noise_agrees_with_nothing():
    X, y = make_blobs(30, random_state=0)
    result = Clustering.of(X, dbscan(X, 1e-6), y)
    assert (result.number, result.noise, result.agreement) == (0, 30, 0)
    assert np.isnan(result.silhouette)


def test_more_clusters_than_rows_are_refused():
    with pytest.raises(InputError, match="fewer clusters"):
        k_means(np.ones((9, 2)), 2)
