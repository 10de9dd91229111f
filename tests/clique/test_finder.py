import sys
import time
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import EMULATED, assert_interruptible

from pcteach import clique
from pcteach.compare import same

BACKENDS = ["cython", "reference"]


@given(st.integers(1, 45), st.floats(0, 1), st.integers(0, 999))
def test_reaches_the_exact_clique_number(n, p, seed):
    network = nx.gnp_random_graph(n, p, seed=seed)
    graph, largest = clique.Graph(network), nx.max_weight_clique(network, weight=None)[1]
    search = clique.find_clique(graph, largest, rng=seed)
    assert search.size == largest <= search.upper_bound
    if largest < n:
        search = clique.find_clique(graph, largest + 1, time_limit=0.002, rng=seed)
        assert not search.found and search.upper_bound >= largest


@given(st.integers(2, 45), st.floats(0, 0.5), st.integers(0, 999))
def test_proves_the_clique_number_of_a_small_graph(n, p, seed):
    network = nx.gnp_random_graph(n, p, seed=seed)
    graph, largest = clique.Graph(network), nx.max_weight_clique(network, weight=None)[1]
    search = clique.find_clique(graph, time_limit=60, rng=seed)
    assert search.found and search.is_maximum and search.size == largest
    if largest < n:
        search = clique.find_clique(graph, largest + 1, time_limit=60, rng=seed)
        assert not search.found and search.upper_bound == largest


@pytest.mark.slow
@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    "network",
    [
        nx.grid_2d_graph(12, 12),
        nx.petersen_graph(),
        nx.karate_club_graph(),
        nx.empty_graph(5),
        nx.complete_graph(70),
        nx.barabasi_albert_graph(600, 4, seed=0),
        nx.gnp_random_graph(700, 0.02, seed=0),
    ],
)
def test_is_maximum_is_true_after_an_exhaustive_search(network, backend):
    search = clique.find_clique(clique.Graph(network), time_limit=60, rng=0, backend=backend)
    assert search.is_maximum and search.size == max(map(len, nx.find_cliques(network)))
    assert "is_maximum=True" in repr(search)


def test_is_maximum_is_false_without_an_exhaustive_search():
    graph = clique.planted_graph(1000, 40, rng=0)
    for k, time_limit in [(12, 10), (41, 0.01), (None, 0.01)]:
        search = clique.find_clique(graph, k, time_limit=time_limit, rng=0)
        assert not search.is_maximum and search.upper_bound > 41


def create_model_rb_graph(variables, values, rng):
    """Return Xu's model RB: a vertex for each value of each variable, and a planted solution."""
    matrix = ~np.kron(np.eye(variables, dtype=bool), np.ones((values, values), bool))
    for _ in range(round(2.78 * variables * np.log(variables))):
        i, j = values * rng.choice(variables, 2, replace=False)
        u, v = np.divmod(1 + rng.choice(values**2 - 1, values**2 // 4, replace=False), values)
        matrix[i + u, j + v] = matrix[j + v, i + u] = False
    order = rng.permutation(len(matrix))
    return clique.Graph(matrix[np.ix_(order, order)])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_solves_a_dense_graph_with_a_planted_solution(seed):
    graph = create_model_rb_graph(30, 15, np.random.default_rng(seed))
    assert clique.find_clique(graph, 30, time_limit=60, rng=seed).found


@pytest.mark.parametrize("n, k, p", [(500, 20, 0.5), (2000, 28, 0.5), (3000, 10, 0.1)])
def test_recovers_a_planted_clique_without_reading_it(n, k, p):
    graph = clique.planted_graph(n, k, p=p, rng=0)
    planted, graph.planted = graph.planted, None
    assert clique.find_clique(graph, k, time_limit=60, rng=1).vertices.tolist() == planted.tolist()


def test_finds_a_clique_whose_members_have_low_degree():
    graph = clique.planted_graph(300, 20, rng=0)
    matrix, rng = graph.to_numpy(), np.random.default_rng(1)
    outside = np.setdiff1d(np.arange(300), graph.planted)
    matrix[np.ix_(graph.planted, outside)] &= rng.random((20, 280)) < 0.85
    assert clique.find_clique(clique.Graph(matrix & matrix.T), 20, time_limit=60, rng=1).found


def test_without_k_a_sparse_graph_ends_when_no_degree_is_large_enough():
    network = nx.barabasi_albert_graph(3000, 3, seed=0)
    network.add_edges_from(nx.complete_graph(range(2000, 2030)).edges)
    search = clique.find_clique(clique.Graph(network), time_limit=1e6, rng=0)
    assert search.is_maximum and search.vertices.tolist() == list(range(2000, 2030))


def test_back_ends_find_the_same_clique():
    graph = clique.planted_graph(300, 14, rng=0)
    one, other = (clique.find_clique(graph, 14, time_limit=60, rng=1, backend=b) for b in BACKENDS)
    assert one.found and same(one, other)


@pytest.mark.parametrize("n", [2000, 20_000])
def test_search_returns_within_10_ms_of_its_time_limit(n, monkeypatch):
    # The deadline counts CPU time here, so that other processes cannot add to the delay.
    cpu_clock = SimpleNamespace(perf_counter=time.thread_time)
    monkeypatch.setattr("pcteach._utils.cancellation.time", cpu_clock)
    graph, delays = clique.planted_graph(n, 1, rng=0), []
    for time_limit in (0.02, 0.027, 0.034, 0.041, 0.048):
        start_time = time.thread_time()
        search = clique.find_clique(graph, 30, time_limit=time_limit, rng=0)
        delays.append(time.thread_time() - start_time - time_limit)
        assert not search.found and search.size > 5 and graph.is_clique(search.vertices)
    # The Windows CPU clock has a resolution of 16 ms.
    is_imprecise = EMULATED or sys.platform == "win32"
    # The median excludes the page faults of the first call.
    assert 0 <= np.median(delays) < (0.2 if is_imprecise else 0.01)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("k", [None, 12, 40, 250])
def test_zero_time_limit_still_returns_a_clique(k, backend):
    graph = clique.planted_graph(300, 1, rng=0)
    search = clique.find_clique(graph, k, time_limit=0, rng=0, backend=backend)
    assert search.size > 2 and graph.is_clique(search.vertices)


def test_ctrl_c_interrupts_the_search():
    graph = clique.planted_graph(300, 1, rng=0)
    assert_interruptible(lambda: clique.find_clique(graph, time_limit=60))


@pytest.mark.parametrize("options", [{"k": 0}, {"k": 11}, {"time_limit": float("nan")}])
def test_invalid_arguments_raise_errors_that_name_them(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        clique.find_clique(clique.planted_graph(10, 3, rng=0), **options)
