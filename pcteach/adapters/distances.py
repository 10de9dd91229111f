"""`pcteach.reference.distances` with the signature of `pcteach.kernels.distances`."""

import numpy as np

from pcteach._utils.bitsets import unpack_signs
from pcteach._utils.types import Bits, Floats, Ints
from pcteach.reference import distances


def _decode_points(codes: Bits, n: int) -> Floats:
    return unpack_signs(codes[:, None], n).astype(np.float64)


def distance_counts(codes: Bits, centres: Bits, n: int) -> Ints:
    """Count the codes at distance 0, 1, ..., n from each centre."""
    X = _decode_points(codes, n)
    counts = [distances.distance_counts(X, x) for x in _decode_points(centres, n)]
    return np.array(counts, np.int64).reshape(-1, n + 1)


def count_pair_distances(codes: Bits, n: int) -> Ints:
    """Count the unordered pairs of codes at distance 0, 1, ..., n."""
    return distances.count_pair_distances(_decode_points(codes, n))


def compute_diameters(codes: Bits, labels: Ints, cluster_count: int) -> Ints:
    """Return the maximum distance between two codes of each label below `cluster_count`."""
    X = _decode_points(codes[np.argsort(labels)], int(codes.max(initial=0)).bit_length())
    clusters = np.split(X, np.cumsum(np.bincount(labels, minlength=cluster_count)))[:cluster_count]
    return np.array(distances.compute_diameters(clusters), np.int64)
