import dataclasses
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from support import assert_interruptible

from pcteach import perceptron
from pcteach.compare import same

BACKENDS = "cython", "reference"


def compute_distance_matrix(points):
    signs = points.astype(np.float32)
    return ((signs.shape[1] - signs @ signs.T) / 2).astype(int)


def is_same_partition(labels, others):
    return len(set(zip(labels, others, strict=True))) == len(set(labels)) == len(set(others))


def assert_clusters_match_brute_force(source, points):
    distances = compute_distance_matrix(points)
    count, expected = connected_components(distances == 1)
    for backend in BACKENDS:
        result = perceptron.clusters(source, backend=backend)
        assert np.array_equal(result.points, points)
        assert is_same_partition(result.labels, expected)
        assert result.sizes.tolist() == sorted(np.bincount(expected), reverse=True)
        assert np.array_equal(result.sizes, np.bincount(result.labels))
        masks = [result.labels == label for label in range(count)]
        diameters = [distances[np.ix_(rows, rows)].max() for rows in masks]
        assert result.measure_diameters(backend=backend).tolist() == diameters
        assert np.array_equal(result.labels, perceptron.clusters(source).labels)
    assert result.isolated_share == pytest.approx(np.mean(~(distances == 1).any(1)))
    pairs = {tuple(sorted(pair)) for pair in perceptron.neighbour_pairs(points).tolist()}
    assert pairs == set(map(tuple, np.argwhere(np.triu(distances == 1)).tolist()))


@given(
    st.integers(1, 10), st.integers(1, 12) | st.integers(65, 80), st.integers(0, 5),
    st.booleans(), st.integers(0, 999),
)  # fmt: skip
def test_clusters_of_a_problem_equal_brute_force(n, m, step, symmetric, seed):
    kappa = 1 + step / 4 if symmetric else 0.5 - step / 2
    problem = perceptron.planted_instance(n, m, kappa=kappa, symmetric=symmetric, rng=seed)
    assert_clusters_match_brute_force(problem, perceptron.solutions(problem))


@given(st.integers(1, 64), st.integers(1, 400), st.integers(0, 999))
def test_clusters_of_shuffled_random_walks_equal_brute_force(n, steps, seed):
    rng = np.random.default_rng(seed)
    flips = np.where(np.arange(n) == rng.integers(n, size=(steps, 1)), -1, 1)
    walk = rng.choice([-1, 1], n) * flips.cumprod(0)
    points = rng.permutation(
        np.unique(walk[(rng.random(steps) < 0.9) | (np.arange(steps) == 0)], axis=0)
    )
    assert_clusters_match_brute_force(np.asfortranarray(points), points)


def test_large_clustering_matches_scipy():
    result = perceptron.clusters(perceptron.random_instance(25, 25, rng=0))
    edges, count = perceptron.neighbour_pairs(result.points).T, len(result.labels)
    graph = coo_array((np.ones(edges.shape[1]), edges), shape=(count, count))
    assert count > 10_000
    assert is_same_partition(result.labels, connected_components(graph, directed=False)[1])


@pytest.mark.parametrize("backend", BACKENDS)
def test_empty_solution_set_gives_empty_results(backend):
    problem = perceptron.random_instance(15, 3, kappa=0, rng=0)  # an odd sum is never 0
    result = perceptron.clusters(problem, backend=backend)
    assert result.points.shape == (0, 15) and math.isnan(result.isolated_share)
    assert result.sizes.size == result.measure_diameters(backend=backend).size == 0
    assert "points=0" in repr(result)
    assert perceptron.neighbour_pairs(result.points).shape == (0, 2)
    assert perceptron.merge_tree(result.points, [], backend=backend).cut(0).size == 0
    assert not perceptron.distance_counts(problem, np.ones(15), backend=backend).any()
    assert not perceptron.overlap_counts(problem, backend=backend)[1].any()


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([[1, 1], [1, 1]], "got 1 duplicate"),
        ([[0, 1]], "got 0; convert"),
        ([1, 1], "matrix"),
        (np.ones((1, 65)), "64"),
    ],
)
def test_invalid_points_raise_value_error(points, message):
    for call in perceptron.clusters, perceptron.neighbour_pairs:
        with pytest.raises(ValueError, match=message):
            call(points)
    with pytest.raises(ValueError, match=message):
        perceptron.merge_tree(points, np.zeros(len(points)))


@pytest.mark.parametrize(
    "change", [{"labels": [0, 9]}, {"labels": [-1, 0]}, {"labels": [0]}, {"sizes": [10**7, 1]}]
)
def test_measure_diameters_rejects_inconsistent_fields(change):
    with pytest.raises(ValueError, match="labels|at most 2,000,000"):
        dataclasses.replace(perceptron.clusters([[1, 1], [-1, -1]]), **change).measure_diameters()


@given(st.integers(1, 9), st.integers(1, 6), st.booleans())
def test_heights_match_their_definition(n, m, symmetric):
    patterns = np.random.default_rng(n + m).normal(size=(m, n))
    sums = perceptron.corners(n) @ patterns.T
    expected = -np.abs(sums).max(1) if symmetric else sums.min(1)
    assert np.allclose(perceptron.heights(patterns, symmetric=symmetric), expected)


@given(st.integers(1, 7), st.sampled_from([2, 5, 1000]), st.floats(0.3, 1), st.integers(0, 999))
def test_every_cut_of_a_merge_tree_gives_the_clusters(n, level_count, fraction, seed):
    rng = np.random.default_rng(seed)
    points = rng.permutation(perceptron.corners(n))[: math.ceil(fraction * 2**n)]
    heights = rng.integers(level_count, size=len(points))
    tree, reference_tree = (perceptron.merge_tree(points, heights, backend=b) for b in BACKENDS)
    np.testing.assert_equal(dataclasses.astuple(tree), dataclasses.astuple(reference_tree))
    assert (tree.tops > tree.saddles).all()
    for level in np.unique(heights):
        above, cut = heights >= level, tree.cut(level)
        count, labels = connected_components(compute_distance_matrix(points[above]) == 1)
        assert is_same_partition(cut[above], labels) and (cut[~above] == -1).all()
        assert count == np.sum((tree.tops >= level) & (tree.saddles < level))
        assert all(heights[cut == peak].max() == tree.tops[peak] for peak in set(cut[above]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: perceptron.heights(np.ones((2, 25))), "24 columns"),
        (lambda: perceptron.heights([[np.nan]]), "finite"),
        (lambda: perceptron.heights([["a"]]), "real numbers"),
        (lambda: perceptron.heights(perceptron.Perceptron([[1]])), "to_numpy"),
        (lambda: perceptron.merge_tree([[1]], [1, 2]), "to match points"),
        (lambda: perceptron.merge_tree([[1]], [np.inf]), "finite"),
        (lambda: perceptron.corners(25), "24"),
        (lambda: perceptron.corners(3, [8]), "0 to 7, got 8"),
    ],
)
def test_invalid_landscape_arguments_raise_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("seed", range(12))
def test_branch_and_bound_diameters_equal_brute_force(seed):
    """Three shuffled sets of 64-bit codes: a random walk, part of a subcube, and sparse vectors."""
    rng = np.random.default_rng(seed)
    bits = np.uint64(1) << rng.permutation(64).astype(np.uint64)
    walk = np.bitwise_xor.accumulate(rng.choice(bits[: 10 + 5 * seed], 1000))
    cube, sparse = (rng.random((2, 1000, 64)) < [[[0.5]], [[0.1]]]) * bits
    parts = walk, cube[:, : 9 + seed].sum(1), sparse.sum(1)
    parts = [np.unique(part ^ rng.integers(2**64, dtype=np.uint64)) for part in parts]
    sizes = np.array([len(part) for part in parts])
    order = rng.permutation(sizes.sum())
    codes, labels = np.concatenate(parts)[order], np.repeat(range(3), sizes)[order]
    expected = [np.bitwise_count(part ^ part[:, None]).max() for part in parts]
    assert perceptron.Clusters(64, codes, labels, sizes).diameters.tolist() == expected


def test_ctrl_c_stops_diameters_and_merges():
    codes = np.random.default_rng(0).integers(2**63, size=10**6, dtype=np.uint64)
    random_cluster = perceptron.Clusters(63, codes, np.zeros(10**6, int), np.array([10**6]))
    assert_interruptible(random_cluster.measure_diameters, delay=0.1)
    cube = perceptron.corners(21)
    assert_interruptible(lambda: perceptron.merge_tree(cube, np.zeros(2**21)), delay=0.2)


@pytest.mark.slow
def test_ctrl_c_stops_the_sorting_of_many_points(monkeypatch):
    rng, peaks = np.random.default_rng(0), perceptron.landscape.peaks
    codes = rng.integers(2**40, size=2**22, dtype=np.uint64) << 22 | np.arange(2**22, dtype="u8")
    # Skip the encoding, so that the sort starts at once.
    monkeypatch.setattr(peaks, "encode_points", lambda points: (codes, 62))
    heights = rng.normal(size=len(codes))
    assert_interruptible(lambda: perceptron.merge_tree(None, heights), delay=0.15)


def test_worker_thread_gives_the_same_results_and_errors(monkeypatch):
    points = np.random.default_rng(0).permutation(perceptron.corners(8))[:100]
    heights = np.random.default_rng(1).normal(size=100)

    def compute_results():
        tree = perceptron.merge_tree(points, heights)
        return tree, tree.cut(0), perceptron.clusters(points), perceptron.neighbour_pairs(points)

    expected = compute_results()
    monkeypatch.setattr("pcteach._utils.cancellation._MIN_THREADED_SIZE", 1)
    assert same(compute_results(), expected)
    with pytest.raises(ValueError, match="got 1 duplicate"):
        perceptron.merge_tree(points[[0, 0]], [1, 2])
