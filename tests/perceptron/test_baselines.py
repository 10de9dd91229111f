import math

import numpy as np
import pytest

from pcteach import perceptron
from pcteach.studies.solvers import standard_instance


@pytest.mark.parametrize("backend", ["cython", "reference"])
@pytest.mark.parametrize("symmetric", [True, False])
def test_online_rule_chooses_the_sign_with_the_lower_potential(symmetric, backend):
    problem = standard_instance(201, 0.3, symmetric, np.random.default_rng(0))
    G = problem.to_numpy()
    x = perceptron.online_potential(problem, sharpness=1.2, backend=backend).x
    partial_sums = np.cumsum(G * x, axis=1)
    rate = 1.2 / math.sqrt(problem.m)

    def compute_potential(sums):
        return (np.cosh(rate * sums) if symmetric else np.exp(-rate * sums)).sum(axis=0)

    assert np.all(
        compute_potential(partial_sums) <= compute_potential(partial_sums - 2 * G * x) * (1 + 1e-5)
    )


def test_online_weights_do_not_depend_on_later_columns():
    G = perceptron.random_instance(301, 60, rng=0).to_numpy()
    other = np.hstack([G[:, :200], perceptron.random_instance(101, 60, rng=1).to_numpy()])
    x, y = (perceptron.online_potential(perceptron.Perceptron(g)).x for g in (G, other))
    assert np.array_equal(x[:200], y[:200]) and not np.array_equal(x, y)


@pytest.mark.slow
@pytest.mark.parametrize("solver", [perceptron.online_potential, perceptron.simulated_annealing])
@pytest.mark.parametrize("symmetric", [True, False])
def test_baselines_succeed_at_low_density_and_fail_below_capacity(solver, symmetric):
    rng = np.random.default_rng(0)
    options = {} if solver is perceptron.online_potential else {"rng": rng}

    def count_successes(alpha):
        problems = (standard_instance(1001, alpha, symmetric, rng) for _ in range(10))
        return sum(solver(problem, **options).solved for problem in problems)

    assert count_successes(0.15) >= 9
    assert count_successes(1.2 if symmetric else 0.65) == 0


def compute_energies(problem, points):
    """Compute each point's energy by moving every violated row sum in steps of 2."""
    sums, energies = points.astype(int) @ problem.to_numpy().T, np.zeros(len(points), int)
    while (moves := (sums < problem.lower) * 1 - (sums > problem.upper)).any():
        energies += np.abs(moves).sum(axis=1)
        sums += 2 * moves
    return energies


@pytest.mark.parametrize("kappa, symmetric", [(0.7, True), (0.3, False)])
def test_annealing_at_fixed_beta_samples_the_boltzmann_distribution(kappa, symmetric):
    problem = perceptron.random_instance(8, 70, kappa=kappa, symmetric=symmetric, rng=0)
    exact, beta = compute_energies(problem, perceptron.corners(8)), 0.15
    weights = np.bincount(exact, np.exp(-beta * exact))
    run = perceptron.simulated_annealing(problem, schedule=np.full(100_000, beta), rng=1)
    counts = np.bincount(run.energies, minlength=len(weights))
    assert np.abs(counts / counts.sum() - weights / weights.sum()).sum() < 0.04
    assert run.energies[-1] == compute_energies(problem, run.x[None])[0]


def test_annealing_at_zero_temperature_never_increases_the_energy():
    problem = perceptron.random_instance(201, 300, rng=0)
    energies = perceptron.simulated_annealing(problem, schedule=[math.inf] * 20, rng=1).energies
    assert np.all(np.diff(energies) <= 0) and energies[-1] < energies[0]


def test_annealing_stops_at_a_solution_and_does_not_mutate_start():
    problem = perceptron.planted_instance(101, 150, rng=0)
    run = perceptron.simulated_annealing(problem, start=problem.planted, rng=1)
    assert run.sweeps == 0 and np.array_equal(run.x, problem.planted)
    start = np.ones(101, np.int8)
    perceptron.simulated_annealing(problem, start=start, max_sweeps=3, rng=1)
    assert np.all(start == 1)
