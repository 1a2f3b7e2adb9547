"""Dividing texts into groups, and choosing how many.

Each text is linked to its nearest others and moved towards them, which draws a theme together whatever its
shape. Ward's method then gives every division from coarse to fine, and the map equation (Rosvall and
Bergstrom, 2008) says which of them best describes the links.
"""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from scipy.special import xlogy
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ranking.features import Features
from ranking.themes import MOST_THEMES

DIMENSIONS = 100  # That the terms are reduced to.
VIEW_WEIGHTS = 1.0, 0.7, 1.0  # Words, pairs and character runs.
TERMS_BESIDE_EMBEDDINGS = 0.2  # Their share in the likeness of two texts.
NEIGHBOURS, STEPS = 15, 4
TEXTS_A_THEME = 5
NEARLY = 0.97  # A person must read every theme, so the fewest that do nearly as well as the best will do.


def place(features: Features, embeddings: np.ndarray | None) -> np.ndarray:
    """A unit vector for each text, of what sets it apart from the others."""
    weighed = [weight * _tf_idf(view) for weight, view in zip(VIEW_WEIGHTS, features.views, strict=True)]
    terms = normalize(sparse.hstack(weighed, "csr"))
    left, strengths, _ = randomized_svd(terms, min(DIMENSIONS, len(features) // 3), n_iter=2, random_state=0)
    points = _centred(left * strengths)
    if embeddings is None:
        return points
    parts = (1 - TERMS_BESIDE_EMBEDDINGS) ** 0.5 * _centred(embeddings), TERMS_BESIDE_EMBEDDINGS**0.5 * points
    return np.hstack(parts)


def divide(points: np.ndarray, count: int | None = None) -> np.ndarray:
    """Each point's group, numbered from 0. Without a `count`, it chooses one."""
    links = _links(points)
    walk = sparse.diags_array(1 / links.sum(1)) @ links
    for _ in range(STEPS):
        points = walk @ points
    points = normalize(points)
    tree = linkage(np.sqrt((2 - 2 * squareform(points @ points.T, checks=False)).clip(0)), "ward")
    counts = [count] if count else range(2, min(MOST_THEMES, len(points) // TEXTS_A_THEME) + 1)
    divisions, edges = [fcluster(tree, each, "maxclust") - 1 for each in counts], links.tocoo()
    savings = np.array([_saving(edges, groups) for groups in divisions])
    return divisions[np.argmax(savings >= savings.max() - (1 - NEARLY) * abs(savings.max()))]


def _tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    """Of the terms that two texts share, and an empty column so that there always is one."""
    counts = counts[:, np.flatnonzero(np.bincount(counts.indices) > 1)].astype(np.float32)
    rarity = np.log(counts.shape[0] / np.bincount(counts.indices), dtype=np.float32)
    counts.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    counts.resize(counts.shape[0], counts.shape[1] + 1)
    return normalize(counts)


def _centred(vectors: np.ndarray) -> np.ndarray:
    vectors = normalize(vectors.astype(np.float32))
    return normalize(vectors - vectors.mean(0))


def _links(points: np.ndarray) -> sparse.csr_array:
    """Symmetric, and the stronger the nearer a neighbour ranks."""
    size, likeness = len(points), points @ points.T
    count = min(NEIGHBOURS, size // 6)
    np.fill_diagonal(likeness, -np.inf)
    nearest = np.argpartition(-likeness, count, axis=1)[:, :count]
    nearest = np.take_along_axis(nearest, np.argsort(-np.take_along_axis(likeness, nearest, 1)), 1)
    weights = np.tile(np.arange(1, count + 1, dtype=np.float32) ** -0.5, size)
    links = sparse.csr_array((weights, nearest.ravel(), np.arange(size + 1) * count), (size, size))
    return links + links.T


def _saving(links: sparse.coo_array, groups: np.ndarray) -> float:
    """How much shorter each step of a random walk along the links is to write down, given the groups."""
    flow, start = links.data / links.data.sum(), groups[links.row]
    visits, exits = np.bincount(start, flow), np.bincount(start, flow * (start != groups[links.col]))
    used = visits + exits
    return float(2 * xlogy(exits, exits).sum() - xlogy(exits.sum(), exits.sum()) - xlogy(used, used).sum())
