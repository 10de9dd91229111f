import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import assert_interruptible

from pcteach import clique


@given(st.data(), st.sampled_from([1, 2, 7, 33, 64, 65, 140]), st.floats(0, 3), st.booleans())
def test_back_ends_give_the_same_run(data, n, beta, stop):
    k = data.draw(st.integers(1, max(1, n // 3)))
    size, p = data.draw(st.integers(k, n)), data.draw(st.sampled_from([0, 0.5, 0.8, 1]))
    graph = clique.planted_graph(n, k, p=p, rng=n + k)
    options = {"size": size, "beta": beta, "max_sweeps": 8.5, "max_moves": 300, "stop": stop}
    kernel, reference = (
        clique.fixed_size_mc(graph, k, **options, rng=size, backend=backend)
        for backend in ("cython", "reference")
    )
    np.testing.assert_equal(vars(kernel), vars(reference))
    assert len(set(kernel.members)) == size and len(set(kernel.vertices)) == k
    assert kernel.found == graph.is_clique(kernel.vertices)


@pytest.mark.slow
@pytest.mark.parametrize(("size", "beta"), [(3, 0.8), (4, 0.5)])
def test_stationary_distribution_is_the_boltzmann_distribution(size, beta):
    graph, rng = clique.planted_graph(7, 3, rng=1), np.random.default_rng(0)
    adjacency, sets = graph.to_numpy(), list(itertools.combinations(range(7), size))
    missing = np.array([sum(1 - adjacency[e] for e in itertools.combinations(s, 2)) for s in sets])
    options = {"size": size, "beta": beta, "max_sweeps": 30, "stop": False, "start": sets[0]}
    final_sets = Counter(
        tuple(clique.fixed_size_mc(graph, 3, **options, rng=rng).members) for _ in range(5000)
    )

    def compute_p_value(beta):
        weights = np.exp(-beta * missing)
        return stats.chisquare([final_sets[s] for s in sets], 5000 * weights / weights.sum()).pvalue

    assert compute_p_value(beta) > 1e-3
    assert compute_p_value(1.3 * beta) < 1e-3  # the test has the power to reject a wrong beta


def test_chain_recovers_the_clique_without_reading_graph_planted():
    for seed in range(10):
        graph = clique.planted_graph(1000, 30, rng=seed)
        planted, graph.planted = graph.planted, None
        run = clique.fixed_size_mc(graph, 30, rng=seed + 100)
        assert run.found and np.array_equal(run.vertices, planted) and len(run.members) == 60


def test_failed_run_stops_at_its_limit():
    graph = clique.planted_graph(300, 5, rng=0)
    by_sweeps = clique.fixed_size_mc(graph, 25, max_sweeps=7, rng=0)
    by_moves = clique.fixed_size_mc(graph, 25, max_moves=40, rng=0)
    assert (by_sweeps.found, by_sweeps.sweeps, by_moves.found, by_moves.moves) == (0, 7, 0, 40)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "k must"),
        ({"size": 4}, "size"),
        ({"size": 31}, "size"),
        ({"beta": -1}, "beta"),
        ({"beta": math.inf}, "beta"),
        ({"start": [0, 1]}, "size"),
        ({"start": range(6), "size": 7}, "start must contain size=7 vertices, got 6"),
        ({"start": [0, 1, 2, 3, 30]}, "start"),
        ({"start": [0, 1, 2, 3, 3]}, "repeat a vertex, got 2 copies of 3"),
        ({"max_sweeps": math.nan}, "max_sweeps"),
        ({"graph": None}, "Graph"),
    ],
)
def test_invalid_arguments_raise_errors_that_name_them(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        clique.fixed_size_mc(**{"graph": clique.planted_graph(30, 5, rng=0), "k": 5} | options)


@pytest.mark.parametrize("beta", [0, 50])
def test_ctrl_c_stops_a_run(beta):
    graph = clique.planted_graph(2000, 5, rng=0)
    assert_interruptible(lambda: clique.fixed_size_mc(graph, 40, beta=beta, max_sweeps=1e9))


@pytest.mark.parametrize("n, size, p", [(1000, 60, 0.1), (4000, 200, 0.5), (3000, 90, 0.8)])
def test_random_energy_entropy_vanishes_at_glass_beta(n, size, p):
    variance = stats.binom(size**2 // 2, 1 - p).var()
    entropy = size * math.log(n) - (size * math.log(size) - size)  # n^M / M!, by Stirling
    assert clique.glass_beta(n, size, p=p) ** 2 * variance / 2 == pytest.approx(entropy)
