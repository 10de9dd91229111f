"""The fast path of the DIMACS text parser, for edge lines such as ``e 17 4``.

It sets one bit for each such line, skips a plain decimal weight, and stops at the first line of any
other form. `pcteach.clique.dimacs` implements the full grammar, and parses that line.
"""

from libc.stdint cimport uint64_t

from pcteach.kernels._include.interrupts cimport InterruptTimer, check_interrupt, start_timer


cdef inline bint is_blank(char character) noexcept nogil:
    return character in b" \t"


cdef inline bint is_digit(char character) noexcept nogil:
    return c"0" <= character <= c"9"


cdef inline Py_ssize_t read_vertex(const char **cursor) noexcept nogil:
    """Advance `cursor` over blanks and a vertex number. Return its row index, or -1 if absent."""
    cdef const char *pointer = cursor[0]
    cdef Py_ssize_t number = 0, digit_count = 0
    if not is_blank(pointer[0]):
        return -1
    while is_blank(pointer[0]):
        pointer += 1
    while digit_count < 9 and is_digit(pointer[digit_count]):
        number = 10 * number + pointer[digit_count] - c"0"
        digit_count += 1
    cursor[0] = pointer + digit_count
    return number - 1


def read_edges(bytes text not None, Py_ssize_t position, uint64_t[:, ::1] bits):
    """Parse consecutive edge lines into `bits`.

    Parameters
    ----------
    text : bytes, input
        The content of the file.
    position : int
        The offset in `text` where parsing starts.
    bits : uint64 array of shape (N, ⌈N/64⌉), input and output
        The packed adjacency matrix. The line ``e u v`` sets entry [u - 1, v - 1] only.

    Returns
    -------
    position, count : int
        The offset after the last parsed edge, and the number of parsed edges.
    """
    # Every bytes object ends with a NUL byte, which is the sentinel for each scan below.
    cdef const char *begin = text
    cdef const char *end = begin + len(text)
    cdef const char *pointer = begin + position
    cdef Py_ssize_t u, v, count = 0
    cdef InterruptTimer timer = start_timer()
    with nogil:
        while True:
            while pointer[0] in b" \t\n\r\f\v":
                pointer += 1
            if pointer[0] != c"e":
                break
            pointer += 1
            u = read_vertex(&pointer)
            v = read_vertex(&pointer)
            if is_blank(pointer[0]):
                while is_digit(pointer[0]) or pointer[0] in b"-. \t":
                    pointer += 1
            if pointer != end and pointer[0] not in b"\r\n":
                break
            if not (0 <= u < bits.shape[0] and 0 <= v < bits.shape[0]):
                break
            bits[u, v >> 6] |= (<uint64_t>1) << (v & 63)
            position, count = pointer - begin, count + 1
            check_interrupt(&timer)
    return position, count
