"""A course on rugged landscapes: the binary perceptron and the planted clique."""

from importlib import import_module
from types import ModuleType

__version__ = "0.3.0"


def __getattr__(name: str) -> ModuleType:
    """Load a subpackage on first use, so that ``import pcteach`` does not load matplotlib."""
    if name in ("clique", "perceptron", "experiments", "studies", "plots", "course", "compare"):
        return import_module(f"pcteach.{name}")
    raise AttributeError(f"module 'pcteach' has no attribute {name!r}")
