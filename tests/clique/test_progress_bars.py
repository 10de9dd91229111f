import re
from functools import partial

import pytest

from pcteach import clique
from pcteach._utils import progress

GRAPH = clique.planted_graph(600, 8, rng=0)
CALLS = {
    "chain": partial(clique.bayes_mc, GRAPH, 30, max_moves=10**6),
    "chain:": partial(clique.jerrum_mc, GRAPH, 30, method="metropolis", max_sweeps=2e4),
    "tempering": partial(clique.parallel_tempering, GRAPH, 30, max_moves=10**6),
    "fixed-size chain": partial(clique.fixed_size_mc, GRAPH, 30, max_sweeps=5000),
    "belief propagation": partial(clique.belief_propagation, GRAPH, 12, beta=1.5, damping=0),
    "transition temperatures": partial(clique.transition_temperatures, GRAPH),
    "find_clique": partial(clique.find_clique, GRAPH, 30, time_limit=0.1),
}


def refresh_and_exit(bar, *error, original_exit=progress.Progress.__exit__):
    if bar._bar is not None:
        bar._bar.refresh()
    original_exit(bar, *error)


@pytest.mark.parametrize("label", CALLS)
def test_long_call_shows_one_progress_bar_that_advances(label, capsys, monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 0)
    CALLS[label](progress=False, rng=0)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress.Progress, "__exit__", refresh_and_exit)
    CALLS[label](rng=0)
    frames = re.findall(r"([a-z_ -]+): +(\d+)%", capsys.readouterr().err)
    assert {name for name, _ in frames} == {label.rstrip(":")} and int(frames[-1][1]) > 30
