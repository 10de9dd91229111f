"""An integer seed that an instance and a solver share must give independent streams."""

import inspect

import numpy as np
import pytest

from pcteach import clique, perceptron
from pcteach._utils.seeds import create_solver_rng

GENERATORS = {
    "planted_graph": lambda rng: clique.planted_graph(60, 12, rng=rng),
    "random_instance": lambda rng: perceptron.random_instance(41, 4, rng=rng),
    "planted_instance": lambda rng: perceptron.planted_instance(41, 4, rng=rng),
    "teacher_student_instance": lambda rng: perceptron.teacher_student_instance(41, 4, rng=rng),
}


def create_chain_call(function, *arguments, **options):
    def run_chain(graph, rng):
        result = function(graph, 12, *arguments, max_moves=30, stop=False, rng=rng, **options)
        return [result.sweeps, *result.vertices]

    return run_chain


def connect_two_solutions(problem, rng):
    x, y = (perceptron.reinforced_bp(problem, rng=seed).x for seed in (100, 101))
    return perceptron.connect(problem, x, y, rng=rng).flips


CLIQUE_SOLVERS = {
    "bayes_mc": create_chain_call(clique.bayes_mc),
    "jerrum_mc": create_chain_call(clique.jerrum_mc),
    "mixed_mc": create_chain_call(clique.mixed_mc),
    "run_chain": create_chain_call(clique.run_chain, clique.Rates(0.5, 0.5), method="metropolis"),
    "parallel_tempering": create_chain_call(clique.parallel_tempering),
    "fixed_size_mc": create_chain_call(clique.fixed_size_mc),
    "find_clique": lambda graph, rng: clique.find_clique(graph, 4, rng=rng).vertices,
    "belief_propagation": lambda graph, rng: (
        clique.belief_propagation(graph, 12, init="random", max_iterations=1, rng=rng).marginals
    ),
    "transition_temperatures": lambda graph, rng: repr(
        clique.transition_temperatures(graph, resolution=0.1, rng=rng)
    ),
}
PERCEPTRON_SOLVERS = {
    "simulated_annealing": lambda problem, rng: perceptron.simulated_annealing(problem, rng=rng).x,
    "reinforced_bp": lambda problem, rng: perceptron.reinforced_bp(problem, rng=rng).means,
    "multiscale_majority": lambda problem, rng: perceptron.multiscale_majority(problem, rng=rng).x,
    "tree_path": lambda problem, rng: perceptron.tree_path(problem, max_flips=1, rng=rng).start,
    "tree_path_pieces": lambda problem, rng: (
        next(perceptron.tree_path_pieces(problem, piece=1, rng=rng)).start
    ),
    "InterpolationTree": lambda problem, rng: perceptron.InterpolationTree(problem, rng=rng).vertex(
        0
    ),
    "random_leaf": lambda problem, rng: perceptron.InterpolationTree(problem, rng=0).random_leaf(
        rng
    ),
    "connect": connect_two_solutions,
}
SOLVERS = CLIQUE_SOLVERS | PERCEPTRON_SOLVERS
PAIRS = [
    (generator, solver)
    for generator in GENERATORS
    for solver in (CLIQUE_SOLVERS if generator == "planted_graph" else PERCEPTRON_SOLVERS)
]


def test_every_function_that_takes_rng_is_listed():
    members = [(name, getattr(m, name)) for m in (clique, perceptron) for name in m.__all__]
    seeded = {name for name, member in members if "rng" in inspect.signature(member).parameters}
    assert len(seeded) > 10 and seeded <= {*GENERATORS, *SOLVERS}


@pytest.mark.parametrize("generator, solver", PAIRS)
def test_a_solver_draws_from_the_jumped_stream_of_its_seed(generator, solver):
    instance = GENERATORS[generator](7)
    expected = SOLVERS[solver](instance, np.random.Generator(np.random.PCG64(7).jumped()))
    assert np.array_equal(SOLVERS[solver](instance, 7), expected)


@pytest.mark.parametrize("generator", GENERATORS)
def test_an_instance_draws_from_the_default_stream_of_its_seed(generator):
    expected = GENERATORS[generator](np.random.default_rng(7))
    assert np.array_equal(GENERATORS[generator](7).to_numpy(), expected.to_numpy())


@pytest.mark.parametrize("seed", [0, 7, np.int64(7), [1, 2], np.random.SeedSequence(3)])
def test_the_two_streams_of_a_seed_share_no_draw(seed):
    instance_draws = np.random.default_rng(seed).random(10**5)
    assert not np.isin(create_solver_rng(seed).random(1000), instance_draws).any()


@pytest.mark.parametrize("gaussian", [False, True])
@pytest.mark.parametrize("solver", [perceptron.simulated_annealing, perceptron.multiscale_majority])
def test_a_shared_seed_does_not_reveal_the_planted_vector(solver, gaussian):
    options = {"max_sweeps": 1} if solver is perceptron.simulated_annealing else {}
    for seed in range(5):
        problem = perceptron.planted_instance(201, 400, gaussian=gaussian, rng=seed)
        run = solver(problem, rng=seed, **options)
        # The tolerance is 4.4 standard deviations.
        assert not run.solved and abs(run.x[:30] @ problem.planted[:30]) < 24
