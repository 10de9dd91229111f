"""Clusters: the connected components under single flips. A point is a tuple of signs."""

from collections.abc import Iterable, Iterator

Point = tuple[int, ...]


def neighbours(x: Point) -> list[Point]:
    """Return the n points at Hamming distance 1 from x.

    >>> neighbours((1, -1))
    [(-1, -1), (1, 1)]
    """
    return [(*x[:j], -x[j], *x[j + 1 :]) for j in range(len(x))]


def clusters(points: list[Point]) -> Iterator[list[Point]]:
    """Yield each connected component, found by breadth-first search from its first point.

    >>> list(clusters([(1, 1, 1), (-1, -1, -1), (1, 1, -1)]))
    [[(1, 1, 1), (1, 1, -1)], [(-1, -1, -1)]]
    """
    unvisited = set(points)
    for source in points:
        if source in unvisited:
            unvisited.remove(source)
            cluster = [source]
            for x in cluster:  # the list is also the queue of the search
                adjacent = unvisited.intersection(neighbours(x))
                unvisited -= adjacent
                cluster += adjacent
            yield cluster


def merges(points: Iterable[Point]) -> Iterator[tuple[int, int, int]]:
    """Insert the points in order into a union-find forest, and yield each merge of two clusters.

    A cluster's root is its least index. A merge is three indices: the absorbed root, the
    surviving root, and the saddle, which is the point whose insertion connected the two.

    >>> list(merges([(-1, -1), (1, 1), (1, -1)]))
    [(1, 0, 2), (2, 0, 2)]
    """
    index_of: dict[Point, int] = {}
    parents: list[int] = []

    def find_root(i: int) -> int:
        while parents[i] != i:
            parents[i] = parents[parents[i]]  # path halving
            i = parents[i]
        return i

    for index, x in enumerate(points):
        index_of[x] = index
        parents.append(index)
        roots = {find_root(index_of[y]) for y in neighbours(x) if y in index_of}
        min_root, *other_roots = sorted(roots | {index})
        for root in other_roots:
            parents[root] = min_root
            yield root, min_root, index
