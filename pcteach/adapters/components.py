"""`pcteach.reference.components` with the signature of `pcteach.kernels.components`."""

import numpy as np

from pcteach._utils.bitsets import unpack_signs
from pcteach._utils.types import Bits, Ints
from pcteach.reference import components


def _decode_points(codes: Bits, n: int) -> list[components.Point]:
    return list(map(tuple, unpack_signs(codes[:, None], n).tolist()))


def clusters(codes: Bits, n: int) -> tuple[Ints, Ints]:
    """Return the cluster label of each of the sorted `codes`, and the sizes in descending order."""
    points = _decode_points(codes, n)
    groups = sorted(components.clusters(points), key=len, reverse=True)
    labels = {x: label for label, group in enumerate(groups) for x in group}
    sizes = np.array([len(group) for group in groups], np.int64)
    return np.array([labels[x] for x in points], np.int64), sizes


def merges(codes: Bits, n: int) -> tuple[Ints, Ints]:
    """Return for each point the root that absorbed it and the saddle, or -1 for a final root."""
    parents, saddles = np.full((2, len(codes)), -1, np.int64)
    for point, parent, saddle in components.merges(_decode_points(codes, n)):
        parents[point], saddles[point] = parent, saddle
    return parents, saddles
