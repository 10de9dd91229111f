"""Exercise 13.2 rejects the method that it asks the student to replace."""

import numpy as np
import pytest

from pcteach.course.answers.lecture_13 import EXERCISES


def evaluate_in_loop(G, x, phi):
    S = G @ x
    return np.array([(phi(S - 2 * x[j] * G[:, j]) - phi(S)).sum() for j in range(len(x))])


def evaluate_by_broadcasting(G, x, phi):
    S = G @ x
    return phi(S[:, None] - 2 * G * x).sum(axis=0) - phi(S).sum()


@pytest.mark.parametrize("function", [evaluate_in_loop, evaluate_by_broadcasting])
def test_lecture_13_rejects_evaluating_phi_for_every_flip(function, capsys):
    EXERCISES["13.2"].check(function)
    message = capsys.readouterr().out
    assert "not per row and flip" in message and "0x" not in message
