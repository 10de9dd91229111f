import itertools
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import assert_interruptible

from pcteach import clique
from pcteach.compare import same

METHODS = ["rejection-free", "metropolis"]
SMALL = clique.planted_graph(9, 4, p=0.4, rng=3)
CLIQUES = [
    frozenset(subset)
    for size in range(10)
    for subset in itertools.combinations(range(9), size)
    if all(SMALL.to_numpy()[pair] for pair in itertools.combinations(subset, 2))
]
SIZES = np.array([len(members) for members in CLIQUES])


def compute_posterior_weight(members):
    """Return the prior times the likelihood, as a product over all pairs."""
    matrix, weight = SMALL.to_numpy(), (4 / 9) ** len(members) * (5 / 9) ** (9 - len(members))
    for i, j in itertools.combinations(range(9), 2):
        if not {i, j} <= members:
            weight *= 0.4 if matrix[i, j] else 0.6
    return weight


POSTERIOR = np.array([compute_posterior_weight(members) for members in CLIQUES])
CHAINS = {
    "bayes": (partial(clique.bayes_mc, beta=0.7), POSTERIOR**0.7),
    "jerrum": (partial(clique.jerrum_mc, fugacity=3), 3.0**SIZES),
}


def build_transition_matrix(weights):
    matrix = np.zeros((len(CLIQUES),) * 2)
    for (i, one), (j, other) in itertools.permutations(enumerate(CLIQUES), 2):
        if len(one ^ other) == 1:
            matrix[i, j] = min(1, weights[j] / weights[i]) / 9
    return matrix + np.diag(1 - matrix.sum(axis=1))


def compute_size_distribution(weights):
    return np.bincount(SIZES, weights) / weights.sum()


def test_energy_is_minus_the_log_posterior():
    assert np.ptp(clique.energy(SIZES, 9, 4, p=0.4) + np.log(POSTERIOR)) < 1e-12
    gains = -np.diff(clique.energy(range(6), 9, 4, p=0.4))
    assert clique.log_odds(range(5), 9, 4, p=0.4) == pytest.approx(gains)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", CHAINS)
def test_time_averages_match_the_stationary_distribution(name, method):
    sampler, weights = CHAINS[name]
    run = sampler(SMALL, 4, method=method, stop=False, max_sweeps=3e5, rng=0)
    assert run.sweeps == 3e5 == pytest.approx(run.sweeps_at_size.sum())
    distribution = compute_size_distribution(weights)
    assert run.sweeps_at_size[: len(distribution)] / 3e5 == pytest.approx(distribution, abs=0.005)


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_distribution_after_one_sweep_matches_the_transition_matrix(method):
    rng = np.random.default_rng(0)
    run = partial(clique.bayes_mc, SMALL, 4, beta=0.7, method=method, stop=False, max_sweeps=1)
    final_states = [CLIQUES.index(frozenset(run(rng=rng).vertices.tolist())) for _ in range(4000)]
    exact = np.linalg.matrix_power(build_transition_matrix(POSTERIOR**0.7), 9)[0]
    assert (
        stats.chisquare(np.bincount(final_states, minlength=len(exact)), 4000 * exact).pvalue > 1e-3
    )


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", CHAINS)
def test_mean_hitting_time_matches_the_linear_system(name, method):
    sampler, weights = CHAINS[name]
    before = build_transition_matrix(weights)[np.ix_(SIZES < 4, SIZES < 4)]
    exact = np.linalg.solve(np.eye(len(before)) - before, np.ones(len(before)))[0] / 9
    rng = np.random.default_rng(0)
    times = [sampler(SMALL, 4, method=method, rng=rng).sweeps for _ in range(4000)]
    assert abs(np.mean(times) - exact) < 4 * stats.sem(times)


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_glauber_rates_match_their_exact_distribution(method):
    weights = POSTERIOR**0.7
    matrix = np.zeros((len(CLIQUES),) * 2)
    for (i, one), (j, other) in itertools.permutations(enumerate(CLIQUES), 2):
        matrix[i, j] = (len(one ^ other) == 1) * weights[j] / (weights[i] + weights[j]) / 9
    exact = np.linalg.matrix_power(matrix + np.diag(1 - matrix.sum(axis=1)), 9)[0]

    odds = np.exp(0.7 * clique.log_odds(range(-1, 7), 9, 4, p=0.4))
    rates = clique.Rates(add=(odds / (1 + odds))[1:], remove=1 / (1 + odds[:-1]))
    rng = np.random.default_rng(0)
    run = partial(clique.run_chain, SMALL, 4, rates, method=method, stop=False, rng=rng)
    final_states = [
        CLIQUES.index(frozenset(run(max_sweeps=1).vertices.tolist())) for _ in range(4000)
    ]
    counts, metropolis = (
        np.bincount(final_states, minlength=len(exact)),
        build_transition_matrix(weights),
    )
    assert stats.chisquare(counts, 4000 * exact).pvalue > 1e-3
    assert stats.chisquare(counts, 4000 * np.linalg.matrix_power(metropolis, 9)[0]).pvalue < 1e-9
    distribution = compute_size_distribution(weights)
    assert run(max_sweeps=1e6).sweeps_at_size[: len(distribution)] / 1e6 == pytest.approx(
        distribution, abs=0.005
    )


@pytest.mark.parametrize("backend", ["cython", "reference"])
def test_continued_run_equals_a_single_call(backend):
    run = partial(clique.bayes_mc, SMALL, 4, method="metropolis", stop=False, backend=backend)
    single_call = run(max_sweeps=100, trace=True, history=True, rng=np.random.default_rng(0))
    rng = np.random.default_rng(0)
    continued = run(max_sweeps=0, trace=True, history=True, rng=rng)
    for sweeps in (1, 9, 0, 90):
        continued = run(start=continued, max_sweeps=sweeps, rng=rng)
    assert same(continued, single_call, tolerance=1e-12) and continued.sweeps == 100


@pytest.mark.parametrize("method", METHODS)
def test_the_history_replays_the_run(method):
    run = partial(clique.bayes_mc, SMALL, 4, method=method, start=SMALL.planted, stop=False, rng=0)
    history = run(max_moves=40, history=True).history
    assert len(history.vertex) == 40
    for move, members in enumerate(history.cliques()):
        shorter = run(max_moves=move + 1)
        assert members.tolist() == shorter.vertices.tolist()
        assert (history.sweeps[move], history.size[move]) == (shorter.sweeps, len(members))


@pytest.mark.parametrize(
    "rates, options, cause",
    [
        (([1, 1.5, 1, 1], 0.5), {}, r"add\[1\] must be a probability"),
        ((1, [0, 0, np.nan, 0]), {}, r"remove\[2\] must be a probability"),
        ((-0.1, 1), {}, r"add\[0\]"),
        (([1, 1, 1], 0.5), {}, "cover clique size 3, got tables for sizes 0 to 2"),
        (([1, 1, 1], 0.5), {"stop": False}, "cover clique size 3, got tables for sizes 0 to 2"),
        (([1, 1], 0.5), {"stop": False, "start": SMALL.planted}, "cover clique size 4"),
        ((np.ones((5, 5)), 1), {}, "one for each size"),
        (("fast", 1), {}, "one for each size"),
        (np.ones(5), {}, "must be a Rates"),
    ],
)
def test_invalid_rates_raise_errors_that_name_the_cause(rates, options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        clique.run_chain(SMALL, 4, rates, rng=0, **options)


def test_tables_need_no_entry_for_the_target_size():
    assert clique.run_chain(SMALL, 4, ([1] * 4, [np.nan, 1, 1, 1]), rng=0).found


def test_mixed_chain_matches_its_detailed_balance_distribution():
    by_size = np.array([POSTERIOR[size == SIZES][0] for size in range(SIZES.max() + 1)])
    weights = np.cumprod([1, *np.maximum(1, by_size[1:] / by_size[:-1])])[SIZES]
    run = clique.mixed_mc(SMALL, 4, beta=1, stop=False, max_sweeps=3e5, rng=0)
    assert run.sweeps_at_size[: len(by_size)] / 3e5 == pytest.approx(
        compute_size_distribution(weights), abs=0.005
    )


def test_each_replica_samples_its_own_gibbs_distribution():
    betas = [1.5, 0.8, 0.1]
    run = clique.parallel_tempering(
        SMALL, 4, betas=betas, swap_every=1, stop=False, max_sweeps=9e5, rng=0
    )
    assert run.sweeps == 9e5 and (run.swap_rates > 0.2).all() and (run.swap_rates < 0.95).all()
    for beta, sweeps in zip(betas, run.sweeps_at_size, strict=True):
        distribution = compute_size_distribution(POSTERIOR**beta)
        assert sweeps[: len(distribution)] / 3e5 == pytest.approx(distribution, abs=0.005)


@pytest.mark.parametrize(
    "sampler",
    [
        *(
            partial(clique.bayes_mc, beta=0.4, trace=True, history=True, method=method)
            for method in METHODS
        ),
        *(partial(clique.jerrum_mc, trace=True, method=method) for method in METHODS),
        partial(clique.mixed_mc, trace=True),
        partial(clique.parallel_tempering, betas=[1, 0.5, 0.2], swap_every=2),
    ],
)
@given(st.integers(1, 140), st.floats(0, 1), st.integers(0, 999), st.booleans(), st.data())
def test_back_ends_follow_the_same_trajectory(sampler, n, p, seed, stop, data):
    k = data.draw(st.integers(1, n))
    graph = clique.planted_graph(n, k, p=p, rng=seed)
    options = {"start": graph.planted[: data.draw(st.integers(0, k))], "stop": stop}
    streams = [np.random.default_rng(seed) for _ in range(2)]
    one, other = (
        sampler(graph, k, max_sweeps=20.5, max_moves=300, rng=rng, backend=backend, **options)
        for rng, backend in zip(streams, ["cython", "reference"], strict=True)
    )
    assert same(one, other) and graph.is_clique(one.vertices)
    assert streams[0].random() == streams[1].random()


@pytest.mark.parametrize("method", METHODS)
def test_trace_matches_the_final_states_of_shorter_runs(method):
    graph = clique.planted_graph(100, 15, rng=0)
    run = partial(clique.bayes_mc, graph, 15, method=method, stop=False, rng=1)
    trace = run(max_sweeps=500, trace=True).trace
    assert len(trace.sweeps) < 100 and trace.sweeps[-1] == 500
    for index, sweeps in enumerate(trace.sweeps):
        members = run(max_sweeps=sweeps).vertices
        assert trace.vertices(index).tolist() == members.tolist()
        assert trace.planted[index] == np.isin(members, graph.planted).sum()
        assert trace.energy[index] == clique.energy(len(members), 100, 15)


@pytest.mark.slow
def test_intermediate_beta_recovers_faster_than_both_extremes():
    def run_chains(beta, max_sweeps, seeds):
        graphs = (clique.planted_graph(2000, 50, rng=seed) for seed in range(seeds))
        rng = np.random.default_rng(99)
        return [clique.bayes_mc(g, 50, beta=beta, max_sweeps=max_sweeps, rng=rng) for g in graphs]

    warm, cold = (
        np.median([run.sweeps for run in run_chains(beta, 1e12, 50)]) for beta in (0.3, 1)
    )
    assert cold > 100 * warm
    assert not any(run.found for run in run_chains(0.02, 1e5, 5))


@pytest.mark.parametrize("backend", ["cython", "reference"])
def test_clock_can_exceed_the_int64_range(backend):
    graph = clique.planted_graph(200, 90, rng=0)
    options = {"beta": 1, "start": graph.planted, "stop": False, "rng": 0, "backend": backend}
    run = clique.bayes_mc(graph, 90, max_moves=10, **options)
    assert run.sweeps > 2**63 and run.moves == 10


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("beta", [0, 1, 50])
@pytest.mark.parametrize("k", [1, 6])
@pytest.mark.parametrize("p", [0, 1])
def test_empty_and_complete_graphs_give_the_expected_result(p, k, beta, method):
    graph = clique.Graph(np.full((6, 6), p))
    run = clique.bayes_mc(graph, k, beta=beta, method=method, max_sweeps=1000, rng=0)
    frozen = beta == 50 and k == 1  # the prior then forbids the first vertex
    assert run.found == ((p == 1 or k == 1) and not frozen)
    assert graph.is_clique(run.vertices) and (run.found or run.sweeps == 1000)


def test_default_limits_end_a_run_that_finds_no_clique():
    run = clique.bayes_mc(SMALL, 8, rng=0)
    assert not run.found and (run.sweeps == 1e7 or run.moves == 5e7)


def test_samplers_do_not_read_the_planted_clique():
    graph = clique.planted_graph(200, 20, rng=0)
    expected = clique.bayes_mc(graph, 20, rng=0)
    graph.planted = None
    assert same(clique.bayes_mc(graph, 20, rng=0), expected)


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"k": 0}, "k must be between 1 and 9"),
        ({"k": 10}, "k must be between 1 and 9"),
        ({"k": 2.5}, "whole number"),
        ({"beta": float("nan")}, "beta must be a finite"),
        ({"beta": -1}, "beta must be between 0"),
        ({"method": "gibbs"}, "method must be"),
        ({"backend": "c"}, "backend must be"),
        ({"max_sweeps": -1}, "max_sweeps"),
        ({"start": range(9)}, "must be a clique, got non-adjacent vertices 0 and"),
        ({"start": [9]}, "row indices from 0 to 8, got 9"),
        ({"start": [1, 1]}, "repeat"),
        ({"graph": np.eye(3)}, "must be a Graph"),
    ],
)
def test_invalid_arguments_raise_errors_that_name_them(options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        clique.bayes_mc(**{"graph": SMALL, "k": 4} | options)


@pytest.mark.parametrize(
    "sampler",
    [clique.bayes_mc, partial(clique.bayes_mc, method="metropolis"), clique.parallel_tempering],
)
def test_ctrl_c_interrupts_a_run(sampler):
    assert_interruptible(lambda: sampler(SMALL, 9, max_sweeps=1e15))
