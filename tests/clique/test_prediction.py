import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from pcteach import clique
from pcteach.clique import prediction
from pcteach.clique.first_passage import first_passage

pytestmark = pytest.mark.filterwarnings("error")


def test_counts_are_the_mean_over_every_graph():
    n, k = 5, 2
    random_pairs = [pair for pair in itertools.combinations(range(n), 2) if pair[1] >= k]
    counts = np.zeros((k + 2, n - k + 2))
    for is_missing in itertools.product([False, True], repeat=len(random_pairs)):
        missing = set(itertools.compress(random_pairs, is_missing))
        for size in range(n + 1):
            for chosen in itertools.combinations(range(n), size):
                j = sum(v < k for v in chosen)
                counts[j, size - j] += missing.isdisjoint(itertools.combinations(chosen, 2))
    actual = clique.log_clique_count(*np.indices(counts.shape), n, k)
    assert np.exp(actual) == pytest.approx(counts / 2 ** len(random_pairs))


def test_free_energy_map_matches_exact_arithmetic_at_large_n():
    n, k, j, o, beta = 10**9, 30000, 12, 17, 0.37
    count = Fraction(math.comb(k, j) * math.comb(n - k, o), 2 ** (j * o + math.comb(o, 2)))
    gain = sum(math.log(k / (n - k) * 2**s) for s in range(j + o))
    expected = -beta * gain - math.log(count)
    assert clique.free_energy_map(j, o, n, k, beta=beta) == pytest.approx(expected, abs=1e-4)
    assert clique.free_energy_map([0, k + 1], [60, 0], n, k, beta=beta).tolist() == [math.inf] * 2


@pytest.mark.parametrize(("n", "k", "beta"), [(300, 20, 0.0), (2000, 50, 0.3), (10**5, 400, 1.7)])
def test_transition_rates_satisfy_detailed_balance_with_the_free_energy(n, k, beta):
    for source in itertools.product(range(6), range(5)):
        for target, log_rate in prediction.moves(n, k, beta, *source).items():
            F = clique.free_energy_map(*np.transpose([source, target]), n, k, beta=beta)
            reverse = prediction.moves(n, k, beta, *target)[source]
            assert log_rate - F[0] == pytest.approx(reverse - F[1], abs=1e-7)


@pytest.mark.parametrize("seed", range(5))
def test_first_passage_solves_the_linear_system(seed):
    rng = np.random.default_rng(seed)
    rates = rng.random((12, 15)) * (rng.random((12, 15)) < 0.4)
    rates[:, 0] += 0.01
    system = np.diag(rates.sum(axis=1)) - rates[:, 3:]
    expected = np.linalg.solve(system, np.column_stack([np.ones(12), rates[:, :3]]))
    with np.errstate(divide="ignore"):
        log_rates = np.log(rates)
    assert np.exp(first_passage(log_rates, exits=3)) == pytest.approx(expected)


def test_first_passage_is_accurate_beyond_the_float_range():
    steps, log_up = 10, -500.0  # a birth-death chain with birth rate e^-500 and death rate 1
    log_rates = np.full((steps, 1 + steps), -np.inf)
    for a in range(steps):
        log_rates[a, (2 + a) % (1 + steps)] = log_up
        if a:
            log_rates[a, a] = 0
    assert first_passage(log_rates, exits=1)[0] == pytest.approx([-steps * log_up, 0])


def solve_dense_chain(n, k, beta, last):
    """Return the mean time from (0, 0) to `last` members, and P(outsider) on arrival."""
    add, remove = clique.bayes_rates(range(k + 40), n, k, beta=beta)
    J = math.ceil(math.log2(n))

    def is_feasible(j, o):
        count = math.comb(k, j) * math.comb(n - k, o) / 2 ** (j * o + math.comb(o, 2))
        return count >= 1

    def get_exit_rates(j, o):
        s = j + o
        return np.array([(k - j) / 2**o * add[s], (n - k - o) / 2**s * add[s]]), s * remove[s]

    states = [(j, o) for j in range(last + 1) for o in range(25) if is_feasible(j, o)]
    rates = np.zeros((len(states), len(states)))
    for a, (j, o) in enumerate(states):
        up, down = get_exit_rates(j, o)
        survival = (up.sum() + down) / (up.sum() + down + add[j + o]) if j < J else 1
        for target, rate, reverse in zip([(j + 1, o), (j, o + 1)], up, [j + 1, o + 1], strict=True):
            if target in states:
                rates[a, states.index(target)] = survival * rate
                rates[states.index(target), a] = survival * reverse * remove[j + o + 1]
    j, o = np.transpose(states)
    inner = j < last
    system = (np.diag(rates.sum(axis=1)) - rates)[np.ix_(inner, inner)]
    sources = np.column_stack([inner, rates @ (~inner & (o > 0))])[inner]
    return np.linalg.solve(system, sources)[0]


@pytest.mark.parametrize(("n", "k", "beta"), [(100, 15, 0.0), (500, 22, 0.4), (900, 60, 1.1)])
def test_search_time_matches_a_dense_linear_solve(n, k, beta):
    time, probability = solve_dense_chain(n, k, beta, last=math.ceil(math.log2(n)))
    actual = clique.predict_recovery(n, k, beta=beta)
    assert (math.exp(actual.log_search), actual.trap_chance) == pytest.approx((time, probability))


@pytest.mark.parametrize("beta", [0.0, 0.01, 0.05, 0.5])
def test_search_plus_fill_time_matches_the_chain_on_planted_vertices(beta):
    actual = clique.predict_recovery(14, 14, beta=beta)
    total = math.exp(actual.log_search) + math.exp(actual.log_filling)
    assert total == pytest.approx(solve_dense_chain(14, 14, beta, last=14)[0])


def test_fill_time_matches_simulation_on_a_complete_graph():
    n, beta, rng = 30, 0.12, np.random.default_rng(0)
    graph = clique.Graph(1 - np.eye(n, dtype=int))
    rates = clique.bayes_rates(range(n + 1), 1000, n, beta=beta)
    actual = math.exp(prediction.filling(1000, n, beta, log_step=-math.inf))
    rates.remove[10] = 0  # a reflecting boundary at the gate, which is log_step = -inf
    runs = [clique.run_chain(graph, n, rates, start=range(10), rng=rng) for _ in range(1000)]
    assert np.mean([run.sweeps for run in runs]) == pytest.approx(actual, rel=0.12)


@pytest.mark.parametrize("beta", [3e-4, 5e-4, 1e-3, 1.0])
def test_truncating_the_filling_recursion_has_a_small_error(beta, monkeypatch):
    short = prediction.filling(10**6, 30000, beta, log_step=0)
    monkeypatch.setattr(prediction, "LAST_STEPS", 10**6)
    assert short == pytest.approx(prediction.filling(10**6, 30000, beta, log_step=0), abs=0.02)


@pytest.mark.parametrize("probability", [0, 0.3, 0.7, 1])
def test_mixture_cdf_is_one_half_at_the_median(probability):
    t = math.exp(prediction.mixture_median(math.log(3), math.log(500), probability))
    assert stats.expon.cdf(t, scale=[3, 500]) @ [1 - probability, probability] == pytest.approx(0.5)


@pytest.mark.parametrize("n", [1, 2, 3, 10, 64, 1000])
def test_log_median_is_finite_for_small_graphs(n):
    for k, beta in itertools.product({1, (n + 1) // 2, max(1, n - 1), n}, [0, 1e-9, 1, 1e6]):
        actual = clique.predict_recovery(n, k, beta=beta)
        assert math.isfinite(actual.log_median) and 0 <= actual.trap_chance <= 1


@pytest.mark.parametrize(
    ("k", "beta", "is_finite"),
    [(31623, 4e-4, True), (31623, 1, False), (5 * 10**8, 1e6, False), (10**9, 0, False)],
)
def test_predictions_do_not_overflow_at_a_billion_vertices(k, beta, is_finite):
    assert 0 < clique.predict_recovery(10**9, k, beta=beta).log_median < math.inf
    assert math.isfinite(clique.predicted_sweeps(10**9, k, beta=beta)) == is_finite


def test_filling_a_complete_graph_takes_the_coupon_collector_time():
    actual = clique.predict_recovery(10**9, 10**9, beta=1)
    assert math.exp(actual.log_filling) == pytest.approx(math.log(10**9) + np.euler_gamma, abs=1e-3)
    assert actual.trap_chance == 0


@pytest.mark.slow
@pytest.mark.parametrize(("n", "k"), [(1, 1), (300, 25), (2000, 34), (5000, 300)])
def test_predicted_best_beta_is_optimal_on_a_grid(n, k):
    best = clique.predicted_sweeps(n, k, beta=clique.predicted_best_beta(n, k))
    assert all(
        best < 1.01 * clique.predicted_sweeps(n, k, beta=b) for b in np.geomspace(1 / k, 1, 15)
    )


@pytest.mark.parametrize(
    ("n", "k", "beta", "message"),
    [
        (0, 1, 1, "n must be between 1"),
        (1e11, 5, 1, "n must be between 1"),
        (50, 2000, 1, "k must be between 1 and 50"),
        (100, 2.5, 1, "k must be a whole number"),
        (100, 10, -1, "beta must be between"),
        (100, 10, math.nan, "beta must be a finite"),
        (100, 10, [0.1, 0.2], "beta must be a number"),
    ],
)
def test_invalid_arguments_raise_errors_that_name_them(n, k, beta, message):
    with pytest.raises((TypeError, ValueError), match=message):
        clique.predicted_sweeps(n, k, beta=beta)
    with pytest.raises((TypeError, ValueError), match=message):
        clique.free_energy_map(1, 1, n, k, beta=beta)


@pytest.mark.parametrize("members", [-1, 0.5, [1, math.nan], "3"])
def test_invalid_member_counts_raise_errors_that_name_them(members):
    with pytest.raises((TypeError, ValueError), match="members must be"):
        clique.log_clique_count(members, 0, 100, 10)
