"""Finding groups of similar rows without the outcome, and seeing afterwards how well they match it."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import DBSCAN, KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.neighbors import NearestNeighbors, kneighbors_graph

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.words import count

NOISE = -1
CORE_ROWS = 5  # within the radius of a row, itself included, for DBSCAN to grow a cluster from it
GRAPH_NEIGHBOURS = 10


def k_means(values: Array, clusters: int) -> Array:
    _check_rows(values, clusters)
    return KMeans(clusters, n_init=10, random_state=0).fit_predict(values)


def spectral(values: Array, clusters: int) -> Array:
    _check_rows(values, clusters + 1)
    graph = kneighbors_graph(values, min(GRAPH_NEIGHBOURS, len(values) // 2)).toarray()
    # A faint link between all rows keeps the graph in one piece, as the method needs.
    affinity = (graph + graph.T) / 2 + 1e-3 / len(values)
    return SpectralClustering(clusters, affinity="precomputed", random_state=0).fit_predict(affinity)


def dbscan(values: Array, radius: float) -> Array:
    return DBSCAN(radius, min_samples=CORE_ROWS).fit_predict(values)


def default_radius(values: Array) -> float:
    """The knee of the sorted distances at which rows become cores: past it lie the outliers (Ester et al. 1996)."""
    reach = np.sort(NearestNeighbors(n_neighbors=min(CORE_ROWS, len(values))).fit(values).kneighbors(values)[0][:, -1])
    below_chord = (np.linspace(reach[0], reach[-1], len(reach)) - reach)[len(reach) // 2 :]
    return max(float(reach[len(reach) // 2 + below_chord.argmax()]) * 1.001, 1e-6)


def _check_rows(values: Array, least: int) -> None:
    if (distinct := len(np.unique(values, axis=0))) < least:
        raise InputError(f"The table has only {count(distinct, 'distinct row')}. Ask for fewer clusters.")


@dataclass(frozen=True, eq=False)
class Clustering:
    """Clusters are numbered to match the classes where they can, so that they share their colours."""

    clusters: Array  # for each row; NOISE for one in no cluster
    counts: Array  # (classes, clusters)
    silhouette: float  # of the rows that are in a cluster
    rand: float  # adjusted, with the noise as one more group
    agreement: float  # the share of rows in their class's cluster, under the best pairing; noise never agrees

    @classmethod
    def of(cls, values: Array, found: Array, classes: Array) -> "Clustering":
        placed = found != NOISE
        counts = np.zeros((classes.max() + 1, found.max() + 1), int)
        np.add.at(counts, (classes[placed], found[placed]), 1)
        paired_classes, paired = linear_sum_assignment(counts, maximize=True)
        order = list(dict.fromkeys([*paired, *np.argsort(-counts.sum(axis=0))]))
        renumbered = np.r_[np.argsort(order), NOISE][found]
        silhouette = silhouette_score(values[placed], found[placed]) if 1 < len(order) < placed.sum() else math.nan
        agreement = counts[paired_classes, paired].sum() / len(found)
        return cls(renumbered, counts[:, order], silhouette, adjusted_rand_score(classes, found), agreement)

    @property
    def number(self) -> int:
        return self.counts.shape[1]

    @property
    def noise(self) -> int:
        return int((self.clusters == NOISE).sum())
