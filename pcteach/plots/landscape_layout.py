"""Layouts for the peaks of a merge tree and for the vertices of a graph."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial.distance import cdist

from pcteach._utils.types import Floats, Ints
from pcteach.perceptron import MergeTree


def order_peaks(tree: MergeTree, floor: float) -> tuple[Ints, Floats]:
    """Return the peaks above `floor` from left to right, and the saddles between adjacent ones.

    At every level, the peaks of one cluster are contiguous, as the leaves of a dendrogram are.
    The saddle between peaks that do not merge above `floor` is -inf.
    """
    node_count = int(np.count_nonzero(tree.tops >= floor))
    is_joined = tree.saddles[:node_count] >= floor
    saddles = np.where(is_joined, tree.saddles[:node_count], -np.inf)
    parents = np.where(is_joined, tree.parents[:node_count], 0)
    rng = np.random.default_rng(0)  # `rng` orders only the peaks that never merge
    tie_breaks = np.where(
        is_joined, -np.arange(node_count), rng.random(node_count)
    )  # children precede their parents
    peaks = [[peak] for peak in range(node_count)]
    gap_heights: list[list[float]] = [[] for _ in range(node_count)]
    for peak in 1 + np.lexsort((tie_breaks[1:], -saddles[1:])):
        parent = parents[peak]
        if 2 * peaks[parent].index(parent) < len(peaks[parent]):  # append on the shorter side
            peaks[parent].reverse()
            gap_heights[parent].reverse()
        peaks[parent] += peaks[peak]
        gap_heights[parent] += [saddles[peak], *gap_heights[peak]]
    return np.array(peaks[0]), np.array(gap_heights[0])


def compute_outlines(tree: MergeTree, floor: float, base: float) -> tuple[Ints, Floats]:
    """Return the ordered peaks, and for each an (x, height) polyline from saddle to saddle.

    x runs from 0 to 1. The width of a slope increases with its height and with its peak's number
    of points. Peaks that do not merge above `floor` extend fractions to `base`.
    """
    peaks, saddles = order_peaks(tree, floor)
    tops, gap_heights = tree.tops[peaks], np.pad(np.maximum(saddles, base), 1, constant_values=base)
    drops = np.column_stack([tops - gap_heights[:-1], tops - gap_heights[1:]])[..., None]
    point_counts = np.bincount(tree.branches[tree.heights >= floor])[peaks, None, None]
    widths = (drops / (tops.max() - base)) ** 2 * point_counts**0.5 + 0.018
    rng, fractions = np.random.default_rng(0), np.linspace(0, 1, 9)
    steps = rng.uniform(0.35, 1.65, (len(peaks), 2, 8)) * (0.7 + 1.3 * fractions[1:])
    steps *= widths / steps.sum(2, keepdims=True)
    x_steps = np.hstack([steps[:, 0, ::-1], steps[:, 1]])
    ends = np.cumsum(x_steps).reshape(x_steps.shape)
    starts = ends[:, 0] - x_steps[:, 0]
    x = np.column_stack([starts, ends]) / ends[-1, -1]
    slope_heights = tops[:, None, None] - drops * fractions
    return peaks, np.stack(
        [x, np.hstack([slope_heights[:, 0, :0:-1], slope_heights[:, 1]])], axis=-1
    )


def _embed_component(distances: Floats, rng: np.random.Generator) -> Floats:
    """Embed a connected graph in the plane, by classical scaling and stress majorisation."""
    if len(distances) == 1:
        return np.zeros((1, 2))
    squares = distances**2 - (distances**2).mean(0)
    values, vectors = np.linalg.eigh((squares.mean(1, keepdims=True) - squares) / 2)
    lengths = np.sqrt(np.abs(values[-2:]))
    jitter = rng.normal(0, 0.2, (len(values), 2))
    positions = vectors[:, -2:] * lengths + jitter
    inverse_distances = np.divide(1, distances, out=np.zeros_like(distances), where=distances > 0)
    weights = inverse_distances**2
    inverse_laplacian = np.linalg.inv(np.diag(weights.sum(1)) - weights + 1 / len(weights))
    for _ in range(80):
        stress_weights = inverse_distances / np.maximum(cdist(positions, positions), 1e-9)
        positions = inverse_laplacian @ (
            stress_weights.sum(1, keepdims=True) * positions - stress_weights @ positions
        )
    angle = rng.uniform(0, np.pi)
    return positions @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]


def compute_graph_layout(node_count: int, edges: Ints) -> Floats:
    """Return vertex positions in the unit disc, packing components greedily by decreasing size."""
    graph = coo_array((np.ones(len(edges)), edges.T), shape=(node_count, node_count)).tocsr()
    labels = connected_components(graph, directed=False)[1]
    distances, rng = shortest_path(graph, directed=False), np.random.default_rng(0)
    members = [np.flatnonzero(labels == k) for k in np.argsort(-np.bincount(labels), kind="stable")]
    shapes = [_embed_component(distances[np.ix_(rows, rows)], rng) for rows in members]
    radius = max(*(np.hypot(*shape.T).max() for shape in shapes), 1.1 * node_count**0.5, 4)
    site_indices = np.arange(3000)  # candidate sites on a Fermat spiral
    angles = 2.4 * site_indices  # the golden angle
    sites = (
        radius * np.sqrt(site_indices / len(site_indices)) * [np.cos(angles), np.sin(angles)]
    ).T
    rim_distances = radius - np.hypot(*sites.T)
    vertex_distances = np.full(len(sites), np.inf)
    positions = np.empty((node_count, 2))
    for rows, shape in zip(members, shapes, strict=True):
        shape_radius = np.hypot(*shape.T).max()
        is_inside = rim_distances >= min(shape_radius, radius)
        clearances = np.where(is_inside, np.minimum(vertex_distances, rim_distances + 1.5), -1)
        positions[rows] = shape + sites[np.argmax(clearances)]
        vertex_distances = np.minimum(vertex_distances, cdist(sites, positions[rows]).min(1))
    return positions / radius
