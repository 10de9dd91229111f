import io
import subprocess
import sys
import tracemalloc

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from support import EMULATED

from pcteach import clique


@given(st.integers(1, 600), st.floats(0, 1), st.integers(0, 999), st.data())
def test_planted_graph_is_simple_and_contains_its_clique(n, p, seed, data):
    k = data.draw(st.integers(1, n))
    graph = clique.planted_graph(n, k, p=p, rng=seed)
    matrix = graph.to_numpy()
    assert (matrix == matrix.T).all() and not matrix.diagonal().any()
    assert matrix[np.ix_(graph.planted, graph.planted)].sum() == k * (k - 1)
    assert (graph.degrees == matrix.sum(axis=1)).all()
    assert (clique.Graph(matrix).bits == graph.bits).all()


@pytest.mark.parametrize("p", [0.1, 0.5, 0.8])
def test_unplanted_edges_are_independent_bernoulli_variables(p):
    graph = clique.planted_graph(1500, 1, p=p, rng=0)
    assert stats.binomtest(graph.edge_count, 1500 * 1499 // 2, p).pvalue > 1e-4
    assert graph.degrees.var() == pytest.approx(1499 * p * (1 - p), rel=0.15)


def test_planted_indices_are_uniformly_distributed():
    indices = np.concatenate([clique.planted_graph(20, 5, rng=seed).planted for seed in range(400)])
    assert stats.chisquare(np.bincount(indices)).pvalue > 1e-4


@pytest.mark.slow
@pytest.mark.parametrize("p", [0.5, 0.3])
def test_peak_memory_is_under_twice_the_packed_matrix(p):
    tracemalloc.start()
    clique.planted_graph(20_000, 100, p=p, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


def test_networkx_keeps_labels_and_isolated_vertices():
    network = nx.MultiGraph([("a", "b"), ("a", "b"), ("b", "b"), ("b", (1, 2))])
    network.add_edge("a", (1, 2), weight=0.3)
    network.add_node("alone")
    graph = clique.Graph(network)
    assert graph.labels == ["a", "b", (1, 2), "alone"]
    assert graph.edge_count == 3 and graph.degrees[3] == 0
    assert graph.names(clique.find_clique(graph, 3).vertices) == ["a", "b", (1, 2)]


@pytest.mark.parametrize(
    "convert",
    [np.asfortranarray, np.ndarray.tolist, sparse.csr_array, sparse.coo_matrix, sparse.lil_array],
)
@pytest.mark.parametrize("dtype", [bool, np.uint8, float])
def test_every_matrix_type_gives_the_same_graph(convert, dtype):
    matrix = clique.planted_graph(70, 5, rng=0).to_numpy()
    with_loops = (matrix + 2 * np.eye(70)).astype(dtype)
    assert (clique.Graph(convert(with_loops)).to_numpy() == matrix).all()


def test_sparse_duplicates_and_explicit_zeros_are_ignored():
    entries = [1, 1, 1, 0], ([0, 0, 1, 0], [1, 1, 0, 2])
    assert clique.Graph(sparse.coo_array(entries, shape=(3, 3))).edge_count == 1


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    "matrix, cause",
    [
        (np.zeros((2, 3)), "square"),
        ([[0, 1], [0, 0]], r"symmetric.*\[0, 1\]"),
        ([[0, 2], [2, 0]], "only 0 and 1"),
        ([[0, np.nan], [np.nan, 0]], "nan"),
        (np.zeros((0, 0)), "between 1 and"),
    ],
)
def test_invalid_matrices_raise_value_error(convert, matrix, cause):
    with pytest.raises(ValueError, match=cause):
        clique.Graph(convert(np.array(matrix)))


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: clique.planted_graph(10**6, 5), "100,000"),
        (lambda: clique.Graph(sparse.coo_array((10**6, 10**6))), "100,000"),
        (lambda: clique.planted_graph(10, 11), "k must be between 1 and 10"),
        (lambda: clique.planted_graph(10, 3, p=1.5), "p must be"),
        (lambda: clique.Graph(nx.DiGraph([(0, 1)])), "undirected"),
        (lambda: clique.Graph("graph.clq"), "read_dimacs"),
        (
            lambda: clique.Graph([[0]], labels="ab"),
            "labels must have length 1, one per vertex, got 2",
        ),
    ],
)
def test_invalid_arguments_raise_errors_that_name_the_cause(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()


def test_multigraph_view_omits_filtered_edges():
    network = nx.MultiGraph([(0, 1), (0, 1), (1, 2), (2, 0), (2, 3), (3, 0)])
    graph = clique.Graph(network.edge_subgraph([(0, 1, 1), (1, 2, 0), (2, 3, 0)]))
    edges = {frozenset(graph.names(edge)) for edge in np.argwhere(graph.to_numpy())}
    assert edges == {frozenset(edge) for edge in [(0, 1), (1, 2), (2, 3)]}


def test_igraph_vertex_names_become_labels():
    igraph = pytest.importorskip("igraph")
    graph = clique.Graph(igraph.Graph.TupleList([("b", "a"), ("a", "c"), ("a", "c"), ("c", "c")]))
    assert graph.labels == ["b", "a", "c"] and graph.degrees.tolist() == [1, 2, 1]
    assert clique.Graph(igraph.Graph(3)).labels == [0, 1, 2]
    with pytest.raises(ValueError, match="undirected"):
        clique.Graph(igraph.Graph([(0, 1)], directed=True))


@pytest.mark.parametrize("names", [list("abcd"), [0, 1, 2, 3], [7, 3, 10, 5]])
def test_dataframe_columns_are_matched_to_rows_by_label(names):
    pandas = pytest.importorskip("pandas")
    matrix = nx.to_numpy_array(nx.cycle_graph(4), dtype=int)
    table = pandas.DataFrame(matrix, names, names)
    shuffled = table[
        [names[i] for i in (2, 3, 0, 1)][::-1]
    ]  # The matrix stays symmetric but represents a different graph.
    resaved = pandas.read_csv(io.StringIO(shuffled.to_csv()), index_col=0)
    for form in (table, shuffled, resaved, table.astype("Int64"), table.reset_index(drop=True)):
        graph = clique.Graph(form)
        assert graph.labels == names and (graph.to_numpy() == matrix).all()
    with pytest.raises(ValueError, match="row 'w' has no column"):
        clique.Graph(pandas.DataFrame(matrix, list("wxyz"), list("abcd")))
    with pytest.raises(ValueError, match="index_col=0"):
        clique.Graph(pandas.read_csv(io.StringIO(table.to_csv())))


def test_powers_of_the_matrix_count_walks():
    A = clique.Graph(np.ones((100, 100))).to_numpy()
    for length in (2, 3, 8):
        assert np.trace(np.linalg.matrix_power(A, length)) == 99**length + 99 * (-1) ** length


def test_result_arrays_have_64_bit_dtypes():
    graph = clique.planted_graph(60, 12, rng=0)
    run = clique.bayes_mc(graph, 12, trace=True, history=True, rng=0)
    solvers = clique.parallel_tempering, clique.fixed_size_mc, clique.find_clique
    results = [solve(graph, 12, rng=0) for solve in (*solvers, clique.belief_propagation)]
    for result in (graph, run, run.trace, run.history, *results):
        for name in set(dir(result)) - {"bits", "_bits"}:
            if isinstance(array := getattr(result, name), np.ndarray):
                assert array.dtype in (np.int64, np.float64), name


@pytest.mark.skipif(EMULATED, reason="the emulated Python has no lazy imports")
def test_the_references_need_no_kernel(tmp_path):
    (tmp_path / "graph.clq").write_text("p edge 3 2\ne 1 2\ne 3 2\n", "utf-8")
    code = """if True:
        import sys
        sys.modules["pcteach.kernels"] = None
        from pcteach import clique
        assert clique.read_dimacs(sys.argv[1], backend="reference").degrees.tolist() == [1, 2, 1]
        graph = clique.Graph(clique.planted_graph(70, 20, rng=0).to_numpy())
        for solve in (clique.bayes_mc, clique.find_clique, clique.belief_propagation):
            assert solve(graph, 20, rng=0, backend="reference").found
    """
    subprocess.run([sys.executable, "-c", code, tmp_path / "graph.clq"], check=True)


@pytest.mark.parametrize("layout", ["C", "F"])
def test_row_major_and_column_major_matrices_give_the_same_graph(layout):
    pandas = pytest.importorskip("pandas")
    graph, order = clique.planted_graph(600, 5, rng=0), np.random.default_rng(0).permutation(600)
    matrix = np.asarray(graph.to_numpy(), order=layout)
    np.fill_diagonal(matrix, 2)
    shuffled = np.asarray(matrix[:, order], order=layout)
    table = pandas.DataFrame(shuffled, columns=order, copy=False)
    for adjacency in matrix, table:
        assert np.array_equal(clique.Graph(adjacency).bits, graph.bits)
    matrix[590, 3] ^= 1
    with pytest.raises(ValueError, match=r"\[3, 590\] and \[590, 3\] differ"):
        clique.Graph(matrix)
