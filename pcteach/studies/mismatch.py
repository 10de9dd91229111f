"""How long BayesMC and two other chains take to recover a planted clique, by temperature."""

from typing import Any

import numpy as np

from pcteach import clique
from pcteach.experiments.runner import grid
from pcteach.experiments.study import Study


def run_recovery(
    rng: np.random.Generator, n: int, k: int, beta: float, max_sweeps: float
) -> dict[str, Any]:
    """Run BayesMC from the empty clique on a new graph."""
    graph = clique.planted_graph(n, k, rng=rng)
    run = clique.bayes_mc(graph, k, beta=beta, max_sweeps=max_sweeps, rng=rng)
    return {"found": run.found, "sweeps": run.sweeps, "moves": run.moves}


def run_named_chain(
    rng: np.random.Generator, n: int, k: int, chain: str, setting: float, max_sweeps: float
) -> dict[str, Any]:
    """Run `chain` on a new graph, with its parameter (β, or Jerrum's λ) equal to `setting`."""
    graph = clique.planted_graph(n, k, rng=rng)
    if chain == "Jerrum":
        run = clique.jerrum_mc(graph, k, fugacity=setting, max_sweeps=max_sweeps, rng=rng)
    else:
        sampler = clique.mixed_mc if chain == "mixed" else clique.bayes_mc
        run = sampler(graph, k, beta=setting, max_sweeps=max_sweeps, rng=rng)
    return {"found": run.found, "sweeps": run.sweeps, "moves": run.moves}


# Few moves are accepted per sweep at large β, so max_sweeps can be far larger at the same cost.
_MAX_SWEEPS_BY_BETA = dict.fromkeys([0.3, 0.02, 0.05, 0.1, 0.2], 3e5) | dict.fromkeys(
    [0.4, 0.5], 1e6
)
_MAX_SWEEPS_BY_BETA |= dict.fromkeys([0.6, 0.7, 0.8], 1e8) | dict.fromkeys([0.9, 1.0], 1e12)

_BETAS = [0.2, 0.05, 0.1, 0.15, 0.3, 0.4, 0.5, 0.7, 1.0]
_FUGACITIES = [4.0, 6.0, 8.0, 12.0, 16.0, 32.0, 128.0]

STUDIES = [
    Study(
        "recovery_time",
        run_recovery,
        [
            point
            for beta, max_sweeps in _MAX_SWEEPS_BY_BETA.items()
            for point in grid(n=2000, k=[60, 50, 40, 34], beta=beta, max_sweeps=max_sweeps)
        ],
        repeats=60,
        seed=8,
    ),
    Study(
        "mixed_chain",
        run_named_chain,
        [
            *grid(n=2000, k=50, chain=["BayesMC", "mixed"], setting=_BETAS, max_sweeps=1e12),
            # At its two extremes, Jerrum's chain needs millions of moves; we only bound its time.
            *grid(n=2000, k=50, chain="Jerrum", setting=3.0, max_sweeps=3e4),
            *grid(n=2000, k=50, chain="Jerrum", setting=_FUGACITIES, max_sweeps=1e12),
            *grid(n=2000, k=50, chain="Jerrum", setting=2000.0, max_sweeps=1e7),
        ],
        repeats=200,
        seed=8,
    ),
]
