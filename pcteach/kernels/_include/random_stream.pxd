# Draws from a NumPy Generator without the GIL.

from cpython.pycapsule cimport PyCapsule_GetPointer


cdef extern from "numpy/random/bitgen.h":
    ctypedef struct bitgen_t:
        void *state
        double (*next_double)(void *state) noexcept nogil


cdef inline bitgen_t *get_bit_generator(rng) except NULL:
    """Return the C interface of `rng`. Hold `rng.bit_generator.lock` while drawing from it."""
    return <bitgen_t *>PyCapsule_GetPointer(rng.bit_generator.capsule, "BitGenerator")


cdef inline double draw_uniform(bitgen_t *stream) noexcept nogil:
    """Return the number that `rng.random()` would return."""
    return stream.next_double(stream.state)
