"""Every long-running call updates a progress bar, unless `progress=False`.

A kernel reports every 10 ms, so each call here lasts several times as long.
"""

from functools import cache

import numpy as np
import pytest

from pcteach import perceptron


@cache
def create_problem(n, m):
    return perceptron.random_instance(n, m, rng=0)


def measure_random_diameters(**options):
    codes = np.random.default_rng(0).integers(2**63, size=20_000, dtype=np.uint64)
    clusters = perceptron.Clusters(63, codes, np.zeros(20_000, int), np.array([20_000]))
    return clusters.measure_diameters(**options)


CALLS = {
    "counting solutions": lambda **o: perceptron.count_solutions(create_problem(32, 40), **o),
    "listing solutions": lambda **o: perceptron.solutions(create_problem(32, 40), **o),
    "counting pairs": lambda **o: perceptron.overlap_counts(perceptron.corners(15), **o),
    "counting distances": lambda **o: perceptron.local_entropy(*[perceptron.corners(14)] * 2, **o),
    "diameters": measure_random_diameters,
    "heights": lambda **o: perceptron.heights(np.ones((2, 5)), **o),
    "merge tree": lambda **o: perceptron.merge_tree(perceptron.corners(19), np.zeros(2**19), **o),
    "tree path": lambda **o: perceptron.tree_path(
        create_problem(20_001, 2001), max_flips=20_000, rng=0, **o
    ),
    "greedy path": lambda **o: perceptron.greedy_path(
        create_problem(4001, 2000), np.ones(4001), stay_inside=False, **o
    ),
    "checking the path": lambda **o: perceptron.check_path(
        create_problem(201, 20_000), np.ones(201), [0] * 30_000, **o
    ),
    "annealing": lambda **o: perceptron.simulated_annealing(create_problem(1001, 9999), rng=0, **o),
    "online rule": lambda **o: perceptron.online_potential(create_problem(20_001, 5000), **o),
    "reinforced BP": lambda **o: perceptron.reinforced_bp(
        create_problem(501, 2000), schedule=np.zeros(3000), rng=0, **o
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("label", CALLS)
def test_progress_bar_appears_unless_disabled(label, capsys, monkeypatch):
    monkeypatch.setattr("pcteach._utils.progress.DELAY", 0)
    CALLS[label](progress=False)
    assert capsys.readouterr().err == ""
    CALLS[label]()
    assert f"{label}:" in capsys.readouterr().err
