"""A no-op in place of the compiled fast path, so `pcteach.clique.dimacs` parses every line."""

from pcteach._utils.types import Bits


def read_edges(text: bytes, position: int, bits: Bits) -> tuple[int, int]:
    """Return `position` unchanged and an edge count of 0."""
    return position, 0
