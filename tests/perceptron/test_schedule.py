import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcteach import perceptron
from pcteach.perceptron import Schedule


@given(
    st.integers(1, 10**8) | st.integers(1, 9),
    st.integers(1, 10**8) | st.integers(1, 9),
    st.floats(-5, 5) | st.floats(allow_nan=False, allow_infinity=False),
    st.booleans(),
)
def test_constructors_give_a_valid_schedule_for_any_problem(n, m, kappa, symmetric):
    for constructor, max_rounds in [(Schedule.practical, 1000), (Schedule.for_path, 50)]:
        schedule = constructor(n, m, kappa=abs(kappa) if symmetric else kappa, symmetric=symmetric)
        assert schedule.n == n and schedule.rounds <= max_rounds
        assert all(voters % 2 == 1 and voters <= m for voters in schedule.voters)


def test_smaller_margin_increases_round_count():
    loose, tight = (Schedule.practical(4001, 400, kappa=kappa) for kappa in (1.5, 0.7))
    assert tight.rounds > 2 * loose.rounds


def test_paper_schedule_matches_the_published_constants():
    n, root = 10**6, math.sqrt(math.pi * 10**6 / 2)
    symmetric = Schedule.paper(n, 11)
    assert symmetric.blocks[1] % 2 == 1
    assert symmetric.blocks[1:] == pytest.approx([21 * root * 11**0.5, n**0.002 * root / 2], abs=1)
    assert (symmetric.voters, symmetric.weighted) == ((11, 1), (1, 2))
    asymmetric = Schedule.paper(n, 11, kappa=-1, symmetric=False)
    assert asymmetric.blocks[1:] == pytest.approx([11 * root * 11**0.5, 2 * n**0.002 * root], abs=1)
    assert (asymmetric.voters, asymmetric.weighted) == ((11, 1), ())
    assert perceptron.proved_density(1) == pytest.approx(1 / (4 * 21**6))


@pytest.mark.parametrize("kappa, C", [(0.5, 30.5), (2, 17), (4, 16.5)])
def test_symmetric_constants_match_at_other_margins(kappa, C):
    n, m = 10**8, 31
    schedule, root = Schedule.paper(n, m, kappa=kappa), math.sqrt(math.pi * n / 2)
    assert schedule.blocks[1] == 2 * math.floor(C * math.sqrt(m) * root / 2) + 1
    assert schedule.blocks[2] == math.floor(n**0.002 * kappa / 2 * root)
    assert (schedule.n, schedule.voters) == (n, (m, 1))
    assert perceptron.proved_density(kappa) == pytest.approx(kappa**4 / (4 * C**6), rel=1e-9, abs=0)


@pytest.mark.parametrize("kappa, C", [(-2.5, 12.5), (0, 10), (0.5, 10), (3, 10)])
def test_asymmetric_constants_match_at_other_margins(kappa, C):
    n = 10**8
    for m in 2, 3, 31:
        schedule = Schedule.paper(n, m, kappa=kappa, symmetric=False)
        assert schedule.blocks[1] == math.floor(C * math.sqrt(math.pi * m * n / 2))
    assert schedule.blocks[2] == math.floor(n**0.002 * math.sqrt(2 * math.pi * n))
    assert perceptron.proved_density(kappa, symmetric=False) == pytest.approx(1 / (100 * C**2))


@pytest.mark.parametrize("symmetric", [True, False])
def test_paper_schedule_error_gives_the_minimum_n(symmetric):
    with pytest.raises(ValueError, match="n must be at least") as error:
        Schedule.paper(4001, 401, symmetric=symmetric)
    min_n = int(re.search(r"at least ([\d,]+)", str(error.value))[1].replace(",", ""))
    assert Schedule.paper(min_n, 401, symmetric=symmetric).n == min_n
    with pytest.raises(ValueError, match="n must be at least"):
        Schedule.paper(min_n - 1, 401, symmetric=symmetric)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (((), ()), "one entry more"),
        (((3, 2), (1, 1)), "one entry more"),
        (((3, 0), (1,)), "blocks"),
        (((3, 2.5), (1,)), "whole number"),
        (((3, 2), (-1,)), "voters"),
        (((3, 2), (True,)), "voters"),
        (((3, 2), 1), "list of whole numbers"),
        (((3, 2), (1,), (2,)), "weighted"),
    ],
)
def test_invalid_schedule_is_rejected(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Schedule(*arguments)
