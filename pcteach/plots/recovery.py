"""The free energy of a clique as a function of its numbers of members and outsiders."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm

from pcteach._utils.types import Floats
from pcteach._utils.validation import check_integer
from pcteach.clique import free_energy_map
from pcteach.plots.style import BLUE, RED, get_axes

MAX_COLUMNS = 1000
# Colour levels for n = 2000. They are linear across the barrier and geometric outside it, because
# the range of F is up to 100 times the barrier.
LEVELS = np.array([-100, -30, -10, 0, 2, 4, 6, 8, 10, 15, 25])


def _compute_levels(n: int) -> Floats:
    """Scale `LEVELS` by (log n)², like the barrier. They are the same at every β."""
    return LEVELS * float(max(1, round((np.log(n) / np.log(2000)) ** 2)))


def draw_free_energy(
    n: int, k: int, *, beta: float, max_members: int | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the free energy F(j, o) of the cliques with j members and o outsiders.

    F is measured from the basin, its minimum at j = 0. Low values are dark, and the colour scale is
    not linear. States with less than one expected clique are blank.

    Parameters
    ----------
    n, k : int
        The numbers of vertices and of planted members.
    beta : float
        The inverse temperature.
    max_members : int, optional
        The largest j to draw, at most 1,000. If None, it is about 2 log₂n.
    ax : Axes, optional
        The axes to draw on. If None, a new figure is created.

    Returns
    -------
    Axes
        The axes drawn on.

    See Also
    --------
    pcteach.clique.free_energy_map : The values drawn.

    Examples
    --------
    >>> ax = draw_free_energy(2000, 50, beta=0.3)
    """
    k, bit_count = check_integer("k", k, 1), check_integer("n", n, 1).bit_length()
    width = 2 * bit_count if max_members is None else max_members
    width = min(k, check_integer("max_members", width, 1, MAX_COLUMNS))
    members, outsiders = np.arange(width + 1), np.arange(2 * bit_count + 1)
    F = free_energy_map(members, outsiders[:, None], n, k, beta=beta)
    relative_F = np.ma.masked_invalid(F - F[:, 0].min())

    ax = get_axes(ax)
    colormap, levels = colormaps["viridis"], _compute_levels(n)
    norm = BoundaryNorm(levels, colormap.N, extend="both")
    image = ax.imshow(relative_F, colormap, norm, origin="lower", aspect="auto")
    ax.figure.colorbar(image, ax=ax, ticks=levels, label="$F$ relative to the basin")
    ax.set_xlabel("members $j$", color=BLUE)
    ax.set_ylabel("outsiders $o$", color=RED)
    ax.set_ylim(-0.5, np.isfinite(F).any(axis=1).sum() - 0.5)
    ax.locator_params(integer=True)
    return ax
