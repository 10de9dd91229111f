"""Depth-first search of nested neighbourhoods; `pcteach.reference.decimation` explains it.

A neighbourhood is a bitset over its parent's graph. It is copied to a compact graph only if its
budget is large enough to pay for the copy. There are two heuristics that the reference lacks.
Message passing starts from the parent's beliefs, which saves the most expensive iteration. A branch
that is not improving the best clique is pruned once its fields make a clique unlikely.

In the shapes below, N is the number of vertices and W = ⌈N/64⌉.
"""

import numpy as np

cimport cython
from libc.math cimport pow
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

from pcteach.kernels._include.bit_sliced cimport filter_by_max_value
from pcteach.kernels._include.bits cimport (
    count_set_bits, count_trailing_zeros, find_nth_set_bit, flip_bit, set_first_bits,
)
from pcteach.kernels._include.fields cimport LEVEL_COUNT, BeliefLimits, Fields, update_fields
from pcteach.kernels._include.interrupts cimport InterruptTimer, check_interrupt, start_timer
from pcteach.kernels._include.sign_matvec cimport (
    MAX_DIGITS, TILE, WORDS, fill_tiles, get_tile_height,
)
from pcteach.kernels._include.subgraph cimport (
    Matrix, copy_subgraph, get_word_address, view_rows, view_tiles,
)

from pcteach._utils.bitsets import allocate_aligned, unpack_bits
from pcteach.reference import decimation as reference

cdef int AMP_ITERATIONS = reference.AMP_ITERATIONS
cdef double BRANCHING_EXPONENT = reference.BRANCHING_EXPONENT
cdef BeliefLimits BELIEF_LIMITS = BeliefLimits(
    reference.MAX_PRIOR, reference.MAX_BELIEF, reference.MAX_BELIEF_TO_PRIOR
)

# The cost model, per 64-bit word of a row. Its unit is the reference's: one pair of vertices. Costs
# are empirical formulas instead of clock readings, so that the search is deterministic.
cdef double BRANCH_COST = 240  # the cost of selecting a vertex and intersecting its row
cdef double ITERATION_COST = 900, ITERATION_COST_PER_VERTEX = 3.3  # the cost of one AMP iteration
cdef double COLD_START_FACTOR = 1.6  # without the parent's beliefs, AMP adds more rows
cdef double COPY_COST_PER_VERTEX = 37  # the cost of copying a neighbourhood to a compact graph

cdef double MAX_COPY_WIDTH = 0.7  # copy only if rows shrink below this fraction of their width
cdef double MIN_BUDGET_FOR_COPY = 2.5  # copy only if the budget exceeds this multiple of its cost
# Never prune a branch whose budget covers this many AMP iterations.
cdef double MAX_BUDGET_FOR_PRUNING = 16

cdef enum:
    MAX_DEPTH = 64  # a stacked node has at most half the budget of the node below it
    ROOT_ROW = MAX_DEPTH  # the rows of `_SearchTree.bitsets` after those of the stack
    WORKSPACE_ROW = MAX_DEPTH + 1
    VERTEX_SETS = 2  # a node's row starts with `candidates` and `untried`, followed by its fields

# MAX_BUDGET limits the depth to MAX_DEPTH, so the stack cannot overflow.
cdef double MAX_BUDGET = 2.0 ** (MAX_DEPTH - 2)


def extract_subgraph(const uint64_t[:, ::1] bits, const int64_t[::1] vertices):
    """Return the subgraph induced by `vertices`.

    Parameters
    ----------
    bits : uint64 array of shape (N, W), input
        The packed adjacency matrix.
    vertices : int64 array of shape (M,), input
        Row indices in ascending order.

    Returns
    -------
    uint64 array of shape (M, ⌈M/64⌉)
        The packed adjacency matrix of the subgraph.
    """
    cdef Py_ssize_t count = vertices.shape[0]
    cdef uint64_t[:, ::1] out = np.empty((count, (count + 63) // 64), np.uint64)
    cdef InterruptTimer timer = start_timer()
    if count:
        with nogil:
            copy_subgraph(view_rows(bits), &vertices[0], count, view_rows(out), &timer)
    return np.asarray(out)


cdef struct Node:  # a clique of `size` members, and the vertices adjacent to all of them
    Matrix graph
    int64_t *vertex_ids  # the index in the input graph of each vertex of `graph`
    uint64_t *candidates
    uint64_t *untried
    Fields h
    Py_ssize_t size, branch_vertex
    Py_ssize_t previous_cutoff_count  # the tree's `cutoff_count` when `branch_vertex` was chosen
    double cost_limit


@cython.final
cdef class _SearchTree:
    """The stack of a depth-first search, and the memory of its nodes."""
    cdef Node[MAX_DEPTH] stack
    cdef Node root
    cdef uint64_t[:, ::1] bitsets  # one row for each stack entry, the root and a workspace
    cdef uint64_t[::1] tiles
    cdef int64_t[::1] vertex_ids, clique, best_clique, kept_vertices
    cdef Py_ssize_t n, k, target_size, depth, best_size
    cdef Py_ssize_t cutoff_count  # the number of subtrees abandoned before they were exhausted
    cdef InterruptTimer timer
    cdef double total_cost

    def __init__(self, const uint64_t[:, ::1] bits, k, target_size, int iterations):
        cdef Py_ssize_t n = bits.shape[0], word_count = (n + TILE - 1) // TILE * WORDS
        self.n, self.k, self.target_size = n, k, target_size
        # Each node stores two arrays of beliefs.
        bitsets_per_node = VERTEX_SETS + MAX_DIGITS + 2 * LEVEL_COUNT
        self.bitsets = allocate_aligned(np.empty, WORKSPACE_ROW + 1, bitsets_per_node * word_count)
        # Each copy is stored after its parent's graph. With r = MAX_COPY_WIDTH, the matrices need
        # 1 / (1 - r²) < 2 times the root's memory, and the vertex ids 1 / (1 - r) < 4 times.
        padded_n = 64 * word_count
        # The + 2 reserves the all-zero padding rows.
        self.tiles = allocate_aligned(np.empty, 2 * word_count * (padded_n + 2))
        self.vertex_ids = np.arange(4 * padded_n)
        self.clique, self.best_clique, self.kept_vertices = np.empty((3, n), np.int64)
        with nogil:
            self.init_node(
                &self.root, ROOT_ROW, self.create_graph(&self.tiles[0], n), &self.vertex_ids[0]
            )
            fill_tiles(self.root.graph.data, bits)
            set_first_bits(self.root.candidates, n, word_count)
            self.root.h.has_beliefs = False
            self.rank_candidates(&self.root, self.root.h, iterations, False)

    cdef Matrix create_graph(self, uint64_t *tiles, Py_ssize_t n) noexcept nogil:
        """Return a tiled matrix of `n` rows at `tiles`, with the last row of each tile zeroed."""
        cdef Matrix graph = view_tiles(tiles, n)
        cdef Py_ssize_t tile, zero_row = get_tile_height(n) - 1
        for tile in range(graph.word_count // WORDS):
            memset(get_word_address(graph, zero_row, WORDS * tile), 0, sizeof(uint64_t) * WORDS)
        return graph

    cdef void init_node(
        self, Node *node, Py_ssize_t row, Matrix graph, int64_t *vertex_ids
    ) noexcept nogil:
        """Point the bitsets of `node` at consecutive parts of ``self.bitsets[row]``."""
        node.graph, node.vertex_ids = graph, vertex_ids
        node.candidates = &self.bitsets[row, 0]
        node.untried = node.candidates + graph.word_count
        node.h.sums.planes = node.untried + graph.word_count
        node.h.sums.word_count = graph.word_count
        node.h.input_beliefs = node.h.sums.planes + MAX_DIGITS * graph.word_count
        node.h.beliefs = node.h.input_beliefs + LEVEL_COUNT * graph.word_count

    cdef int rank_candidates(
        self, Node *node, Fields previous, int iterations, bint may_prune
    ) except -1 nogil:
        """Compute the fields of `node`, and return False if it should be pruned."""
        memcpy(node.untried, node.candidates, sizeof(uint64_t) * node.graph.word_count)
        node.previous_cutoff_count = -1
        return update_fields(
            &node.h, previous, node.graph, node.candidates, max(self.k - node.size, 1),
            &BELIEF_LIMITS, iterations, may_prune, &self.timer,
        )

    cdef void restart_search(self, double budget) noexcept nogil:
        set_first_bits(self.root.candidates, self.n, self.root.graph.word_count)
        set_first_bits(self.root.untried, self.n, self.root.graph.word_count)
        self.root.cost_limit = self.total_cost + min(budget, MAX_BUDGET)
        self.stack[0], self.depth, self.cutoff_count = self.root, 1, 0

    cdef int compact_graph(self, Node *node, Py_ssize_t row) except -1 nogil:
        """Replace the graph of `node` by the subgraph induced by its candidates."""
        cdef Matrix source = node.graph
        cdef int64_t *vertex_ids = node.vertex_ids + 64 * source.word_count
        cdef int64_t *kept_vertices = &self.kept_vertices[0]
        cdef Py_ssize_t count = 0, w
        cdef uint64_t word
        for w in range(source.word_count):
            word = node.candidates[w]
            while word:
                kept_vertices[count] = 64 * w + count_trailing_zeros(word)
                vertex_ids[count] = node.vertex_ids[kept_vertices[count]]
                word, count = word & (word - 1), count + 1
        cdef Matrix copy = self.create_graph(get_word_address(source, 0, source.word_count), count)
        self.init_node(node, row, copy, vertex_ids)
        set_first_bits(node.candidates, count, copy.word_count)
        return copy_subgraph(source, kept_vertices, count, copy, &self.timer)

    cdef int take_next_branch(self) except -1 nogil:
        """Branch on the untried vertex of largest field. Return whether a child was pushed."""
        cdef Node node = self.stack[self.depth - 1]
        cdef Py_ssize_t word_count = node.graph.word_count, size = node.size + 1, v, count, w
        cdef uint64_t *workspace = &self.bitsets[WORKSPACE_ROW, 0]
        if self.cutoff_count == node.previous_cutoff_count:  # the last branch was exhausted
            flip_bit(node.candidates, node.branch_vertex)
        memcpy(workspace, node.untried, sizeof(uint64_t) * word_count)
        filter_by_max_value(node.h.sums, workspace)
        v = find_nth_set_bit(workspace, 0)
        flip_bit(node.untried, v)
        self.stack[self.depth - 1].branch_vertex = v
        self.stack[self.depth - 1].previous_cutoff_count = self.cutoff_count
        self.clique[node.size] = node.vertex_ids[v]
        if size > self.best_size:
            self.best_size = size
            memcpy(&self.best_clique[0], &self.clique[0], sizeof(int64_t) * size)

        for w in range(word_count):
            workspace[w] = get_word_address(node.graph, v, w)[0] & node.candidates[w]
        count = count_set_bits(workspace, word_count)
        cdef bint can_reach_target = count >= max(self.target_size - size, 1)
        self.total_cost += BRANCH_COST * word_count
        check_interrupt(&self.timer)
        if not count_set_bits(node.untried, word_count) or (
            node.size + count_set_bits(node.candidates, word_count) < self.target_size
        ):
            self.depth -= 1
        elif self.total_cost >= node.cost_limit:
            self.depth, self.cutoff_count = self.depth - 1, self.cutoff_count + 1
        return can_reach_target and self.push_child(node, workspace, count)

    cdef int push_child(self, Node parent, uint64_t *candidates, Py_ssize_t n) except -1 nogil:
        """Push a node with these `n` candidates. Return False if it was pruned instead."""
        cdef Node *child = &self.stack[self.depth]
        cdef Py_ssize_t word_count = parent.graph.word_count
        cdef double remaining = max(parent.cost_limit - self.total_cost, 0)
        cdef double word_cost = ITERATION_COST_PER_VERTEX * n + ITERATION_COST
        cdef double branch_count = min(
            pow(remaining / (AMP_ITERATIONS * word_count * word_cost), BRANCHING_EXPONENT),
            count_set_bits(parent.candidates, word_count),
        )
        # The MAX_DEPTH bound requires each child's budget to be at most half of `remaining`.
        cdef double budget = remaining / max(branch_count, 2)
        cdef double copy_cost = COPY_COST_PER_VERTEX * word_count * n
        self.init_node(child, self.depth, parent.graph, parent.vertex_ids)
        memcpy(child.candidates, candidates, sizeof(uint64_t) * word_count)
        child.size, child.cost_limit = parent.size + 1, self.total_cost + budget
        if (
            view_tiles(NULL, n).word_count < MAX_COPY_WIDTH * word_count
            and budget > MIN_BUDGET_FOR_COPY * copy_cost
        ):
            self.compact_graph(child, self.depth)
            self.total_cost += copy_cost
            parent.h.has_beliefs, word_count = False, child.graph.word_count

        cdef double cost = word_count * word_cost * (
            1 if parent.h.has_beliefs else COLD_START_FACTOR
        )
        cdef bint may_prune = child.size < self.best_size and budget < MAX_BUDGET_FOR_PRUNING * cost
        # The signal-to-noise ratio grows with depth, so deeper nodes need one iteration fewer.
        cdef int iterations = AMP_ITERATIONS if child.size == 1 else AMP_ITERATIONS - 1
        cdef bint is_kept = self.rank_candidates(child, parent.h, iterations, may_prune)
        self.total_cost += child.h.iteration_count * cost
        self.depth, self.cutoff_count = self.depth + is_kept, self.cutoff_count + (not is_kept)
        return is_kept


def compute_fields(bits, k, iterations):
    """Run approximate message passing, with quantised beliefs, on the whole graph.

    Parameters
    ----------
    bits : uint64 array of shape (N, W), input
        The packed adjacency matrix.
    k, iterations : int
        The assumed clique size, and the maximum number of iterations.

    Returns
    -------
    float64 array of shape (N,)
        The field of each vertex, with mean 0.
    """
    cdef _SearchTree tree = _SearchTree(bits, k, k, iterations)
    cdef Fields h = tree.root.h
    root_bitsets = np.asarray(tree.bitsets[ROOT_ROW]).reshape(-1, h.sums.word_count)
    planes = root_bitsets[VERTEX_SETS:VERTEX_SETS + h.sums.digit_count]
    sums = 2.0 ** np.arange(len(planes)) @ unpack_bits(planes, len(bits))
    return h.scale * (sums - h.mean)


def search_neighbourhoods(bits, k, target_size, budgets, double batch_cost):
    """Search once for each budget, and stop after a search that was exhaustive.

    Parameters
    ----------
    bits : uint64 array of shape (N, W), input
        The packed adjacency matrix.
    k : int
        The clique size that message passing assumes.
    target_size : int
        The size to look for. A clique of this size is yielded once it stops growing.
    budgets : iterable of float, input
        The cost limit of each search.
    batch_cost : float
        The approximate cost between two yields.

    Yields
    ------
    members : int64 array of shape (s,)
        The largest clique so far.
    cost : float
        The cost since the previous yield.
    """
    cdef _SearchTree tree = _SearchTree(bits, k, target_size, AMP_ITERATIONS)
    cdef double start_cost
    cdef bint is_growing
    for budget in budgets:
        tree.restart_search(budget)
        while tree.depth:
            start_cost = tree.total_cost
            with nogil:
                while tree.depth:
                    is_growing = tree.take_next_branch()
                    if tree.best_size >= tree.target_size:
                        if not is_growing:
                            break
                    elif tree.total_cost >= start_cost + batch_cost:
                        break
            yield np.array(tree.best_clique[:tree.best_size]), tree.total_cost - start_cost
        if tree.cutoff_count == 0:
            return
