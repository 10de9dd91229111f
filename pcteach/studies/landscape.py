"""The sweeps of lectures 2 and 5: clusters, and learning from a teacher."""

import math

import numpy as np
from numpy.random import Generator

from pcteach import perceptron
from pcteach._utils.types import Floats
from pcteach.experiments.runner import grid
from pcteach.experiments.study import Study
from pcteach.experiments.table import Row


def measure_clusters(rng: Generator, n: int, alpha: float) -> Row:
    """Enumerate the clusters of an SBP instance with κ = 1. All results are 0 if it has none."""
    problem = perceptron.random_instance(n, round(alpha * n), rng=rng)
    clusters = perceptron.clusters(problem, threads=1, progress=False)
    return {
        "solutions": len(clusters.labels),
        "isolated": int(np.count_nonzero(clusters.sizes == 1)),
        "diameter": int(clusters.diameters.max(initial=0)),
    }


def _compute_generalisation_errors(overlaps: Floats) -> Floats:
    """Return the probability that student and teacher disagree on a Gaussian input."""
    return np.arccos(overlaps) / math.pi


def enumerate_students(rng: Generator, n: int, alpha: float) -> Row:
    """Count the students that fit a teacher's examples, and average their generalisation error."""
    problem = perceptron.teacher_student_instance(n, round(alpha * n), rng=rng)
    assert problem.planted is not None
    counts = perceptron.distance_counts(problem, problem.planted, threads=1, progress=False)
    error = np.average(_compute_generalisation_errors(np.linspace(1, -1, n + 1)), weights=counts)
    return {"students": int(counts.sum()), "error": round(float(error), 5)}


def train_student(rng: Generator, n: int, alpha: float) -> Row:
    """Train a student by reinforced belief propagation, and compute its generalisation error."""
    problem = perceptron.teacher_student_instance(n, round(alpha * n), rng=rng)
    assert problem.planted is not None
    run = perceptron.reinforced_bp(problem, max_iterations=1008, rng=rng)
    error = _compute_generalisation_errors(np.asarray(np.mean(run.x * problem.planted)))
    return {"solved": run.solved, "error": round(float(error), 5)}


_DENSITIES = [0.75, 1.0, 1.25, 1.5, 1.75, 2.0]
_TRAINING_DENSITIES = [tenths / 10 for tenths in range(6, 25, 2)]

STUDIES = [
    Study(
        "landscape_clusters",
        measure_clusters,
        grid(n=[9, 16, 25], alpha=_DENSITIES) + grid(n=36, alpha=_DENSITIES[2:]),
        repeats=30,
        seed=201,
    ),
    Study(
        "landscape_students",
        enumerate_students,
        grid(n=[15, 25, 35], alpha=_TRAINING_DENSITIES),
        60,
        seed=203,
    ),
    Study(
        "landscape_training",
        train_student,
        grid(n=1001, alpha=[tenths / 10 for tenths in range(6, 19)]),
        repeats=30,
        seed=204,
    ),
]
