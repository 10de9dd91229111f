"""The inputs on which the planted clique's kernels are compared with their references."""

__lazy_modules__ = ["pcteach.kernels"]

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from pcteach import clique
from pcteach._utils.backend import Backend, is_cython
from pcteach._utils.types import Bits, Ints
from pcteach.adapters import decimation as decimation_adapter
from pcteach.adapters import plateau as plateau_adapter
from pcteach.adapters import transpose as transpose_adapter
from pcteach.clique.dimacs import _read_text
from pcteach.compare.case import SAME_ANSWER, Case
from pcteach.kernels import decimation as decimation_kernel
from pcteach.kernels import plateau as plateau_kernel
from pcteach.kernels import transpose as transpose_kernel
from pcteach.reference.decimation import AMP_ITERATIONS


def _create_graph(k: int = 25) -> clique.Graph:
    return clique.planted_graph(2000, k, rng=0)


def _bind_graph(function: Callable[..., Any], **options: Any) -> Callable[[], Callable[..., Any]]:
    return lambda: partial(function, _create_graph(), 25, rng=1, **options)


def _bind_bits(function: Callable[..., Any], k: int = 25) -> Callable[[], Callable[..., Any]]:
    return lambda: partial(function, _create_graph(k).bits)


def _extract_even_vertices(bits: Bits, backend: Backend) -> Bits:
    extract_subgraph = (
        decimation_kernel.extract_subgraph
        if is_cython(backend)
        else decimation_adapter.extract_subgraph
    )
    return extract_subgraph(bits, np.arange(0, len(bits), 2))


def _select_largest_fields(bits: Bits, backend: Backend) -> Ints:
    """Return the 80 vertices of largest field. Degrees would find under half of the members."""
    compute_fields = (
        decimation_kernel.compute_fields
        if is_cython(backend)
        else decimation_adapter.compute_fields
    )
    return np.sort(compute_fields(bits, 80, AMP_ITERATIONS).argsort()[-80:])


def _run_decimation(bits: Bits, backend: Backend) -> Ints:
    search_neighbourhoods = (
        decimation_kernel.search_neighbourhoods
        if is_cython(backend)
        else decimation_adapter.search_neighbourhoods
    )
    *_, (members, _cost) = search_neighbourhoods(bits, 60, 60, [0.0], 1e9)
    return np.sort(members)


def _run_plateau_search(bits: Bits, backend: Backend) -> Ints:
    search = (
        plateau_kernel.search_plateaus if is_cython(backend) else plateau_adapter.search_plateaus
    )
    return next(search(bits, 25, np.array([6, 800]), [3000], np.random.default_rng(1)))


def _transpose_graph(bits: Bits, backend: Backend) -> Bits:
    transposed = transpose_kernel.transposed if is_cython(backend) else transpose_adapter.transposed
    return transposed(bits)


def _create_propagation_call() -> Callable[..., Any]:
    graph = clique.planted_graph(800, 15, rng=0)
    return partial(clique.belief_propagation, graph, 15, beta=0.8, rng=1)


def _create_parser_call() -> Callable[..., Any]:
    edges = np.random.default_rng(0).integers(1, 641, (50_000, 2)).tolist()
    text = ("p edge 640 50000\n" + "".join(f"e {u} {v}\n" for u, v in edges)).encode()
    return lambda backend: _read_text(text, backend).bits


CASES = {
    "chain.metropolis": Case(_bind_graph(clique.bayes_mc, method="metropolis", max_sweeps=30)),
    "chain.rejection_free": Case(_bind_graph(clique.bayes_mc, max_moves=10_000)),
    "chain.tempering": Case(_bind_graph(clique.parallel_tempering, max_moves=10_000)),
    "fixed_size.swap_chain": Case(_bind_graph(clique.fixed_size_mc, max_sweeps=30)),
    "dimacs_parser.read_edges": Case(_create_parser_call, SAME_ANSWER),
    "transpose.transposed": Case(_bind_bits(_transpose_graph), SAME_ANSWER),
    "propagation.propagate": Case(
        _create_propagation_call, "same fixed point, to 1e-6", 1e-6, lambda bp: bp.converged
    ),
    "decimation.extract_subgraph": Case(_bind_bits(_extract_even_vertices), SAME_ANSWER),
    "decimation.compute_fields": Case(
        _bind_bits(_select_largest_fields, 80), "same 80 largest fields"
    ),
    "decimation.search_neighbourhoods": Case(
        _bind_bits(_run_decimation, 60),
        "both find the planted clique",
        is_success=lambda members: len(members) == 60,
    ),
    "plateau.search_plateaus": Case(_bind_bits(_run_plateau_search)),
}
