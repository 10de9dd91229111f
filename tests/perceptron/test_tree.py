import collections
import functools
import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from perceptron_cases import (
    compute_paper_round,
    draw_scheduled_problem,
    replay_path,
    run_paper_algorithm,
)
from support import assert_interruptible

from pcteach import perceptron
from pcteach.perceptron import Schedule, random_instance, tree_path, tree_path_pieces


class PaperTree:
    """The definitions of I, D, T and T⁺¹, transcribed."""

    def __init__(self, problem, schedule, v):
        self.v, self.R = v, schedule.rounds
        self.A = functools.partial(compute_paper_round, problem, schedule)
        self.T, self.D, self.T_next = map(functools.cache, (self.T, self.D, self.T_next))

    @staticmethod
    def interpolate_vectors(v1, v2, k):
        H = [j for j in range(len(v1)) if v1[j] != v2[j]][:k]
        return [v2[j] if j in H else v1[j] for j in range(len(v1))]

    def compute_blocks(self, h):
        return self.A(len(h), self.T(h)), self.A(len(h), self.T_next(h))

    def D(self, h):
        return sum(a != b for a, b in zip(*self.compute_blocks(h), strict=True))

    def T(self, h):
        if len(h) == 1:
            return self.interpolate_vectors(self.v, [-a for a in self.v], h[0])
        return self.T(h[:-1]) + self.interpolate_vectors(*self.compute_blocks(h[:-1]), h[-1])

    def T_next(self, h):
        if len(h) == 1 or h[-1] < self.D(h[:-1]):
            return self.T((*h[:-1], h[-1] + 1))
        return self.T_next(h[:-1]) + self.T(h)[len(self.T(h[:-1])) :]

    def list_leaves(self):
        level = [(h,) for h in range(len(self.v))]
        for _ in range(self.R):
            level = [(*h, k) for h in level for k in range(self.D(h) + 1)]
        return level


@given(draw_scheduled_problem(max_block_size=7, max_rows=6, max_rounds=4))
def test_tree_path_and_explicit_tree_match_the_paper_definition(case):
    problem, schedule, v = case
    expected = PaperTree(problem, schedule, v)
    leaves = expected.list_leaves()
    last = run_paper_algorithm(problem, schedule, [-a for a in v])
    for backend in ("cython", "reference"):
        path = tree_path(problem, start=v, schedule=schedule, backend=backend)
        points, margins = replay_path(problem, path)
        assert points.tolist() == [expected.T(h) for h in leaves] + [last]
        assert np.array_equal(path.margins, margins)
    tree = perceptron.InterpolationTree(problem, start=v, schedule=schedule)
    assert list(tree.leaves()) == leaves and tree.random_leaf(0) in leaves
    for h in leaves[:: 1 + len(leaves) // 10]:
        assert tree.vertex(*h).tolist() == expected.T(h)
        assert tree.right_neighbour(*h).tolist() == expected.T_next(h)


@given(draw_scheduled_problem(max_block_size=150, max_rows=80, max_rounds=3), st.integers(0, 3))
def test_the_back_ends_agree_from_any_point_on_any_coordinates(case, fixed_blocks):
    small, schedule, _ = case
    rng = np.random.default_rng(small.n)
    n = small.n + 30 * fixed_blocks
    problem = random_instance(n, small.m, symmetric=small.symmetric, rng=rng)
    options = {"start": rng.choice([-1, 1], n), "free": rng.permutation(n)[: small.n]}
    kernel, reference = (
        tree_path(problem, schedule=schedule, max_flips=600, backend=backend, **options)
        for backend in ("cython", "reference")
    )
    assert np.array_equal(kernel.flips, reference.flips) and np.array_equal(
        kernel.margins, reference.margins
    )
    assert np.array_equal(kernel.start, options["start"]) and kernel.message == reference.message
    assert np.array_equal(kernel.margins, replay_path(problem, kernel)[1])
    assert np.isin(kernel.flips, options["free"]).all()


@given(draw_scheduled_problem(max_block_size=8, max_rows=5, max_rounds=3))
def test_full_start_point_prepends_a_path_to_the_first_leaf(case):
    problem, schedule, v = case
    start = v + [1] * (problem.n - len(v))
    tree_only, extended = (tree_path(problem, start=x, schedule=schedule) for x in (v, start))
    prefix_length = len(extended.flips) - len(tree_only.flips)
    assert extended.start.tolist() == start and np.array_equal(
        extended.point(prefix_length), tree_only.start
    )
    assert np.array_equal(extended.flips[prefix_length:], tree_only.flips)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n", "m", "kappa", "symmetric", "runs", "min_rate", "min_distance"),
    [
        (101, 3, 1, True, 200, 0.9, 1),
        (201, 5, 1, True, 40, 0.75, 1),
        (501, 5, 0, False, 100, 0.8, 0.7),
    ],
)
def test_default_paths_are_certified(n, m, kappa, symmetric, runs, min_rate, min_distance):
    rng, certified = np.random.default_rng(2024), 0
    for run in range(runs):
        problem = random_instance(n, m, kappa=kappa, symmetric=symmetric, rng=rng)
        path = tree_path(problem, rng=rng)
        assert path.complete and path.distance >= min_distance * n
        certified += path.certified
        if run < 2:
            points, margins = replay_path(problem, path)
            assert np.array_equal(margins, path.margins) and np.array_equal(points[-1], path.end)
            assert path.certified == (margins.min() >= 0)
    assert certified >= min_rate * runs


def test_truncated_path_is_never_certified():
    problem = random_instance(101, 3, kappa=5, rng=0)
    full_path = tree_path(problem, rng=1)
    assert tree_path(problem, max_flips=len(full_path.flips), rng=1).certified
    for budget in (0, 10, len(full_path.flips) - 1):
        truncated = tree_path(problem, max_flips=budget, rng=1)
        assert (
            np.array_equal(truncated.flips, full_path.flips[:budget])
            and truncated.worst_margin >= 0
        )
        assert not truncated.certified and not truncated.without_loops().certified
        assert f"max_flips={budget:,}" in repr(truncated)


@pytest.mark.parametrize("backend", ["cython", "reference"])
def test_concatenated_chunks_equal_the_path(backend):
    problem = random_instance(41, 3, rng=0)
    full_path = tree_path(problem, rng=1)
    chunks = list(tree_path_pieces(problem, piece=37, rng=1, backend=backend))
    assert np.array_equal(np.concatenate([chunk.flips for chunk in chunks]), full_path.flips)
    for index, chunk in enumerate(chunks):
        assert np.array_equal(chunk.start, full_path.point(37 * index))
        assert np.array_equal(chunk.margins, full_path.margins[37 * index : 37 * index + 38])


def test_streaming_memory_is_independent_of_path_length():
    def measure_peak_memory(chunk_count):
        tracemalloc.start()
        stream = tree_path_pieces(random_instance(1001, 21, rng=0), piece=10_000, rng=1)
        (last,) = collections.deque(itertools.islice(enumerate(stream, 1), chunk_count), maxlen=1)
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert last[0] == chunk_count
        return peak_bytes

    assert measure_peak_memory(50) < 1.1 * measure_peak_memory(5)


def test_ctrl_c_stops_the_tree_traversal():
    problem = random_instance(1001, 21, rng=0)
    assert_interruptible(lambda: next(tree_path_pieces(problem, piece=10**8, rng=1)), delay=0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"free": [1, 2]}, "if free is given"),
        ({"free": [1, 1], "start": [1] * 300}, "distinct coordinates, got 1 repeated"),
        ({"free": [300], "start": [1] * 300}, "from 0 to 299, got 300"),
        ({"free": [True] * 300, "start": [1] * 300}, "flatnonzero"),
        ({"free": [0, 1], "start": [1] * 300, "schedule": Schedule((300,), ())}, "n=2, got 300"),
        ({"schedule": Schedule([1] * 300, [1] * 299)}, "200 rounds"),
        ({"start": [1, 1]}, "start must have shape"),
    ],
)
def test_invalid_options_are_rejected_before_the_traversal(options, message):
    for function in (tree_path, tree_path_pieces):
        with pytest.raises(ValueError, match=message):
            function(random_instance(300, 3, rng=0), **options)


def test_out_of_range_address_is_rejected():
    tree = perceptron.InterpolationTree(random_instance(20, 3, rng=0), rng=1)
    for address in [(), (20,), (0, tree.children(0)), (0,) * 30]:
        with pytest.raises(ValueError):
            tree.vertex(*address)
