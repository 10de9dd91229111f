import itertools
import math
import tracemalloc
from functools import partial

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.special import logsumexp
from support import assert_interruptible

from pcteach import clique

BACKENDS = ["cython", "reference"]
UPDATES = ["sequential", "parallel"]


@st.composite
def draw_problem(draw):
    n = draw(st.sampled_from([1, 2, 3, 9, 64, 65, 130, 150]))
    k, p = draw(st.integers(1, n)), draw(st.sampled_from([0.1, 0.5, 0.9, 1.0]))
    return clique.planted_graph(n, k, p=p, rng=draw(st.integers(0, 99))), k


def enumerate_posterior(graph, k, beta):
    """Return the marginals and the free energy by summing over all cliques."""
    sets = np.array(list(itertools.product([0, 1], repeat=graph.n)))
    sizes = sets.sum(axis=1)
    cliques = ((sets @ graph.to_numpy()) * sets).sum(axis=1) == sizes * (sizes - 1)
    log_weights = -beta * clique.energy(sizes[cliques], graph.n, k, p=graph.p)
    log_z = logsumexp(log_weights)
    return np.exp(log_weights - log_z) @ sets[cliques], -log_z / beta


@given(
    draw_problem(),
    st.floats(0.01, 3),
    st.sampled_from(["random", "planted", "prior"]),
    st.sampled_from(UPDATES),
    st.sampled_from([None, 0.3]),
)
def test_back_ends_agree_over_three_iterations(problem, beta, init, update, damping):
    options = {"beta": beta, "init": init, "update": update, "max_iterations": 3, "history": True}
    kernel, reference = (
        clique.belief_propagation(*problem, **options, damping=damping, rng=0, backend=backend)
        for backend in BACKENDS
    )
    # For log-odds above 40, the kernel's non-edge weight affects the result.
    assume(reference.history.max() < 40)
    np.testing.assert_allclose(kernel.history, reference.history, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(("k", "beta"), [(8, 1.0), (8, 0.4), (30, 1.0)])
def test_back_ends_agree_at_a_fixed_point(k, beta):
    graph = clique.planted_graph(300, k, rng=1)
    kernel, reference = (
        clique.belief_propagation(graph, k, beta=beta, rng=2, backend=backend)
        for backend in BACKENDS
    )
    assert kernel.converged and reference.converged and kernel.iterations == reference.iterations
    np.testing.assert_allclose(kernel.log_odds, reference.log_odds, rtol=1e-6, atol=1e-6)
    assert kernel.free_energy == pytest.approx(reference.free_energy, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("update", UPDATES)
def test_iterations_match_the_bp_update_equations(update):
    n, k, beta = 12, 3, 0.7
    graph, start = clique.planted_graph(n, k, rng=3), np.linspace(0.05, 0.6, n)
    coupling = 2**beta * graph.to_numpy() - 1
    psi = np.repeat(start[:, None], n, axis=1)  # psi[i, j] is ψ(i→j)
    for _ in range(4):
        incoming, marginals = psi if update == "sequential" else psi.copy(), []
        for i in range(n):
            for j in range(n):  # j = i excludes no factor and gives the marginal
                others = [other for other in range(n) if other not in (i, j)]
                odds = (k / (n - k)) ** beta * np.prod(
                    1 + coupling[i, others] * incoming[others, i]
                )
                psi[i, j] = odds / (1 + odds)
            marginals.append(psi[i, i])
    bp = clique.belief_propagation(graph, k, beta=beta, init=start, update=update, max_iterations=4)
    np.testing.assert_allclose(bp.marginals, marginals, rtol=1e-6)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("beta, error", [(1.0, 0.15), (1.5, 0.07), (2.0, 0.03), (3.0, 0.003)])
def test_marginals_match_enumeration_at_weak_coupling(seed, beta, error):
    """BP ignores short loops. Their weight, and so the error, falls with the prior odds 13^-β."""
    graph = clique.planted_graph(14, 1, rng=seed)
    marginals, free_energy = enumerate_posterior(graph, 1, beta)
    bp = clique.belief_propagation(graph, 1, beta=beta, rng=0)
    assert bp.converged
    np.testing.assert_allclose(bp.marginals, marginals, rtol=error)
    assert np.std(bp.marginals - marginals) < 0.35 * np.std(marginals)
    assert bp.free_energy == pytest.approx(free_energy, abs=error / 10)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("update", UPDATES)
def test_marginals_are_exact_when_the_interactions_form_a_tree(backend, update):
    # As β → 0 an edge has weight 1, so only the missing edges interact.
    adjacency = np.ones((11, 11), int)
    for child in range(1, 11):
        adjacency[child, (child - 1) // 3] = adjacency[(child - 1) // 3, child] = 0
    graph, beta = clique.Graph(adjacency), 1e-6
    marginals, free_energy = enumerate_posterior(graph, 4, beta)
    bp = clique.belief_propagation(graph, 4, beta=beta, update=update, rng=0, backend=backend)
    np.testing.assert_allclose(bp.marginals, marginals, atol=1e-5)
    assert bp.free_energy == pytest.approx(free_energy, rel=1e-5)


@pytest.mark.parametrize(
    ("n", "k", "p", "beta"), [(1000, 20, 0.5, 3), (500, 200, 0.5, 20), (400, 15, 0.2, 2)]
)
def test_planted_free_energy_equals_the_clique_energy_at_large_beta(n, k, p, beta):
    graph = clique.planted_graph(n, k, p=p, rng=0)
    bp = clique.belief_propagation(graph, k, beta=beta, init="planted", rng=0)
    assert bp.converged and clique.overlaps(bp, graph) == (1, 1)
    assert bp.free_energy == pytest.approx(clique.energy(k, n, k, p=p), rel=1e-6)


@pytest.mark.slow
def test_bp_needs_beta_one_where_monte_carlo_does_not():
    bayesian, tempered, sampled = [], [], []
    for seed in range(100, 140):
        graph = clique.planted_graph(2000, 45, rng=seed)
        for outcomes, run in (
            (bayesian, clique.belief_propagation(graph, 45, beta=1.0, rng=seed + 1000)),
            (tempered, clique.belief_propagation(graph, 45, beta=0.4, rng=seed + 1000)),
            (sampled, clique.bayes_mc(graph, 45, beta=0.4, rng=seed + 1000)),
        ):
            outcomes.append(np.array_equal(run.vertices, graph.planted))
    assert np.mean(bayesian) >= 0.9 and not any(tempered) and all(sampled)


@given(draw_problem(), st.floats(1e-6, 20), st.sampled_from(UPDATES), st.sampled_from(BACKENDS))
def test_initial_messages_of_0_and_1_give_finite_results(problem, beta, update, backend):
    graph, k = problem
    for init in (np.ones(graph.n), np.zeros(graph.n), np.arange(graph.n) % 2):
        with np.errstate(divide="raise", over="raise", invalid="raise"):
            bp = clique.belief_propagation(
                graph, k, beta=beta, init=init, update=update, max_iterations=4, backend=backend
            )
        assert np.isfinite(bp.log_odds).all() and math.isfinite(bp.free_energy)
        assert bp.found == graph.is_clique(bp.vertices) and len(bp.vertices) == k


@pytest.mark.parametrize(("beta", "converges"), [(0.5, True), (1.5, False)])
def test_converged_matches_the_residuals_of_the_history(beta, converges):
    graph = clique.planted_graph(500, 12, rng=0)
    bp = clique.belief_propagation(
        graph, 12, beta=beta, damping=0, max_iterations=60, history=True, rng=0
    )
    changes = (np.abs(np.diff(bp.history, axis=0)) / (1 + np.abs(bp.history[1:]))).max(axis=1)
    assert bp.history.shape == (bp.iterations + 1, 500)
    assert bp.converged == converges == (bp.iterations < 60) == (changes[-1] <= 1e-6)
    assert (changes[:-1] > 1e-6).all()


def add_twins(graph, count):
    """Add a twin of each of `count` members: a non-adjacent vertex with the same neighbours."""
    rows = np.append(np.arange(graph.n), graph.planted[:count])
    return clique.Graph(graph.to_numpy(bool)[np.ix_(rows, rows)])


@pytest.mark.parametrize(
    "n, k, p, beta, count, backend",
    [
        *((2000, k, 0.002, 1, 1, "cython") for k in (9, 11, 13, 15, 30)),
        *((500, k, 0.5, 1, 1, "cython") for k in (40, 90, 110, 130, 300)),
        (600, 200, 0.9, 1, 1, "cython"),
        (400, 100, 0.1, 5, 1, "cython"),
        (400, 200, 0.5, 1, 3, "cython"),
        (200, 60, 0.05, 1, 1, "reference"),
    ],
)
def test_non_adjacent_twins_each_have_marginal_one_half(n, k, p, beta, count, backend):
    planted = clique.planted_graph(n, k, p=p, rng=k)
    graph, expected = add_twins(planted, count), np.zeros(n + count)
    expected[planted.planted] = 1
    expected[planted.planted[:count]] = expected[n:] = 0.5
    start = np.where(expected > 0, 0.9, 1e-4)
    bp = clique.belief_propagation(graph, k, beta=beta, init=start, history=True, backend=backend)
    assert bp.converged and len(bp.history) == bp.iterations + 1
    assert bp.found
    np.testing.assert_allclose(bp.marginals, expected, atol=1e-3)
    energy = clique.energy(k, graph.n, k, p=graph.p)
    if count == 1:  # two pairs of twins make a short loop, which Bethe's formula ignores
        assert bp.free_energy == pytest.approx(energy - math.log(2) / beta, abs=1e-2)


def test_twin_marginals_converge_from_a_random_start():
    planted = clique.planted_graph(2000, 15, p=0.002, rng=0)
    bp = clique.belief_propagation(add_twins(planted, 1), 15, rng=0)
    assert bp.converged and bp.found
    assert bp.marginals[[planted.planted[0], -1]] == pytest.approx(0.5, abs=1e-3)


def test_vertex_not_adjacent_to_two_members_is_excluded():
    planted = clique.planted_graph(1000, 40, p=0.002, rng=0)
    matrix = add_twins(planted, 1).to_numpy()
    matrix[-1, planted.planted[1]] = matrix[planted.planted[1], -1] = 0
    bp = clique.belief_propagation(clique.Graph(matrix), 40, rng=0)
    assert bp.converged and bp.likely.tolist() == planted.planted.tolist()


def test_damping_preserves_the_fixed_point():
    graph = clique.planted_graph(300, 8, rng=1)
    undamped, damped = (clique.belief_propagation(graph, 8, damping=d, rng=0) for d in (0, 0.6))
    assert undamped.converged and damped.converged and undamped.iterations != damped.iterations
    np.testing.assert_allclose(undamped.log_odds, damped.log_odds, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    "n, k, beta, update", [(2000, 45, 1.4, "sequential"), (300, 10, 0.5, "parallel")]
)
def test_default_damping_makes_more_runs_converge(n, k, beta, update):
    graphs = [clique.planted_graph(n, k, rng=seed) for seed in range(30)]
    run = partial(
        clique.belief_propagation, k=k, beta=beta, update=update, max_iterations=100, rng=0
    )
    undamped, default = (sum(run(g, damping=d).converged for g in graphs) for d in (0, None))
    assert default > undamped


def test_back_ends_enable_damping_at_the_same_iteration(monkeypatch):
    monkeypatch.setattr("pcteach.clique.propagation.iteration.MAX_STALLED_ITERATIONS", 1)
    graph, options = clique.planted_graph(150, 8, rng=0), {"beta": 1.6, "max_iterations": 8}
    kernel, reference, undamped = (
        clique.belief_propagation(graph, 8, **options, rng=0, **overrides).log_odds
        for overrides in ({}, {"backend": "reference"}, {"damping": 0})
    )
    assert np.allclose(kernel, reference, atol=1e-3) and not np.allclose(kernel, undamped, atol=0.1)


def test_only_planted_init_reads_graph_planted():
    graph = clique.planted_graph(200, 12, rng=0)
    before = clique.belief_propagation(graph, 12, rng=0)
    graph.planted = None
    assert np.array_equal(clique.belief_propagation(graph, 12, rng=0).log_odds, before.log_odds)
    with pytest.raises(ValueError, match="planted clique"):
        clique.belief_propagation(graph, 12, init="planted")
    with pytest.raises(ValueError, match="planted clique"):
        clique.overlaps(before, graph)


@given(st.integers(2, 25), st.integers(1, 4))
def test_overlaps_follow_their_definition(k, iterations):
    n, graph = 100, clique.planted_graph(100, k, rng=k)
    bp = clique.belief_propagation(graph, k, max_iterations=iterations, rng=0)
    truth = np.isin(range(n), graph.planted)
    top = np.isin(range(n), np.argsort(-bp.log_odds, kind="stable")[:k])
    accuracy = np.mean([(bp.marginals > 0.5) == truth, top == truth], axis=1)
    baseline = np.array([1 - k / n, (k / n) ** 2 + (1 - k / n) ** 2])
    np.testing.assert_allclose(
        clique.overlaps(bp, graph), (accuracy - baseline) / (1 - baseline), atol=1e-9
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "k must"),
        ({"k": 31}, "k must"),
        ({"beta": 0}, "beta"),
        ({"beta": math.nan}, "beta"),
        ({"init": "uniform"}, "init"),
        ({"init": None}, "init"),
        ({"init": np.zeros(29)}, "each of 30"),
        ({"init": np.full(30, math.nan)}, "probabilities"),
        ({"update": "random"}, "update"),
        ({"damping": 1}, "damping"),
        ({"tolerance": -1}, "tolerance"),
        ({"max_iterations": 0}, "max_iterations"),
        ({"history": "yes"}, "history"),
        ({"graph": np.eye(30)}, "Graph"),
        ({"graph": clique.planted_graph(30, 5, p=0.001, rng=0), "beta": 11}, "sparse"),
    ],
)
def test_invalid_arguments_raise_errors_that_name_them(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        clique.belief_propagation(**{"graph": clique.planted_graph(30, 5, rng=0), "k": 5} | options)


@pytest.mark.slow
def test_ten_thousand_vertices_fit_in_memory_and_stop_on_ctrl_c():
    graph = clique.planted_graph(10_001, 20, rng=0)
    tracemalloc.start()
    clique.belief_propagation(graph, 20, max_iterations=1, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 150e6 < peak < 250e6
    assert_interruptible(lambda: clique.belief_propagation(graph, 20, beta=1.5, tolerance=0))
    with pytest.raises(ValueError, match="at most 10,000"):
        clique.belief_propagation(graph, 20, backend="reference")
