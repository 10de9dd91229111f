"""Belief propagation at any temperature."""

from pcteach.clique.propagation.beliefs import Beliefs, Overlaps, overlaps
from pcteach.clique.propagation.evolution import StateEvolution, state_evolution
from pcteach.clique.propagation.iteration import belief_propagation
from pcteach.clique.propagation.transitions import Transitions, transition_temperatures

__all__ = [
    "Beliefs",
    "Overlaps",
    "StateEvolution",
    "Transitions",
    "belief_propagation",
    "overlaps",
    "state_evolution",
    "transition_temperatures",
]
