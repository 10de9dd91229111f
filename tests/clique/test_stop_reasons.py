"""Runs that end at a limit, in an absorbing state or with a full history."""

import itertools
import pickle
import tracemalloc
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcteach import clique
from pcteach.compare import same

BACKENDS = ["cython", "reference"]
GRAPH = clique.planted_graph(40, 8, rng=0)
ADD_ONLY = clique.Rates(1, 0)


@pytest.fixture(params=itertools.product(["rejection-free", "metropolis"], BACKENDS), ids="-".join)
def chain_options(request):
    method, backend = request.param
    return {"method": method, "backend": backend}


def is_maximal_clique(vertices):
    return GRAPH.is_clique(vertices) and not GRAPH.to_numpy(bool)[vertices].all(axis=0).any()


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    "sampler",
    [
        clique.bayes_mc,
        partial(clique.bayes_mc, method="metropolis"),
        clique.parallel_tempering,
        clique.fixed_size_mc,
    ],
)
def test_stop_reason_names_the_condition_that_ended_the_run(sampler, backend):
    run_sampler = partial(sampler, GRAPH, rng=1, backend=backend)
    assert run_sampler(8).stop_reason == "found"
    assert run_sampler(15, max_sweeps=3).stop_reason == "max_sweeps"
    assert run_sampler(8, max_sweeps=30, stop=False).stop_reason == "max_sweeps"
    assert "stop_reason='max_moves'" in repr(run_sampler(15, max_sweeps=1e6, max_moves=5))


def test_chain_stops_at_its_last_move_without_a_sweep_limit(chain_options):
    options = {"trace": True, "history": True, "rng": 0, **chain_options}
    run = clique.run_chain(GRAPH, 15, ADD_ONLY, max_moves=1000, **options)
    assert run.stop_reason == "absorbed" and not run.found and is_maximal_clique(run.vertices)
    assert run.moves == len(run.vertices)
    assert run.sweeps == run.history.sweeps[-1] == run.trace.sweeps[-1]
    assert run.sweeps_at_size.sum() == pytest.approx(run.sweeps)


@pytest.mark.parametrize("probability", [0, 1e-200])
def test_chain_with_absorbing_initial_state_returns_immediately(probability, chain_options):
    run = clique.run_chain(GRAPH, 8, (probability, 0), max_moves=10, rng=0, **chain_options)
    assert (run.stop_reason, run.sweeps, run.moves) == ("absorbed", 0, 0)


@pytest.mark.parametrize("max_sweeps", [500, 1e30])
def test_absorbed_chain_spends_the_remaining_sweeps_at_its_final_size(max_sweeps, chain_options):
    options = {"trace": True, "history": True, "rng": 0, **chain_options}
    run = clique.run_chain(GRAPH, 15, ADD_ONLY, max_sweeps=max_sweeps, **options)
    assert run.stop_reason == "absorbed" and run.sweeps == pytest.approx(max_sweeps)
    expected = np.diff([0, *run.history.sweeps, max_sweeps])
    assert np.trim_zeros(run.sweeps_at_size, "b") == pytest.approx(expected)
    expected_sizes = np.searchsorted(run.history.sweeps, run.trace.sweeps, side="right")
    assert run.trace.size.tolist() == expected_sizes.tolist()
    moving = clique.run_chain(GRAPH, 15, (1e-9, 1e-9), max_sweeps=500, **options)
    assert same(run.trace.sweeps[run.trace.sweeps < 500], moving.trace.sweeps[:-1])


def test_absorbed_chain_continues_with_other_rates(chain_options):
    options = {"rng": np.random.default_rng(0), **chain_options}
    absorbed = clique.run_chain(GRAPH, 15, ADD_ONLY, max_moves=99, trace=True, **options)
    run = clique.run_chain(GRAPH, 15, (0, 1), start=absorbed, max_moves=99, **options)
    assert run.stop_reason == "absorbed" and run.moves == 2 * absorbed.moves
    assert run.trace.size[-1] == 0 and (np.diff(run.trace.sweeps) > 0).all()
    assert absorbed.sweeps < run.sweeps == pytest.approx(run.sweeps_at_size.sum())


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("betas", [[1e6], [1e5, 1e6], [200, 200, 200.1]])
@pytest.mark.parametrize("start_size", [0, 4])
def test_tempering_stops_when_no_replica_can_move(start_size, betas, backend):
    options = {"betas": betas, "start": GRAPH.planted[:start_size], "backend": backend}
    run = clique.parallel_tempering(GRAPH, 15, max_moves=1000, rng=0, **options)
    assert run.stop_reason == "absorbed" and run.sweeps < 1000
    assert is_maximal_clique(run.vertices) if start_size else run.moves == 0


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("max_sweeps", [300, 307.5, 315])
@pytest.mark.parametrize("betas", [[1e6, 1e5, 1e4], [1e4] * 3])
@pytest.mark.parametrize("seed", range(4))
def test_absorbed_tempering_has_the_statistics_of_a_full_simulation(
    seed, betas, max_sweeps, backend, monkeypatch
):
    options = {"betas": betas, "start": GRAPH.planted[:2], "max_sweeps": max_sweeps, "rng": seed}
    run = clique.parallel_tempering(GRAPH, 15, backend=backend, **options)
    assert run.stop_reason == "absorbed" or len(set(betas)) == 1
    # A negative min_probability disables the detection of absorbing states.
    monkeypatch.setattr("pcteach.clique.limits.RunLimits.min_probability", -1.0)
    expected = clique.parallel_tempering(GRAPH, 15, **options)
    assert expected.stop_reason == "max_sweeps" and run.sweeps == expected.sweeps == max_sweeps
    assert same(run.sweeps_at_size, expected.sweeps_at_size)
    assert same(run.swap_rates, expected.swap_rates)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("beta, size", [(1e6, 9), (1, 40)])
def test_absorbed_fixed_size_chain_reports_its_sweep_limit(beta, size, backend):
    graph = clique.planted_graph(40, 9, p=0.2, rng=0)
    start = graph.planted if size == 9 else None
    options = {"beta": beta, "size": size, "start": start, "stop": False, "backend": backend}
    run = clique.fixed_size_mc(graph, 9, max_sweeps=1e15, **options)
    assert (run.stop_reason, run.sweeps, run.moves) == ("absorbed", 1e15, 0)


@given(st.integers(1, 9), st.integers(0, 999))
def test_fixed_size_chain_is_absorbed_exactly_at_strict_local_minima(size, seed):
    graph = clique.planted_graph(9, 4, rng=seed)
    options = {"size": size, "beta": 50, "stop": False, "max_moves": 40, "rng": seed}
    run, reference = (clique.fixed_size_mc(graph, 1, backend=b, **options) for b in BACKENDS)
    assert same(run, reference)

    def count_edges(vertices):
        return graph.to_numpy()[np.ix_(list(vertices), list(vertices))].sum()

    members = set(run.members)
    swapped = [members ^ {old, new} for old in members for new in set(range(9)) - members]
    is_strict_minimum = all(count_edges(other) < count_edges(members) for other in swapped)
    assert run.stop_reason == ("max_moves" if run.moves == 40 else "absorbed")
    assert is_strict_minimum or run.moves == 40


def test_full_history_stops_the_run_and_keeps_every_move(chain_options, monkeypatch):
    monkeypatch.setattr("pcteach.clique.recording.MAX_HISTORY", 50)
    run_sampler = partial(clique.bayes_mc, GRAPH, 15, rng=0, **chain_options)
    run, expected = run_sampler(history=True), run_sampler(history=True, max_moves=50)
    assert (run.stop_reason, expected.stop_reason) == ("history_limit", "max_moves")
    assert same(run.history, expected.history) and run.sweeps == expected.sweeps
    assert same(run_sampler(start=run), run)
    assert run_sampler(start=run, history=False, max_moves=10).moves == 60


def test_two_continuations_of_one_run_have_independent_histories(chain_options):
    run_sampler = partial(clique.bayes_mc, GRAPH, 15, **chain_options)
    parent = run_sampler(start=run_sampler(history=True, max_moves=30, rng=0), max_moves=1, rng=1)
    saved_parent = pickle.loads(pickle.dumps(parent))
    children = [run_sampler(start=parent, max_moves=10, rng=seed) for seed in (2, 3)]
    assert same(parent, saved_parent) and not same(children[0].history, children[1].history)
    for seed, child in zip((2, 3), children, strict=True):
        assert same(child, run_sampler(start=saved_parent, max_moves=10, rng=seed))
        assert same(list(child.history.cliques())[-1], child.vertices)
    with pytest.raises(ValueError, match="read-only"):
        children[0].history.sweeps[0] = 0


def test_continuing_a_history_copies_a_linear_number_of_moves():
    rng, copied_count = np.random.default_rng(0), 0
    run = clique.bayes_mc(GRAPH, 15, history=True, max_moves=10, rng=rng)
    for _ in range(300):
        previous, run = run, clique.bayes_mc(GRAPH, 15, start=run, max_moves=10, rng=rng)
        if not np.shares_memory(previous.history.vertex, run.history.vertex):
            copied_count += previous.moves
    assert len(run.history.vertex) == 3010 and copied_count < 2 * 3010


def test_history_memory_scales_with_move_count_and_not_the_limit(chain_options):
    run_sampler = partial(clique.bayes_mc, GRAPH, 8, history=True, rng=1, **chain_options)
    run_sampler()  # excludes lazy imports from the measurement
    tracemalloc.start()
    try:
        run = run_sampler()
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert run.found and peak_bytes < 100_000 + 100 * run.moves
