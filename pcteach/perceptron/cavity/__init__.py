"""The cavity method: message passing on one instance, and its average over all instances."""

from pcteach.perceptron.cavity.amp import AmpRun, run_amp
from pcteach.perceptron.cavity.local_entropy import estimate_local_entropy
from pcteach.perceptron.cavity.replica import ReplicaSolution, capacity, solve_replica_equations

__all__ = [
    "AmpRun",
    "ReplicaSolution",
    "capacity",
    "estimate_local_entropy",
    "run_amp",
    "solve_replica_equations",
]
