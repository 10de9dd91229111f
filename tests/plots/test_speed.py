import itertools
import math
from unittest import mock

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure

from pcteach.compare import Comparison, Result
from pcteach.plots.speed import bars, speed_ups


@pytest.fixture
def ax():
    return Figure(figsize=(3, 2)).subplots()


def find_drawn_texts(ax, get_texts):
    """Return the texts that reach the renderer, since an axis also has labels outside its view."""
    with mock.patch.object(RendererAgg, "draw_text") as draw_text:
        FigureCanvasAgg(ax.figure).draw()
    drawn_texts = [call.kwargs["mtext"] for call in draw_text.call_args_list]
    return [text for text in get_texts() if text in drawn_texts]


@pytest.mark.parametrize("log", [True, False])
@pytest.mark.parametrize("smallest, largest", [(1.5, 4), (1.5, 18), (0.2, 5000), (30, 40)])
def test_narrow_axis_draws_labels_that_do_not_overlap(ax, smallest, largest, log):
    bars({"slow": smallest, "fast": largest}, "times faster", log=log, ax=ax)
    values = find_drawn_texts(ax, lambda: ax.texts)
    names = find_drawn_texts(ax, ax.get_yticklabels)
    ticks = find_drawn_texts(ax, lambda: ax.get_xticklabels(which="both"))
    assert [text.get_text() for text in values] == [str(smallest), f"{largest:,}"]
    assert [text.get_text() for text in names] == ["slow", "fast"]
    assert ticks
    boxes = [text.get_window_extent() for text in ticks]
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))


def test_nan_leaves_an_empty_row(ax):
    bars({"": math.nan, "fast": 30}, "times faster", ax=ax)
    assert [text.get_text() for text in find_drawn_texts(ax, lambda: ax.texts)] == ["30"]
    assert ax.get_xlim()[0] == 10


@pytest.mark.parametrize("ratios", [[20, 3000, 500], [0.5, 40], [0.02]])
def test_speed_ups_descend_on_an_axis_that_includes_one(ax, ratios):
    results = tuple(Result(f"kernel {ratio}", True, 0, ratio, 1, "equal") for ratio in ratios)
    speed_ups(Comparison(results), ax=ax)
    assert [bar.get_width() for bar in ax.patches] == sorted(ratios, reverse=True)
    assert ax.yaxis_inverted()
    left, right = ax.get_xlim()
    assert left < min(ratios) and max(ratios) < right and left <= 1 <= right
