"""`find_clique` on public graphs. The variable PCTEACH_GRAPHS must name their directory."""

import os
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import networkx as nx
from timing import FRESH_SEEDS, Measurement, time_call

from pcteach import clique

BEST_KNOWN_SIZES = {
    "brock200_2": 12, "brock200_4": 17, "brock400_2": 29, "brock400_4": 33, "brock800_4": 26,
    "C125.9": 34, "C250.9": 44, "DSJC500.5": 13, "DSJC1000.5": 15, "hamming8-4": 16, "homer": 13,
    "keller4": 11, "p_hat300-1": 8, "san200_0.7_1": 30, "CA-GrQc": 44, "quakers-network": 4,
    "C500.9": 57, "MANN_a27": 126, "keller5": 27, "keller6": 59, "frb30-15-1": 30, "frb35-17-2": 35,
    "frb40-19-1": 40, "frb45-21-4": 45,
}  # fmt: skip


def read_graph(path: Path) -> clique.Graph:
    readers = {".txt": nx.read_edgelist, ".graphml": nx.read_graphml}
    if path.suffix in readers:
        return clique.Graph(readers[path.suffix](path))
    graph = clique.read_dimacs(path)
    return clique.Graph(~graph.to_numpy(bool)) if path.suffix == ".mis" else graph


def run_benchmarks() -> Iterator[Measurement]:
    if not (directory := os.environ.get("PCTEACH_GRAPHS")):
        print(__doc__)
        return
    for name, k in BEST_KNOWN_SIZES.items():
        for path in sorted(Path(directory).glob(f"{name}.*"))[:1]:
            search = partial(clique.find_clique, read_graph(path), k, time_limit=60, progress=False)
            times, results = zip(
                *(time_call(partial(search, rng=s)) for s in FRESH_SEEDS), strict=True
            )
            failure_count = sum(not result.found for result in results)
            note = f"slowest {max(times):.2g} s; failed: {failure_count} of {len(times)}"
            yield Measurement(f"{name}, K = {k}", statistics.median(times), note=note)
