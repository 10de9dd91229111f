"""The results and error messages of Exercise."""

import dataclasses
import functools
import sys
from fractions import Fraction

import numpy as np
import pytest

from pcteach import course
from pcteach.course.stale_definitions import register_cell_hooks

SQUARE = course.Exercise([(1,), (2,), (3,)], truth=lambda x: x * x)


@pytest.mark.parametrize(
    "answer, message",
    [
        (lambda x: ..., "Not attempted"),
        (lambda x: x * x if x > 1 else None, r"1 of 3 cases.\nFor \(1\).* every branch"),
        (lambda x: x**3, r"For \(2\): you return 8, but the answer is 4"),
        (lambda x: 2 * x * x, "2 times what it should be"),
        (lambda x: x * x - 1, "off by -1"),
        (lambda x: [x, x], "shapes"),
        (lambda x: [x, [x]], "not a number"),
        (lambda x: str(x * x), "not a number"),
        (lambda x: np.nan, "you return nan"),
        (lambda x: 1 / 0, "raises ZeroDivisionError"),
        (lambda x: sys.exit(), "raises SystemExit"),
        (lambda x: iter(int, 1), "got a generator"),
        (4, "without calling it"),
    ],
)
def test_wrong_answer_produces_a_diagnostic_message(answer, message):
    with pytest.raises(AssertionError, match=message):
        SQUARE.verify(answer)


@pytest.mark.parametrize(
    "truth, correct, wrong, message",
    [
        (0.0184, Fraction(23, 1250), 0.01840004, "0.01840004, but the answer is 0.0184."),
        (10**9, 1e9, 10**9 + 1, "1000000001"),
        (np.ones(99), [1] * 99, np.where(np.arange(99) == 50, -1, 1), "At [50] you return -1"),
        ({1, 2}, np.array([2, 1]), [1, 3], "Only one of them holds 2"),
        ({1, 2}, {2, 1}, [1, 2, 2], "repeated"),
        ((1, np.zeros(2)), [1, [0, 0]], (1, [0, 5]), "At [1][1] you return 5"),
        ([[1], [2, 3]], ([1], [2, 3]), [[1]], "has 2 parts"),
        ({"a": np.inf}, {"a": np.inf}, {"a": 1e300}, "at ['a'] you return 1e+300"),
    ],
)
def test_error_message_shows_expected_and_actual_values(truth, correct, wrong, message):
    exercise = course.Exercise([()], truth=lambda: truth)
    assert exercise.fault(lambda: correct) == ""
    assert message in exercise.fault(lambda: wrong)


def test_function_cannot_mutate_cases():
    exercise = course.Exercise([(np.arange(3),)], truth=np.sum)
    assert "the answer is 3" in exercise.fault(lambda values: values.fill(0) or 0)
    assert exercise.fault(sum) == ""


def generate_walk(rng, bias=0.5):
    position = [0]
    while True:
        position[0] += 1 if rng.random() < bias else -1
        yield position


def test_infinite_generator_is_compared_state_by_state():
    def generate_delayed_walk(rng):
        position = [0]
        for step, state in enumerate(generate_walk(rng)):
            position[0] = state[0] if step else 0
            yield position

    exercise = course.Exercise([(np.random.default_rng(0),)], truth=generate_walk, steps=50)
    assert exercise.fault(generate_walk) == exercise.fault(generate_walk) == ""
    assert "in state 0," in exercise.fault(generate_delayed_walk)
    assert "you yield" in exercise.fault(lambda rng: generate_walk(rng, 0.9))
    assert "you yield 1 states" in exercise.fault(lambda rng: [next(generate_walk(rng))])
    assert "must yield" in exercise.fault(lambda rng: 3)
    assert "Not attempted" in exercise.fault(lambda rng: (yield ...))


def test_infinite_loop_times_out_and_keyboard_interrupt_propagates():
    def run_infinite_loop():
        while True:
            pass

    def raise_keyboard_interrupt():
        raise KeyboardInterrupt

    assert "time limit of 0.05 seconds" in course.Exercise([()], truth=int, seconds=0.05).fault(
        run_infinite_loop
    )
    with pytest.raises(KeyboardInterrupt):
        course.Exercise([()], truth=int).fault(raise_keyboard_interrupt)


def test_timeout_reports_results_of_completed_cases():
    def compute_square_with_delay(x, offset=0):
        while x == 3:
            pass
        return x * x + offset

    exercise = dataclasses.replace(SQUARE, seconds=0.3)
    message = exercise.fault(compute_square_with_delay)
    assert message.startswith("Right so far, on 2 of 3 cases.\nFor (3): your function exceeded")
    assert "loop" not in message
    assert exercise.fault(lambda x: compute_square_with_delay(x, 1)).startswith(
        "Wrong on 2 of the first 2"
    )


def test_function_arguments_are_printed_without_repr():
    case = (lambda x: x, [functools.partial(max, 1), np.random.default_rng(0)], generate_walk)
    message = course.Exercise([case], truth=lambda *_: 1).fault(lambda *_: 2)
    assert "For (a function, [a function, rng], generate_walk):" in message


@pytest.mark.parametrize(
    "source, cell_id, is_stale",
    [
        ("def square(x):\n    return x *", None, True),
        ("import absent_module\ndef square(x):\n    return x", None, True),
        ("square = absent_name", None, True),
        ("deff square(x):\n    return x", "answer", True),
        ("%%cython\ndef square(x):\n    return absent_name", None, True),
        ("def square(x):\n    return x**2\n1 / 0", "answer", False),
        ("square(None)", "scratch", False),
    ],
)
def test_function_is_not_checked_after_its_cell_failed(shell, source, cell_id, is_stale):
    register_cell_hooks()
    definition = "def square(x):\n    return x * x"
    shell.run_cell(definition, cell_id="answer")
    assert not shell.run_cell(source, cell_id=cell_id).success
    message = SQUARE.fault(shell.user_ns["square"])
    assert (
        message.startswith("Not checked: the cell that defines square") if is_stale else not message
    )
    shell.run_cell(definition, cell_id="answer")
    assert SQUARE.fault(shell.user_ns["square"]) == ""


def test_judge_accepts_any_valid_answer():
    exercise = course.Exercise([(4,)], judge=lambda root, x: "" if root**2 == x else "no root.")
    assert exercise.fault(lambda x: 2) == exercise.fault(lambda x: -2) == ""
    assert "no root" in exercise.fault(lambda x: 3)
    assert "wrong form" in exercise.fault(lambda x: "two")


def test_hint_and_solution_are_displayed_only_when_called(capsys, monkeypatch):
    displayed_bundles = []
    monkeypatch.setattr("pcteach.course.exercises.display_bundle", displayed_bundles.append)
    course.check("1.2", lambda n, m, kappa: 0)
    assert "Wrong on" in capsys.readouterr().out and not displayed_bundles
    course.hint("1.2")
    course.solution("1.2")
    assert "agreements" in displayed_bundles[0]["text/markdown"]
    assert "```python\nimport math\n\n\ndef first_moment" in displayed_bundles[1]["text/markdown"]
    with pytest.raises(ValueError, match="number must be one of 1.1, 1.2.* got '1.9'"):
        course.hint("1.9")
