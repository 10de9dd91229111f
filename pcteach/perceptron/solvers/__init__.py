"""The solvers other than multiscale majority."""

from pcteach.perceptron.solvers.annealing import AnnealedRun, simulated_annealing
from pcteach.perceptron.solvers.message_passing import ReinforcedRun, reinforced_bp
from pcteach.perceptron.solvers.online import online_potential

__all__ = [
    "AnnealedRun",
    "ReinforcedRun",
    "online_potential",
    "reinforced_bp",
    "simulated_annealing",
]
