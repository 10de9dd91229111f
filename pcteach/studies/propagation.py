"""Belief propagation: its phase diagram, its two fixed points and its convergence time."""

from numpy.random import Generator

from pcteach import clique
from pcteach.experiments.runner import grid
from pcteach.experiments.study import Study
from pcteach.experiments.table import Row


def measure_transitions(rng: Generator, n: int, k: int) -> Row:
    """Measure the transition temperatures T_BP, T_s and T_d of a new graph."""
    temperatures = clique.transition_temperatures(clique.planted_graph(n, k, rng=rng), rng=rng)
    return {name: round(temperature, 3) for name, temperature in temperatures._asdict().items()}


def run_bp_from_random_start(rng: Generator, n: int, k: int, temperature: float) -> Row:
    """Run the paper's undamped BP on a new graph, for 100 iterations from a random start."""
    graph = clique.planted_graph(n, k, rng=rng)
    bp = clique.belief_propagation(
        graph, k, beta=1 / temperature, damping=0, tolerance=1e-4, max_iterations=100, rng=rng
    )
    q1, q2 = clique.overlaps(bp, graph)
    outcome: Row = {"found": bp.found, "converged": bp.converged, "iterations": bp.iterations}
    return outcome | {"q1": round(q1, 3), "q2": round(q2, 3)}


def compare_initialisations(rng: Generator, n: int, k: int) -> Row:
    """Run BP at β = 1 on a new graph, for 100 iterations from a random and a planted start."""
    graph = clique.planted_graph(n, k, rng=rng)
    row: Row = {}
    for init in ("random", "planted"):
        bp = clique.belief_propagation(
            graph, k, init=init, tolerance=1e-4, max_iterations=100, rng=rng
        )
        q1, q2 = clique.overlaps(bp, graph)
        row |= {f"{init}_found": bp.found, f"{init}_converged": bp.converged}
        row |= {f"{init}_q1": round(q1, 3), f"{init}_q2": round(q2, 3)}
        row[f"{init}_f"] = round(bp.free_energy, 1)
    return row


def compare_damping(rng: Generator, n: int, k: int, beta: float) -> Row:
    """Run BP on a new graph, for 100 iterations from a random start, without and with damping."""
    graph = clique.planted_graph(n, k, rng=rng)
    row: Row = {}
    for name, damping in ("undamped", 0), ("damped", 0.5):
        bp = clique.belief_propagation(
            graph, k, beta=beta, damping=damping, tolerance=1e-4, max_iterations=100, rng=rng
        )
        row |= {f"{name}_found": bp.found, f"{name}_converged": bp.converged}
        row[f"{name}_iterations"] = bp.iterations
    return row


def run_bp_with_long_timeout(rng: Generator, n: int, k: int) -> Row:
    """Run BP at β = 1 on a new graph, for 500 iterations from a random start."""
    graph = clique.planted_graph(n, k, rng=rng)
    bp = clique.belief_propagation(
        graph, k, tolerance=1e-4, max_iterations=500, progress=False, rng=rng
    )
    return {"found": bp.found, "converged": bp.converged, "iterations": bp.iterations}


def run_undamped_bp_with_long_timeout(rng: Generator, n: int, k: int, beta: float) -> Row:
    """Run undamped BP on a new graph, for 500 iterations from a random start."""
    graph = clique.planted_graph(n, k, rng=rng)
    bp = clique.belief_propagation(
        graph, k, beta=beta, damping=0, tolerance=1e-4, max_iterations=500, progress=False, rng=rng
    )
    return {"found": bp.found, "converged": bp.converged, "iterations": bp.iterations}


_SIZES = [70, 60, 54, 48, 44, 40, 36, 32, 28, 24, 20, 18, 16, 14, 12]
_TEMPERATURES = [1.0, 0.85, 1.15, 1.4, 2.0, 3.0, 5.0, 9.0, 16.0, 30.0]

STUDIES = [
    Study("bp_transitions", measure_transitions, grid(n=3000, k=_SIZES), repeats=7, seed=901),
    Study(
        "bp_overlaps",
        run_bp_from_random_start,
        grid(n=3000, k=_SIZES, temperature=_TEMPERATURES),
        repeats=8,
        seed=902,
    ),
    Study(
        "bp_fixed_points",
        compare_initialisations,
        grid(n=3000, k=[50, 45, 42, 39, 36, 33, 28, 22, 20, 18, 16, 14]),
        repeats=60,
        seed=903,
    ),
    Study(
        "bp_damping",
        compare_damping,
        grid(n=2000, k=45, beta=[1.0, 0.4, 0.6, 0.8, 0.9, 1.1, 1.2, 1.4, 1.7, 2.0]),
        repeats=40,
        seed=904,
    ),
    Study("bp_budget", run_bp_with_long_timeout, grid(n=3000, k=[42, 36]), repeats=30, seed=905),
    Study(
        "bp_cold_budget",
        run_undamped_bp_with_long_timeout,
        grid(n=2000, k=45, beta=1.4),
        repeats=40,
        seed=906,
    ),
]
