"""The search strategies of `find_clique`."""

import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import import_backend

from pcteach import clique
from pcteach._utils.bitsets import unpack_bits
from pcteach.clique import strategies
from pcteach.compare import same

BACKENDS = ["cython", "reference"]
graphs = st.builds(
    lambda n, p, seed: clique.planted_graph(n, 1 + n // 10, p=p, rng=seed),
    st.integers(1, 200),
    st.floats(0, 1),
    st.integers(0, 999),
)


def run_single_descent(bits, k, target_size, backend):
    """Search with a budget of 0, which follows only the first branch of each node."""
    search = import_backend("decimation", backend).search_neighbourhoods
    *_, (members, _cost) = search(bits, k, target_size, [0], 1e9)
    return members


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    "n, fraction", [(1, 1), (64, 0), (130, 0.5), (513, 1), (1100, 0.01), (1100, 0.6)]
)
def test_extract_subgraph_matches_dense_indexing(n, fraction, backend):
    graph = clique.planted_graph(n, 1, rng=n)
    kept = np.flatnonzero(np.random.default_rng(n).random(n) < fraction)
    subgraph = import_backend("decimation", backend).extract_subgraph(graph.bits, kept)
    assert (unpack_bits(subgraph, len(kept)) == graph.to_numpy()[np.ix_(kept, kept)]).all()
    assert np.bitwise_count(subgraph).sum() == unpack_bits(subgraph, len(kept)).sum()


@given(graphs, st.integers(1, 30))
def test_single_descent_returns_a_maximal_clique(graph, k):
    for members in (run_single_descent(graph.bits, k, 1, backend) for backend in BACKENDS):
        assert graph.is_clique(members) and not graph.to_numpy()[members].all(axis=0).any()


@pytest.mark.parametrize("n, p", [(1700, 0.5), (4300, 0.6), (2100, 0.02)])
def test_subgraph_copies_preserve_vertex_ids(n, p):
    graph = clique.planted_graph(n, 3 * math.isqrt(n), p=p, rng=0)
    k = len(graph.planted)
    assert sorted(run_single_descent(graph.bits, k, k, "cython")) == graph.planted.tolist()


@pytest.mark.parametrize("k, p", [(12, 0.5), (20, 0.5), (8, 0.2), (30, 0.8)])
def test_quantised_fields_approximate_the_reference(k, p):
    """Despite quantisation, the second iteration must improve on the degrees."""
    bits = clique.planted_graph(1000, k, p=p, rng=k).bits
    first, second, fourth = (
        [import_backend("decimation", b).compute_fields(bits, k, iterations) for b in BACKENDS]
        for iterations in (1, 2, 4)
    )
    assert np.allclose(*first)
    assert np.corrcoef(*second)[0, 1] > np.corrcoef(first[1], second[1])[0, 1]
    assert np.std(np.subtract(*fourth)) < np.std(fourth[1]) / 2


@pytest.mark.slow
def test_quantisation_preserves_the_success_rate_of_a_single_descent():
    graphs = [clique.planted_graph(400, 18, rng=seed).bits for seed in range(200)]
    quantised, exact = (
        np.mean([len(run_single_descent(g, 18, 18, b)) >= 18 for g in graphs]) for b in BACKENDS
    )
    assert 0.2 < exact < 0.8 and abs(quantised - exact) < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("n, k, p", [(400, 15, 0.5), (1500, 23, 0.5), (500, 30, 0.8)])
def test_search_with_pruning_succeeds_where_a_single_descent_fails(n, k, p):
    def is_clique_found(bits, budget):
        batches = import_backend("decimation", "cython").search_neighbourhoods(
            bits, k, k, [budget], 1e9
        )
        return any(len(members) >= k for members, _ in batches)

    graphs = [clique.planted_graph(n, k, p=p, rng=seed).bits for seed in range(60)]
    single_descent_rate, search_rate = (
        np.mean([is_clique_found(g, budget) for g in graphs]) for budget in (0, 1000 * n**2)
    )
    assert single_descent_rate < 0.5 < search_rate


@pytest.mark.parametrize("backend", BACKENDS)
@given(st.integers(1, 14), st.floats(0, 1), st.integers(0, 999), st.integers(1, 12))
def test_decimation_terminates_only_if_no_k_clique_exists(backend, n, p, seed, k):
    network = nx.gnp_random_graph(n, p, seed=seed)
    batches = strategies.run_decimation(clique.Graph(network).bits, k, k + seed % 3, backend)
    exists = nx.max_weight_clique(network, weight=None)[1] >= k
    assert any(len(members) >= k for members, _ in batches) == exists


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("n, p, assumed_k", [(1200, 0.08, None), (130, 0.4, 13)])
def test_decimation_is_exhaustive_on_larger_graphs(n, p, assumed_k, seed):
    """With assumed_k = 13, many branches are pruned at first and must be searched again."""
    network = nx.gnp_random_graph(n, p, seed=seed)
    bits, largest = clique.Graph(network).bits, max(map(len, nx.find_cliques(network)))
    for k in largest, largest + 1:
        batches = strategies.run_decimation(bits, k, assumed_k or k, "cython")
        assert any(len(members) >= k for members, _ in batches) == (k == largest)


def test_vertex_of_a_truncated_branch_remains_a_candidate():
    """The hub has the largest field and is a member, but a single descent from it fails."""
    network = nx.complete_multipartite_graph(1, 20, 20)
    network.add_edges_from(nx.complete_graph([0, *range(41, 45)]).edges)
    bits = clique.Graph(network).bits
    assert len(run_single_descent(bits, 1, 5, "cython")) < 5
    assert any(len(members) == 5 for members, _ in strategies.run_decimation(bits, 5, 1, "cython"))


@given(graphs, st.integers(1, 40), st.lists(st.integers(0, 30), min_size=1, max_size=3))
def test_plateau_kernel_matches_its_reference(graph, target, swap_limits):
    def run_search(backend):
        rng, run = np.random.default_rng(target), import_backend("plateau", backend).search_plateaus
        return *run(graph.bits, target, np.array(swap_limits), [1, 20, 130], rng), rng.random()

    kernel, reference = map(run_search, BACKENDS)
    assert same(kernel, reference) and all(map(graph.is_clique, kernel[:-1]))


def test_surprisal_is_minus_the_log_expected_clique_count():
    assert strategies.compute_surprisal(np.full(9, 2), 4, 0.25) == pytest.approx(
        -math.log(126 / 4**6)
    )
    star = np.array([8, *[1] * 8])
    assert strategies.compute_surprisal(star, 4, 16 / 72) == 0
