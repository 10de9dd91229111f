"""The landscape as a mountain range, and its cross-sections as graphs."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Polygon
from matplotlib.transforms import Bbox, TransformedBbox

from pcteach._utils.types import Floats, Ints
from pcteach._utils.validation import check_number, check_type
from pcteach.perceptron import MergeTree, clusters, corners, neighbour_pairs
from pcteach.plots.landscape_layout import compute_graph_layout, compute_outlines
from pcteach.plots.style import BLUE, GREY, get_axes

MAX_IN_PROFILE = 20_000
MAX_IN_SECTION = 2500  # the layout takes cubic time in the size of a cluster
_BACKGROUND, _TEXT, _LEGEND_TEXT = "#0B1226", "#E8ECF5", "#A9B4D0"
KINDS = {"isolated solution": "#F4F6FB", "island": "#4FA3E3", "web, from some x to −x": "#FFC14F"}
_COLORS = to_rgba_array([*KINDS.values(), "#5F74A8"])  # the last colour is for non-solutions


def _draw_gradient(ax: Axes, bottom: float, top: float, colors: list[Any], zorder: float) -> None:
    """Draw a vertical colour gradient across `ax`, from height `bottom` to `top`."""
    shades = LinearSegmentedColormap.from_list("gradient", colors)(np.linspace(0, 1, 256)[:, None])
    options: dict[str, Any] = {"origin": "lower", "aspect": "auto", "interpolation": "nearest"}
    ax.imshow(shades, extent=(*ax.get_xlim(), bottom, top), zorder=zorder, **options)


class Scenery:
    """The layout of a landscape above height -`kappa`, computed once for all its plots.

    The heights of summits and saddles are exact. Widths, shading and point positions are
    illustrative.

    Parameters
    ----------
    tree : MergeTree
        The landscape, with heights in units of √n.
    kappa : float
        The largest margin that can be drawn.

    Attributes
    ----------
    tree
        The `MergeTree` that is drawn.
    floor
        The lowest height that is shown, -κ.
    shown
        The indices of the tree's points at or above the `floor`.
    edges
        The pairs of neighbours, as indices into `shown`.
    relief
        The height of the tallest peak above the `floor`, but at least 0.2.
    base
        The height of the profile's lower edge.
    peaks, outlines
        The peaks from left to right, and for each an (x, height) polyline.

    Examples
    --------
    >>> from pcteach.perceptron import heights, merge_tree
    >>> tree = merge_tree(corners(4), heights([[-1, 2, 5, 2], [4, 2, 2, -1]]) / 2)
    >>> len(Scenery(tree, 3).shown)
    10
    """

    def __init__(self, tree: MergeTree, kappa: float) -> None:
        check_type("tree", tree, MergeTree)
        self.tree, self.floor = tree, -check_number("kappa", kappa)
        self.shown = np.flatnonzero(tree.heights >= self.floor)
        self._check_point_count(MAX_IN_PROFILE, "profile")
        self.relief = max(tree.tops[0] - self.floor, 0.2)
        self.base = self.floor - 0.1 * self.relief
        self.peaks, self.outlines = compute_outlines(tree, self.floor, self.base)
        self.edges = neighbour_pairs(tree.points[self.shown])

    def _check_point_count(self, max_points: int, plot_name: str) -> None:
        if not 1 <= len(self.shown) <= max_points:
            raise ValueError(
                f"kappa must select 1 to {max_points:,} points for a {plot_name}, "
                f"got kappa={-self.floor}, which selects {len(self.shown):,}"
            )

    @cached_property
    def places(self) -> Floats:
        """The positions in the unit disc at which `section` draws the points `shown`."""
        self._check_point_count(MAX_IN_SECTION, "section")
        return compute_graph_layout(len(self.shown), self.edges)

    def _classify_points(self, kappa: float) -> Ints:
        """Return the index in `KINDS` of each point's cluster, or -1 for a non-solution."""
        is_solution = self.tree.heights >= -check_number("kappa", kappa, high=-self.floor)
        components = clusters(self.tree.points[is_solution])
        kinds = np.full(len(is_solution), -1)
        kinds[is_solution] = np.digitize(components.diameters, [1, components.n])[components.labels]
        return kinds

    def _compute_peak_polygons(self) -> Floats:
        """Return each peak's outline as a polygon that is closed along `base`."""
        base_corners = self.outlines[:, [-1, 0]].copy()
        base_corners[..., 1] = self.base
        return np.concatenate([self.outlines, base_corners], axis=1)

    def _compute_shadow_polygons(self) -> Floats:
        """Return a shading polygon for the right slope of each peak, with a random left edge."""
        middle = self.outlines.shape[1] // 2
        left_x, right_slope = self.outlines[:, middle::-1, 0], self.outlines[:, middle:]
        fractions = np.random.default_rng(0).uniform(0.38, 0.68, left_x.shape)
        left_edge = np.stack(
            [left_x + fractions * (right_slope[..., 0] - left_x), right_slope[..., 1]], axis=-1
        )
        slope = right_slope[:, -1:] - right_slope[:, :1]
        overhang = right_slope[:, -1:] + slope * [[0.55, 0.5], [0.2, 1.6], [-1.1, 0.7]]
        return np.concatenate([right_slope, overhang, left_edge[:, ::-1]], axis=1)

    def profile(self, kappas: Sequence[float], *, ax: Axes | None = None) -> Axes:
        """Plot the peaks from the side, with a line at height -κ for each margin.

        Above a line, a peak has its cluster's colour in `section`. Below the lowest it is shaded.

        Parameters
        ----------
        kappas : sequence of float
            The margins, none above the `kappa` of the layout.
        ax : Axes, optional
            The axes to draw on. None creates a figure.

        Returns
        -------
        Axes
            The axes that contain the plot.

        Examples
        --------
        >>> from pcteach.perceptron import heights, merge_tree
        >>> tree = merge_tree(corners(4), heights([[-1, 2, 5, 2], [4, 2, 2, -1]]) / 2)
        >>> [text.get_text() for text in Scenery(tree, 3).profile([2, 3]).texts]
        ['κ = 2.00', 'κ = 3.00']
        """
        ax, kappas = get_axes(ax), sorted(kappas)
        y_max, cut_height = self.tree.tops[0] + 0.12 * self.relief, -kappas[-1]
        y_min = self.floor - 0.3 * self.relief
        # The margin for labels; the peaks span x from 0 to 1.
        left = -1.05 / (ax.bbox.width / ax.figure.dpi)
        ax.set(xlim=(left, 1.015), ylim=(y_min, y_max), autoscale_on=False)
        _draw_gradient(ax, self.floor, y_max, ["#232553", "#222A5C", "#162048", _BACKGROUND], 0)
        levels, summits = [y_max, *(-kappa for kappa in kappas), self.base], self.tree.summits
        kinds = [self._classify_points(kappa)[summits[self.peaks]] for kappa in kappas] + [-1]
        for kind, top, bottom in zip(kinds, levels, levels[1:], strict=False):
            band = PolyCollection(
                list(self._compute_peak_polygons()), color=_COLORS[kind], linewidths=0.3
            )
            ax.add_collection(band, autolim=False)
            band.set_clip_box(TransformedBbox(Bbox([[0, bottom], [1, top]]), ax.transData))
        shadows = PolyCollection(
            list(self._compute_shadow_polygons()), color="#2A1650", alpha=0.42, linewidths=0
        )
        ax.add_collection(shadows, autolim=False)
        shadows.set_clip_path(Polygon(self.outlines.reshape(-1, 2), transform=ax.transData))
        tint = [to_rgba("#B8324A", 0.3), to_rgba("#B8324A", 0)]
        _draw_gradient(ax, self.floor, self.floor + 0.4 * self.relief, tint, 1.5)
        _draw_gradient(
            ax, y_min, cut_height, [_BACKGROUND, _BACKGROUND, "#101D42", to_rgba("#1B3A6B", 0.6)], 2
        )
        for kappa in kappas:
            ax.axhline(-kappa, color=_TEXT, linewidth=0.6, linestyle="-", alpha=0.55, zorder=3)
            label, position = f"κ = {kappa:.2f}", (left, -kappa)
            ax.annotate(label, position, (8, 3), textcoords="offset points", color=_TEXT, size=9.5)
        ax.set_axis_off()
        return ax

    def section(self, kappa: float, *, ax: Axes | None = None) -> Axes:
        """Plot the solutions at one margin, with an edge between each pair of neighbours.

        Parameters
        ----------
        kappa : float
            The margin, at most the `kappa` of the layout.
        ax : Axes, optional
            The axes to draw on. None creates a figure.

        Returns
        -------
        Axes
            The axes that contain the plot.

        Examples
        --------
        >>> from pcteach.perceptron import heights, merge_tree
        >>> tree = merge_tree(corners(4), heights([[-1, 2, 5, 2], [4, 2, 2, -1]]) / 2)
        >>> Scenery(tree, 3).section(2).texts[0].get_text()
        'κ = 2.00:  4 solutions, 4 isolated'
        """
        ax, kinds = get_axes(ax), self._classify_points(kappa)[self.shown]
        edges = self.edges[(kinds[self.edges] >= 0).all(1)]
        positions, colors = self.places[kinds >= 0], _COLORS[kinds[kinds >= 0]]
        ax.add_patch(Circle((0, 0), 1.06, facecolor="#121C3A", edgecolor="#34416E", zorder=0))
        lines = LineCollection(list(self.places[edges]), colors=_COLORS[kinds[edges[:, 0]]])
        ax.add_collection(lines).set(alpha=0.8, linewidth=0.6, linestyle="-", zorder=2)
        # Draw two translucent outer markers, then the opaque marker.
        for size, alpha in (70, 0.04), (24, 0.11), (5.5, 1):
            ax.scatter(positions[:, 0], positions[:, 1], size, colors, alpha=alpha, lw=0, zorder=3)
        ax.set(xlim=(-1.08, 1.08), ylim=(-1.08, 1.08), aspect="equal")
        ax.set_axis_off()
        caption = f"κ = {kappa:.2f}:  {len(positions)} solutions, {np.sum(kinds == 0)} isolated"
        ax.text(0, -1.14, caption, color=_TEXT, ha="center", va="top", fontsize=9.5)
        return ax

    def panorama(self, kappas: Sequence[float], title: str = "") -> Figure:
        """Plot the profile, and below it the section at each margin.

        Parameters
        ----------
        kappas : sequence of float
            The margins, none above the `kappa` of the layout.
        title : str
            The text at the top left.

        Returns
        -------
        Figure
            A new figure with a dark background and a legend.

        Examples
        --------
        >>> from pcteach.perceptron import heights, merge_tree
        >>> tree = merge_tree(corners(4), heights([[-1, 2, 5, 2], [4, 2, 2, -1]]) / 2)
        >>> len(Scenery(tree, 3).panorama([2, 2.5, 3]).axes)
        4
        """
        figure, width = _create_dark_figure(7.0, title), 0.98 / len(kappas)
        self.profile(kappas, ax=figure.add_axes((0, 0.46, 1, 0.47)))
        for index, kappa in enumerate(sorted(kappas)):
            self.section(kappa, ax=figure.add_axes((0.01 + index * width, 0.06, width, 0.44)))
        return figure

    def cut(self, kappa: float, title: str = "") -> Figure:
        """Plot the profile and the section at one margin, side by side.

        Parameters
        ----------
        kappa : float
            The margin, at most the `kappa` of the layout.
        title : str
            The text at the top left.

        Returns
        -------
        Figure
            A new figure with a dark background and a legend.

        Examples
        --------
        >>> from pcteach.perceptron import heights, merge_tree
        >>> tree = merge_tree(corners(4), heights([[-1, 2, 5, 2], [4, 2, 2, -1]]) / 2)
        >>> len(Scenery(tree, 3).cut(2.5).axes)
        2
        """
        figure = _create_dark_figure(3.6, title)
        self.profile([kappa], ax=figure.add_axes((0, 0, 0.69, 0.87)))
        self.section(kappa, ax=figure.add_axes((0.7, 0.1, 0.29, 0.77)))
        return figure


def _create_dark_figure(height: float, title: str) -> Figure:
    """Create a dark figure with a title and a legend of the cluster colours."""
    figure = plt.figure(figsize=(10, height), facecolor=_BACKGROUND, layout="constrained")
    # Unlike layout="none", set_layout_engine persists after savefig.
    figure.set_layout_engine("none")
    title_y = 1 - 0.25 / height
    figure.text(0.012, title_y, title, color=_TEXT, fontsize=10.5, va="center")
    handles = [Line2D([], [], color=color, marker="o", linestyle="") for color in KINDS.values()]
    figure.legend(
        handles, KINDS, loc="center right", bbox_to_anchor=(0.995, title_y), ncols=3,
        frameon=False, labelcolor=_LEGEND_TEXT, handletextpad=0, columnspacing=0.8, fontsize=9,
    )  # fmt: skip
    return figure


def cube(heights: Floats, level: float, *, ax: Axes | None = None) -> Axes:
    """Plot the 16 corners of the 4-cube, labelled with their heights.

    Parameters
    ----------
    heights : ndarray
        The height of each corner, in the order of ``perceptron.corners(4)``.
    level : float
        Corners at this height or above are filled, and the edges between them are highlighted.
    ax : Axes, optional
        The axes to draw on. None creates a figure.

    Returns
    -------
    Axes
        The axes that contain the plot.

    Examples
    --------
    >>> len(cube(-np.arange(16.0), -5).texts)
    16
    """
    ax, points = get_axes(ax), corners(4)
    angles = np.pi * np.arange(1, 8, 2) / 8
    positions = points @ np.column_stack([np.cos(angles), np.sin(angles)])
    edges, is_above = neighbour_pairs(points), heights >= level
    for ends in edges:
        color, width = (BLUE, 3) if is_above[ends].all() else ("#D5D5D5", 1)
        ax.plot(*positions[ends].T, color=color, linewidth=width, linestyle="-", zorder=width)
    face_colors, edge_colors = np.where(is_above, BLUE, "white"), np.where(is_above, BLUE, GREY)
    ax.scatter(
        positions[:, 0], positions[:, 1], 430, face_colors, ec=edge_colors, zorder=4, clip_on=False
    )
    text_colors = np.where(is_above, "w", "#555")
    for (x, y), height, text_color in zip(positions, heights, text_colors, strict=True):
        label = f"{height:g}".replace("-", "−")
        ax.text(x, y, label, color=text_color, size=9, ha="center", va="center", zorder=5)
    ax.set(aspect="equal", xlim=(-3, 3), ylim=(-3, 3))
    ax.set_axis_off()
    return ax
