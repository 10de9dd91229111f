# A clique with a stack of prefix intersections, whose top is the set of vertices that can be added.

from libc.stdint cimport int64_t, uint64_t

from pcteach.kernels._include.bits cimport count_set_bits


cdef struct Clique:
    const uint64_t *rows  # the packed adjacency matrix
    Py_ssize_t word_count  # the number of words in one row
    int64_t *members
    Py_ssize_t size
    uint64_t *stack  # row s is the bitset of the vertices adjacent to members[:s]
    Py_ssize_t candidate_count


cdef inline const uint64_t *get_candidates(const Clique *clique) noexcept nogil:
    """Return the bitset of the vertices that are adjacent to every member."""
    return clique.stack + clique.size * clique.word_count


cdef inline void update_stack(Clique *clique, Py_ssize_t first_changed) noexcept nogil:
    """Recompute the intersections that depend on members[first_changed:]."""
    cdef Py_ssize_t word_count = clique.word_count, s, w
    cdef uint64_t *level = clique.stack + first_changed * word_count
    cdef const uint64_t *row
    for s in range(first_changed, clique.size):
        row = clique.rows + clique.members[s] * word_count
        for w in range(word_count):
            level[word_count + w] = level[w] & row[w]
        level += word_count
    clique.candidate_count = count_set_bits(level, word_count)


cdef inline void add_vertex(Clique *clique, int64_t vertex) noexcept nogil:
    clique.members[clique.size] = vertex
    clique.size += 1
    update_stack(clique, clique.size - 1)


cdef inline void remove_member(Clique *clique, Py_ssize_t index) noexcept nogil:
    """Remove members[index] by overwriting it with the last member."""
    clique.size -= 1
    clique.members[index] = clique.members[clique.size]
    update_stack(clique, index)
