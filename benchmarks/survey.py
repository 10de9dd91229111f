"""Every public function, at a small size and at ten times the usual one. Figures are rendered."""

import inspect
import io
import math
import tempfile
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import igraph
import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from timing import FRESH_SEEDS, Measurement, format_duration, time_call

from pcteach import clique, course, experiments, perceptron, plots
from pcteach.plots import construction, graphs, landscape, propagation, recovery, solvers, web

SEED = FRESH_SEEDS[0]
Calls = dict[str, Callable[[], Any]]


def add_rendering(calls: Calls) -> Calls:
    def render_figure(draw: Callable[[], Any]) -> None:
        draw()
        plt.gcf().savefig(io.BytesIO(), format="png")
        plt.close("all")

    return {
        f"{name} (figure)": lambda draw=draw: render_figure(draw) for name, draw in calls.items()
    }


def write_dimacs(graph: clique.Graph, path: Path) -> Path:
    edges = np.argwhere(np.triu(graph.to_numpy(bool))) + 1
    np.savetxt(path, edges, "e %d %d", header=f"p edge {graph.n} {len(edges)}", comments="")
    return path


def write_binary(graph: clique.Graph, path: Path) -> Path:
    header = f"p edge {graph.n} {graph.edge_count}\n"
    rows = (np.packbits(row[: i + 1]).tobytes() for i, row in enumerate(graph.to_numpy(bool)))
    path.write_bytes(f"{len(header)}\n{header}".encode() + b"".join(rows))
    return path


def create_graph_calls(n: int, directory: Path) -> Calls:
    """K = 2√N. Text files, SciPy, networkx and igraph have density 0.01, the others 0.5."""
    k, sizes, chain = round(2 * n**0.5), np.arange(n), {"max_moves": 5 * n, "rng": SEED}
    graph, sparse_graph = (clique.planted_graph(n, k, p=p, rng=SEED) for p in (0.5, 0.01))
    matrix, scipy_matrix = (
        graph.to_numpy(np.uint8),
        sparse.csr_array(sparse_graph.to_numpy(np.uint8)),
    )
    network = nx.from_scipy_sparse_array(scipy_matrix)
    edges, table = igraph.Graph(n, list(network.edges)), pd.DataFrame(matrix)
    shuffled = table.sample(frac=1, axis=1, random_state=SEED)
    text, binary = (
        write_dimacs(sparse_graph, directory / "a.clq"),
        write_binary(graph, directory / "a.b"),
    )
    bp = clique.belief_propagation(graph, k, history=True, rng=SEED)
    trace = clique.bayes_mc(graph, k, trace=True, **chain).trace
    small_graph = clique.planted_graph(n // 10, round(2 * (n / 10) ** 0.5), rng=SEED)
    drawn_graph = clique.planted_graph(min(n // 10, 200), 5, rng=SEED)
    return {
        "planted_graph": lambda: clique.planted_graph(n, k, rng=SEED),
        "planted_graph, p = 0.01": lambda: clique.planted_graph(n, k, p=0.01, rng=SEED),
        "Graph, from NumPy": lambda: clique.Graph(matrix),
        "Graph, from SciPy": lambda: clique.Graph(scipy_matrix),
        "Graph, from networkx": lambda: clique.Graph(network),
        "Graph, from igraph": lambda: clique.Graph(edges),
        "Graph, from pandas": lambda: clique.Graph(table),
        "Graph, from pandas with shuffled columns": lambda: clique.Graph(shuffled),
        "Graph.to_numpy": graph.to_numpy,
        "Graph.is_clique": lambda: graph.is_clique(graph.planted),
        "read_dimacs, text": lambda: clique.read_dimacs(text),
        "read_dimacs, binary": lambda: clique.read_dimacs(binary),
        "find_clique": lambda: clique.find_clique(graph, k, rng=SEED),
        "bayes_mc, up to 5N moves": lambda: clique.bayes_mc(graph, k, **chain),
        "bayes_mc, the same with a history": lambda: clique.bayes_mc(
            graph, k, history=True, **chain
        ),
        "jerrum_mc, the same": lambda: clique.jerrum_mc(graph, k, **chain),
        "run_chain, the same": lambda: clique.run_chain(graph, k, clique.Rates(1, 0.1), **chain),
        "mixed_mc, the same": lambda: clique.mixed_mc(graph, k, **chain),
        "parallel_tempering, the same": lambda: clique.parallel_tempering(graph, k, **chain),
        "fixed_size_mc, the same": lambda: clique.fixed_size_mc(graph, k, **chain),
        "belief_propagation": lambda: clique.belief_propagation(graph, k, rng=SEED),
        "transition_temperatures, N/10": lambda: clique.transition_temperatures(
            small_graph, rng=SEED
        ),
        "overlaps": lambda: clique.overlaps(bp, graph),
        "state_evolution, N steps": lambda: clique.state_evolution(0.5, n),
        "energy, N sizes": lambda: clique.energy(sizes, n, k),
        "log_odds, the same": lambda: clique.log_odds(sizes, n, k),
        "bayes_rates, the same": lambda: clique.bayes_rates(sizes, n, k, beta=0.5),
        "jerrum_rates, the same": lambda: clique.jerrum_rates(sizes, fugacity=n),
        "glass_beta": lambda: clique.glass_beta(n, k),
        "log_clique_count, N sizes": lambda: clique.log_clique_count(sizes, 1, n, k),
        "free_energy_map, the same": lambda: clique.free_energy_map(sizes, 1, n, k, beta=0.5),
        "predicted_sweeps, N² vertices": lambda: clique.predicted_sweeps(n**2, n, beta=11 / n),
        "predict_recovery": lambda: clique.predict_recovery(n, k, beta=0.5),
        "predicted_best_beta": lambda: clique.predicted_best_beta(n, k),
    } | add_rendering(
        {
            "draw_graph, N/10 up to 200": lambda: graphs.draw_graph(drawn_graph),
            "draw_adjacency": lambda: graphs.draw_adjacency(graph),
            "draw_trace": lambda: graphs.draw_trace(trace),
            "draw_free_energy": lambda: recovery.draw_free_energy(n, k, beta=0.5),
            "draw_history": lambda: propagation.draw_history(bp, graph),
        }
    )


def create_perceptron_calls(n: int, directory: Path) -> Calls:
    """SBP, κ = 1, α = 0.1."""
    m, seed = n // 10, {"rng": SEED}
    problem = perceptron.random_instance(n, m, **seed)
    patterns, labels = problem.to_numpy(np.int8), np.resize([1, -1], m)
    run = perceptron.multiscale_majority(problem, record=True, **seed)
    bp, x, flips = perceptron.reinforced_bp(problem, **seed), run.x, {"max_flips": n}
    path, tree = perceptron.straight_path(problem, x), perceptron.InterpolationTree(problem, **seed)
    leaf = tree.random_leaf(SEED)
    return {
        "random_instance": lambda: perceptron.random_instance(n, m, **seed),
        "planted_instance": lambda: perceptron.planted_instance(n, m, **seed),
        "teacher_student_instance": lambda: perceptron.teacher_student_instance(n, m, **seed),
        "Perceptron": lambda: perceptron.Perceptron(patterns),
        "Perceptron.from_examples": lambda: perceptron.Perceptron.from_examples(patterns, labels),
        "Perceptron.to_numpy": problem.to_numpy,
        "Perceptron.is_solution": lambda: problem.is_solution(x),
        "multiscale_majority": lambda: perceptron.multiscale_majority(problem, **seed),
        "reinforced_bp": lambda: perceptron.reinforced_bp(problem, **seed),
        "run_amp": lambda: perceptron.run_amp(problem, field=0.3 * x),
        "estimate_local_entropy": lambda: perceptron.estimate_local_entropy(problem, x, [0.1]),
        "solve_replica_equations": lambda: perceptron.solve_replica_equations(0.7),
        "online_potential": lambda: perceptron.online_potential(problem),
        "simulated_annealing, 10 sweeps": lambda: perceptron.simulated_annealing(
            problem, max_sweeps=10, **seed
        ),
        "tree_path, n flips": lambda: perceptron.tree_path(problem, **flips, **seed),
        "tree_path_pieces, the same": lambda: next(
            perceptron.tree_path_pieces(problem, piece=n, **seed)
        ),
        "InterpolationTree.vertex": lambda: tree.vertex(*leaf),
        "peak_path, distance n/100": lambda: perceptron.peak_path(problem, x, n // 100, **flips),
        "straight_path": lambda: perceptron.straight_path(problem, x),
        "check_path, n flips": lambda: perceptron.check_path(problem, x, path.flips),
        "connect": lambda: perceptron.connect(problem, x, -x, **seed),
        "greedy_path": lambda: perceptron.greedy_path(problem, x),
        "FlipPath.without_loops": path.without_loops,
        "FlipPath.distances": path.distances,
        "interpolate": lambda: perceptron.interpolate(x, -x, m),
        "Schedule.practical": lambda: perceptron.Schedule.practical(n, m),
        "row_probability": lambda: perceptron.row_probability(n),
        "expected_solutions, α = 2": lambda: perceptron.expected_solutions(n, 2 * n),
        "log_expected_solutions": lambda: perceptron.log_expected_solutions(n, m),
        "planted_local_entropy, n/10": lambda: perceptron.planted_local_entropy(m, m),
        "capacity, ABP": lambda: perceptron.capacity(0.0, symmetric=False),
        "proved_density": lambda: perceptron.proved_density(1.0),
    } | add_rendering(
        {
            "row_sum_histogram": lambda: construction.row_sum_histogram(problem, run.history[-1]),
            "row_sum_tracks": lambda: construction.row_sum_tracks(problem, run),
            "path_margins": lambda: construction.path_margins(path),
            "crossing_frame": lambda: web.crossing_frame(problem, path, n // 2),
            "partial_sums": lambda: solvers.partial_sums(problem, x),
            "message_passing": lambda: solvers.message_passing({"a run": bp}),
        }
    )


def create_real_pattern_calls(n: int, directory: Path) -> Calls:
    """Gaussian SBP, κ = 1, α = 0.1."""
    m, seed = n // 10, {"rng": SEED}
    problem = perceptron.random_instance(n, m, gaussian=True, **seed)
    patterns, x = problem.to_numpy(), perceptron.reinforced_bp(problem, **seed).x
    calls: Calls = {
        "random_instance": lambda: perceptron.random_instance(n, m, gaussian=True, **seed),
        "planted_instance": lambda: perceptron.planted_instance(n, m, gaussian=True, **seed),
        "Perceptron": lambda: perceptron.Perceptron(patterns),
        "multiscale_majority": lambda: perceptron.multiscale_majority(problem, **seed),
        "reinforced_bp": lambda: perceptron.reinforced_bp(problem, **seed),
        "online_potential": lambda: perceptron.online_potential(problem),
        "simulated_annealing, 10 sweeps": lambda: perceptron.simulated_annealing(
            problem, max_sweeps=10, **seed
        ),
        "tree_path, n flips": lambda: perceptron.tree_path(problem, max_flips=n, **seed),
        "straight_path": lambda: perceptron.straight_path(problem, x),
        "connect": lambda: perceptron.connect(problem, x, -x, **seed),
        "greedy_path": lambda: perceptron.greedy_path(problem, x),
    }
    return {f"{name}, real patterns": call for name, call in calls.items()}


def create_landscape_calls(n: int, directory: Path) -> Calls:
    """SBP, κ = 1, α = 1.1, one thread. Heights, trees and figures have n/2 + 2 weights."""
    problem, one_thread = perceptron.random_instance(n, round(1.1 * n), rng=SEED), {"threads": 1}
    points, small_n = perceptron.solutions(problem), n // 2 + 2
    patterns = np.random.default_rng(SEED).normal(size=(small_n, small_n)) / math.sqrt(small_n)
    cube, heights = perceptron.corners(small_n), perceptron.heights(patterns)
    tree, found = perceptron.merge_tree(cube, heights), perceptron.clusters(points)
    kappa = -np.sort(heights)[-(5 * small_n**2)]
    return {
        "count_solutions": lambda: perceptron.count_solutions(problem, **one_thread),
        "solutions": lambda: perceptron.solutions(problem, **one_thread),
        "clusters, of those points": lambda: perceptron.clusters(points),
        "Clusters.diameters": found.measure_diameters,
        "neighbour_pairs": lambda: perceptron.neighbour_pairs(points),
        "distance_counts, one centre": lambda: perceptron.distance_counts(points, points[0]),
        "local_entropy, 100 centres": lambda: perceptron.local_entropy(points, points[:100]),
        "overlap_counts, a tenth of them": lambda: perceptron.overlap_counts(points[::10]),
        "corners": lambda: perceptron.corners(small_n),
        "heights": lambda: perceptron.heights(patterns),
        "merge_tree": lambda: perceptron.merge_tree(cube, heights),
        "MergeTree.cut": lambda: tree.cut(-kappa),
    } | add_rendering({"Scenery.cut": lambda: landscape.Scenery(tree, kappa).cut(kappa)})


def draw_exponential_time(rng: np.random.Generator, k: int) -> dict[str, Any]:
    time = k * rng.exponential()
    return {"sweeps": min(time, 20.0), "found": time < 20}


def create_sweep_calls(rows: int, directory: Path) -> Calls:
    """Ten points of a task that takes no time."""
    points, path = experiments.grid(k=range(1, 11)), directory / "sweep.csv"
    options: dict[str, Any] = {"repeats": rows // 10, "path": path, "progress": False}

    def run_sweep() -> experiments.Table:
        path.unlink(missing_ok=True)
        return experiments.sweep(draw_exponential_time, points, **options)

    table = run_sweep()
    times, found = table["sweeps"], table["found"]
    return {
        "grid": lambda: experiments.grid(k=range(10), beta=range(rows // 10)),
        "sweep, to a file": run_sweep,
        "load": lambda: experiments.load(path),
        "sweep, resuming that file": lambda: experiments.sweep(
            draw_exponential_time, points, **options
        ),
        "Table.to_pandas": table.to_pandas,
        "Table.by": lambda: table.by("k"),
        "censored_median": lambda: experiments.censored_median(times, found),
        "success_rate": lambda: experiments.success_rate(found),
    } | add_rendering(
        {
            "median_curve": lambda: plots.median_curve(table, "k"),
            "success_curve": lambda: plots.success_curve(table, "k", "found"),
        }
    )


def create_slider_calls(frames: int, directory: Path) -> Calls:
    """Each frame is one curve."""

    def show_slider() -> None:
        with redirect_stdout(io.StringIO()):
            course.slider(lambda power: plt.plot(np.linspace(0, 1) ** power), "p", range(frames))

    return {"slider": show_slider}


GROUPS = [
    (create_graph_calls, "N", 200, 20_000),
    (create_perceptron_calls, "n", 201, 20_001),
    (create_real_pattern_calls, "n", 201, 5001),
    (create_landscape_calls, "n", 16, 36),
    (create_sweep_calls, "rows", 100, 100_000),
    (create_slider_calls, "frames", 3, 100),
]


def measure_best_time(call: Callable[[], Any]) -> float:
    """Even a slow call runs twice, because first touching 3 GB can take seconds on a VM."""
    repeats = 1 if (first := time_call(call)[0]) > 1 else 3
    return min(first, *(time_call(call)[0] for _ in range(repeats)))


def run_benchmarks() -> Iterator[Measurement]:
    plt.switch_backend("Agg")
    plots.use_style()
    members = [vars(module) for module in (clique, perceptron, experiments)]
    untimed = {name for names in members for name in names if inspect.isfunction(names[name])}
    for create_calls, unit, small, large in GROUPS:
        with tempfile.TemporaryDirectory() as directory:
            small_times = {
                name: measure_best_time(call)
                for name, call in create_calls(small, Path(directory)).items()
            }
            for name, call in create_calls(large, Path(directory)).items():
                untimed.discard(name.partition(",")[0])
                note = f"{format_duration(small_times[name])} at {unit} = {small}"
                yield Measurement(f"{name}; {unit} = {large:,}", measure_best_time(call), note=note)
    assert not untimed, f"add these to the survey: {untimed}"
