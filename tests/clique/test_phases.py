import math

import numpy as np
import pytest
from scipy.special import lambertw

from pcteach import clique
from pcteach.experiments import Table
from pcteach.studies.scaling import optimum


@pytest.mark.parametrize("gamma", [0.1, 0.4, 0.6])
def test_state_evolution_converges_to_the_lambert_w_solution(gamma):
    variance = clique.state_evolution(gamma, 500).variance
    assert variance[-1] == pytest.approx(-lambertw(-(gamma**2)).real)


def test_state_evolution_diverges_just_above_the_threshold():
    below, above = (clique.state_evolution(c / math.sqrt(math.e), 500) for c in (0.999, 1.001))
    assert below.variance[-1] < 1 and above.variance[-1] == math.inf
    assert not np.isnan(above.outsider_mean).any()


@pytest.mark.slow
def test_state_evolution_predicts_parallel_updates():
    n, k, steps = 2500, 25, 3
    members, outsiders = [], []
    for seed in range(24):
        graph = clique.planted_graph(n, k, rng=seed)
        bp = clique.belief_propagation(
            graph, k, init="prior", update="parallel", max_iterations=steps, history=True
        )
        members.append(bp.history[:, graph.planted] + math.log(n) / 2)
        outsiders.append(np.delete(bp.history, graph.planted, axis=1) + math.log(n) / 2)
    members, outsiders = np.hstack(members), np.hstack(outsiders)
    theory = clique.state_evolution(k / math.sqrt(n), steps)
    np.testing.assert_allclose(outsiders.var(axis=1), theory.variance, rtol=0.08, atol=1e-12)
    np.testing.assert_allclose(outsiders.mean(axis=1), theory.outsider_mean, atol=0.04)
    np.testing.assert_allclose(members.mean(axis=1), theory.member_mean, atol=0.08)


@pytest.mark.parametrize("seed", range(3))
def test_propagation_changes_behaviour_at_each_transition_temperature(seed):
    graph = clique.planted_graph(400, 22, rng=seed)
    t_bp, t_s, t_d = clique.transition_temperatures(graph, rng=0)

    def run_propagation(temperature, init):
        return clique.belief_propagation(graph, 22, beta=1 / temperature, init=init, rng=5)

    assert 1 < t_bp < t_s < t_d < math.inf
    assert (
        run_propagation(0.95 * t_bp, "random").found
        and not run_propagation(1.05 * t_bp, "random").found
    )
    assert (
        run_propagation(0.9 * t_d, "planted").found
        and not run_propagation(1.15 * t_d, "planted").found
    )
    for factor, is_planted_lower in ((0.95, True), (1.05, False)):
        planted, uninformed = (
            run_propagation(factor * t_s, "planted"),
            run_propagation(factor * t_s, "random"),
        )
        assert (planted.free_energy < uninformed.free_energy) == is_planted_lower


def test_absent_transitions_are_zero_or_infinite():
    assert clique.transition_temperatures(clique.planted_graph(500, 5, rng=0), rng=0) == (0, 0, 0)
    large_clique = clique.transition_temperatures(clique.planted_graph(200, 80, rng=0), rng=0)
    assert large_clique.t_s == large_clique.t_d == math.inf


def test_optimum_treats_timeouts_as_censored():
    rows = [{"beta": beta, "sweeps": 1.0, "found": False} for beta in (0.1, 0.1, 0.2, 0.2)]
    rows += [{"beta": beta, "sweeps": 7.0, "found": True} for beta in (0.4, 0.9)]
    assert optimum(Table(rows[:4])).time.value == math.inf
    assert optimum(Table(rows[:4] + rows[4:] * 3)).time.value == 7
