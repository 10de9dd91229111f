# Induced subgraphs of a symmetric bit matrix: select rows, transpose them, and select rows again.

from libc.stdint cimport int64_t, uint64_t

from pcteach.kernels._include.bits cimport align_to_cache_line
from pcteach.kernels._include.interrupts cimport InterruptTimer, check_interrupt
from pcteach.kernels._include.sign_matvec cimport TILE, WORDS, get_tile_height
from pcteach.kernels._include.transpose cimport load_row, transpose_squares


cdef struct Matrix:  # a strided view of n rows; a tile holds WORDS consecutive words of each row
    uint64_t *data
    Py_ssize_t n, word_count, row_stride, tile_stride


cdef inline Matrix view_rows(const uint64_t[:, ::1] bits) noexcept nogil:
    """Return a view of a row-major matrix."""
    return Matrix(<uint64_t *>&bits[0, 0], bits.shape[0], bits.shape[1], bits.shape[1], WORDS)


cdef inline Matrix view_tiles(uint64_t *tiles, Py_ssize_t n) noexcept nogil:
    """Return a view of an n × n matrix that is stored one tile after another."""
    return Matrix(tiles, n, (n + TILE - 1) // TILE * WORDS, WORDS, WORDS * get_tile_height(n))


cdef inline uint64_t *get_word_address(Matrix matrix, size_t row, size_t w) noexcept nogil:
    return matrix.data + w // WORDS * matrix.tile_stride + row * matrix.row_stride + w % WORDS


cdef inline int copy_subgraph(
    Matrix graph, const int64_t *vertices, Py_ssize_t count, Matrix out, InterruptTimer *timer
) except -1 nogil:
    """Write to `out` the subgraph induced by `count` `vertices`, given in ascending order."""
    cdef uint64_t[65 * WORDS] workspace  # the workspace holds 64 rows, plus one for alignment
    cdef uint64_t *squares = align_to_cache_line(workspace)
    cdef int[TILE] offsets  # the index in `squares` of each selected column after the transpose
    cdef Py_ssize_t first = 0, stop, tile, width, w, i, row_count
    cdef const uint64_t *source
    cdef uint64_t *target
    while first < count:
        tile, stop = vertices[first] // TILE, first
        while stop < count and vertices[stop] // TILE == tile:
            offsets[stop - first] = vertices[stop] % 64 * WORDS + vertices[stop] % TILE // 64
            stop += 1
        source, width = get_word_address(graph, 0, WORDS * tile), graph.word_count - WORDS * tile
        for w in range((count + 63) // 64):
            row_count = min(64, count - 64 * w)
            for i in range(row_count):
                load_row(
                    squares + WORDS * i, source + vertices[64 * w + i] * graph.row_stride, width
                )
            transpose_squares(squares, row_count)
            target = get_word_address(out, first, w)
            for i in range(stop - first):
                target[i * out.row_stride] = squares[offsets[i]]
            check_interrupt(timer)
        first = stop
    return 0
