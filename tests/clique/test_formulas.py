"""The formulas' defaults, and the boundaries of their domains."""

import math

import numpy as np
import pytest

from pcteach import clique


def test_the_default_edge_probability_is_one_half():
    assert clique.log_odds(3, 10, 2) == pytest.approx(math.log(2 / 8 * 2**3))
    assert clique.energy(3, 10, 2) == pytest.approx(-math.log(0.2**3 * 0.8**7 * 2**3))
    add, remove = clique.bayes_rates([1, 5], 10, 2, beta=2)
    assert add == pytest.approx([1 / 4, 1]) and remove == pytest.approx([1, 1 / 16])
    assert clique.glass_beta(1, 1) == pytest.approx(4)


def test_int8_sizes_do_not_overflow():
    assert clique.energy(np.int8(100), 500, 100) == clique.energy(100, 500, 100)


def test_jerrum_rates_are_one_and_the_inverse_fugacity():
    assert np.array_equal(clique.jerrum_rates([0, 1, 2], fugacity=4), [[1] * 3, [0.25] * 3])
    assert clique.jerrum_rates(1, fugacity=1) == (1, 1)


def test_minimum_sizes_are_accepted():
    assert math.isfinite(clique.energy(1, 1, 1))
    assert clique.state_evolution(0.5, 0).variance.tolist() == [0]
    graph = clique.planted_graph(10, 1, rng=0)
    assert clique.overlaps(clique.belief_propagation(graph, 1, rng=0), graph).q2 <= 1


def test_state_evolution_matches_two_explicit_iterations():
    evolution, x = clique.state_evolution(2, 2), np.array([0, 4, 4 * math.exp(4)])
    assert evolution.variance == pytest.approx(x)
    assert evolution.member_mean == pytest.approx(math.log(2) + x / 2)
    assert evolution.outsider_mean == pytest.approx(math.log(2) - x / 2)


def compute_overlaps(n, k, graph=None):
    beliefs = clique.belief_propagation(clique.planted_graph(n, k, rng=0), k, rng=0)
    return clique.overlaps(beliefs, graph or clique.planted_graph(n, k, rng=0))


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: clique.energy(1, 0, 1), "^n must"),
        (lambda: clique.energy(1, 5, 6), "^k must"),
        (lambda: clique.log_odds(1, 5, 2, p=1.5), "^p must"),
        (lambda: clique.glass_beta(0, 1), "^n must"),
        (lambda: clique.glass_beta(5, 6), "^size must"),
        (lambda: clique.glass_beta(5, 2, p=1.5), "^p must"),
        (lambda: clique.jerrum_rates(1, fugacity=0.5), "^fugacity must"),
        (lambda: clique.state_evolution(0, 1), "^gamma must"),
        (lambda: clique.state_evolution(1e10, 1), "^gamma must"),
        (lambda: clique.state_evolution(1, -1), "^iterations must"),
        (lambda: clique.state_evolution(1, 10**7 + 1), "^iterations must"),
        (lambda: clique.overlaps(None, clique.planted_graph(5, 2)), "^beliefs must"),
        (lambda: compute_overlaps(5, 5), "^graph.planted must have 1 to 4 vertices.*got 5"),
        (
            lambda: compute_overlaps(5, 2, clique.Graph(np.eye(5))),
            "^overlaps requires a graph with a planted",
        ),
        (lambda: compute_overlaps(5, 2, clique.planted_graph(6, 2)), "graph.n=6 vertices, got 5"),
        (lambda: clique.run_chain(clique.planted_graph(5, 2), 2, (1, 1, 1)), "got 3 tables"),
    ],
)
def test_out_of_range_arguments_raise_errors_that_name_them(call, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        call()
