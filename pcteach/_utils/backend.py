"""The choice between the compiled and the plain Python version of a hot loop.

A caller imports both versions by name, so that mypy checks the call::

    anneal = kernel.anneal if is_cython(backend) else adapter.anneal

It lists ``pcteach.kernels`` in ``__lazy_modules__``, so that the references also run where no
kernel has been compiled.
"""

from typing import Literal

from pcteach._utils.validation import check_choice

Backend = Literal["cython", "reference"]


def is_cython(backend: Backend) -> bool:
    """Return whether `backend` selects the kernel. Raise ValueError if it names no back end."""
    check_choice("backend", backend, ("cython", "reference"))
    return backend == "cython"
