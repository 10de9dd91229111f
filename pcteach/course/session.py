"""The setup of a lecture's session, and the checking of its claims."""

import math
import os
import zlib

from pcteach._utils import progress
from pcteach.course.stale_definitions import register_cell_hooks
from pcteach.plots import use_style


def is_strict() -> bool:
    """Return whether a false claim raises. Kernels started by pytest inherit its environment."""
    default = "1" if "PYTEST_CURRENT_TEST" in os.environ else "0"
    return os.environ.get("PCTEACH_STRICT", default) == "1"


def display_bundle(bundle: dict[str, str]) -> None:
    """Display a MIME bundle as an output of the running cell."""
    from IPython.display import display

    display(bundle, raw=True)


def setup() -> int:
    """Apply the figure style, start tracking failed cells, and return the lecture's seed.

    Returns
    -------
    int
        The seed: 0, unless the environment variable ``PCTEACH_SEED`` is set. That may be an integer
        or any text, such as your name, which is hashed with CRC-32.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(setup())
    """
    use_style()
    register_cell_hooks()
    if is_strict():
        progress.DELAY = math.inf  # nbval would report a progress bar as unexpected output
    text = os.environ.get("PCTEACH_SEED", "").strip()
    is_number = text.isdecimal() and len(text) < 19
    return int(text) if is_number else zlib.crc32(os.fsencode(text))


def claim(condition: object, words: str) -> None:
    """Check a statement of the lecture.

    A false claim displays a notice, and execution continues. Under pytest, or with
    ``PCTEACH_STRICT=1``, it raises AssertionError.

    Parameters
    ----------
    condition : bool
        Whether the statement holds.
    words : str
        The statement, quoted from the lecture's text.

    Examples
    --------
    >>> claim(2**15 == 32_768, "there are 32,768 weight vectors")
    """
    if condition:
        return
    if is_strict():
        raise AssertionError(f"This claim of the lecture is false: {words}")
    notice = "With these numbers, the text no longer holds where it says:"
    display_bundle(
        {"text/markdown": f"> **{notice}** “{words}”", "text/plain": f"{notice} {words}"}
    )
