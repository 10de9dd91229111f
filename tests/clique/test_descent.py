import numpy as np
import pytest

from pcteach import clique
from pcteach.reference.descent import descent


def compute_energy(adjacent, in_set, mu):
    edges = adjacent[np.ix_(in_set, in_set)].sum() // 2
    return mu * (in_set.sum() * (in_set.sum() - 1) // 2 - edges) - edges


@pytest.mark.parametrize("mu", [0.5, 1, 4])
@pytest.mark.parametrize("start", [range(25), range(0, 25, 3), [7], []])
def test_each_flip_is_steepest_and_the_last_state_is_a_local_minimum(mu, start):
    adjacent = clique.planted_graph(25, 8, rng=len(start)).to_numpy(bool)
    states = [np.isin(range(25), start), *descent(adjacent, mu, start)]
    for in_set, next_state in zip(states, [*states[1:], None], strict=True):
        best = min(
            in_set ^ np.eye(25, dtype=bool), key=lambda other: compute_energy(adjacent, other, mu)
        )
        if compute_energy(adjacent, best, mu) < compute_energy(adjacent, in_set, mu):
            assert np.array_equal(next_state, best)
        else:
            assert next_state is None


@pytest.mark.parametrize("seed", range(5))
def test_descent_from_all_vertices_recovers_the_planted_clique(seed):
    graph = clique.planted_graph(600, 50, rng=seed)
    *_, in_set = descent(graph.to_numpy(bool), 4, range(600))
    assert np.array_equal(np.flatnonzero(in_set), graph.planted)
