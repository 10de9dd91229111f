import pytest
from matplotlib.figure import Figure

from pcteach import plots
from pcteach.experiments import Table, grid, sweep

TIMES = {1: range(10, 22), 2: [30, 40, 50], 3: [*range(60, 68), *[99] * 4], 4: [70, *[99] * 11]}
TABLE = Table([{"k": k, "sweeps": t, "found": t < 99} for k, ts in TIMES.items() for t in ts])


def test_infinite_interval_bound_is_drawn_as_an_arrow():
    ax = plots.median_curve(TABLE, "k", ax=Figure().subplots())
    bars = [segment[:, 1].tolist() for segment in ax.collections[0].get_segments()]
    assert bars == [[12, 19], [40, 40], [62, 65], [99, 99]]
    ax.set_ylim(1, 1e4)
    ax.figure.draw_without_rendering()
    tips = [(arrow.xy[0], round(arrow.xy[1]), arrow.xycoords[1]) for arrow in ax.texts]
    assert tips == [(k, edge, "axes fraction") for k, edge in [(2, 0), (2, 1), (3, 1), (4, 1)]]
    assert ax.lines[-1].get_xydata().tolist() == [[4, 99]]  # Select the unfilled marker.


@pytest.mark.parametrize(
    "curve, columns", [(plots.success_curve, ["found"]), (plots.median_curve, [])]
)
def test_text_outcome_is_rejected(curve, columns):
    table = Table([{"k": 1, "sweeps": 1, "found": "FALSE"}])
    with pytest.raises(ValueError, match="True or False"):
        curve(table, "k", *columns, ax=Figure().subplots())


def run_sweep(points):
    def run_task(rng, k, beta, **other_parameters):
        return {"solved": k == 20, "found": True, "sweeps": k * beta}

    return sweep(run_task, points, repeats=3, progress=False)


def get_curves(ax):
    return {bars.get_label(): bars.lines[0].get_xydata().tolist() for bars in ax.containers}


@pytest.mark.parametrize("has_settings", [True, False])
def test_each_value_of_another_parameter_gets_a_labelled_curve(has_settings):
    table = run_sweep(grid(n=100, k=[20, 5], beta=[1, 2]))
    table = table if has_settings else Table(table.rows)
    ax = plots.median_curve(table, "beta", ax=Figure().subplots())
    assert get_curves(ax) == {"k = 5": [[1, 5], [2, 10]], "k = 20": [[1, 20], [2, 40]]}
    assert [text.get_text() for text in ax.get_legend().texts] == ["k = 5", "k = 20"]
    ax = plots.success_curve(table, "beta", label="BP", ax=Figure().subplots())
    assert get_curves(ax) == {"BP, k = 5": [[1, 0], [2, 0]], "BP, k = 20": [[1, 1], [2, 1]]}


def test_parameter_that_is_a_step_function_of_x_does_not_split_the_curve():
    table = run_sweep(grid(k=5, beta=[1, 2], timeout=10) + grid(k=5, beta=3, timeout=99))
    ax = plots.median_curve(table, "beta", label="all", ax=Figure().subplots())
    assert get_curves(ax) == {"all": [[1, 5], [2, 10], [3, 15]]} and ax.get_legend() is None


def test_interleaved_x_values_are_separate_curves():
    table = run_sweep(grid(k=5, beta=[1, 3]) + grid(k=20, beta=[2, 4]))
    ax = plots.median_curve(table, "beta", ax=Figure().subplots())
    assert get_curves(ax) == {"k = 5": [[1, 5], [3, 15]], "k = 20": [[2, 40], [4, 80]]}


def test_twelve_curves_have_distinct_styles():
    table = run_sweep(grid(n=[1, 2, 3], k=[4, 5, 6, 7], beta=[1, 2]))
    ax = plots.success_curve(table, "beta", ax=Figure().subplots())
    assert len({(c.lines[0].get_color(), c.lines[0].get_marker()) for c in ax.containers}) == 12
