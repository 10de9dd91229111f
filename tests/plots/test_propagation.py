import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from pcteach import clique
from pcteach.experiments import Table, grid
from pcteach.plots.propagation import draw_history, draw_phase_diagram
from pcteach.plots.style import BLUE, RED


@pytest.fixture
def ax():
    return Figure(layout="constrained").subplots()


def test_draw_history_colors_planted_vertices_blue_and_others_red(ax):
    graph = clique.planted_graph(50, 9, rng=0)
    draw_history(clique.belief_propagation(graph, 9, history=True, rng=1), graph, ax=ax)
    line_counts = {
        to_hex(lines.get_color()[0]).upper(): len(lines.get_segments()) for lines in ax.collections
    }
    assert line_counts == {BLUE: 9, RED: 41}


def test_phase_diagram_omits_optimum_for_fully_censored_k(ax):
    transitions = Table(grid(k=[10, 20], t_bp=1.0, t_s=2.0, t_d=3.0))
    runs = Table(grid(k=[10, 20], temperature=[1.0, 2.0], q2=0.5, converged=True))
    times = grid(k=10, beta=[0.1, 0.4], sweeps=9.0, found=False)
    times += grid(k=20, beta=[0.1, 0.4], sweeps=5.0, found=True)
    draw_phase_diagram(transitions, runs, Table(times), ax=ax)
    (stars,) = [line for line in ax.lines if line.get_marker() == "*"]
    assert stars.get_xydata().tolist() == [[20, pytest.approx(5)]]
    assert {text.get_text() for text in ax.texts} == {"easy", "hybrid-hard", "impossible"}


@pytest.mark.parametrize("name", ["transitions", "runs", "times"])
def test_phase_diagram_rejects_table_with_several_values_of_n(ax, name):
    def create_tables(sizes):
        parameters = {"n": sizes, "k": [10, 20]}
        return {
            "transitions": Table(grid(**parameters, repeat=0, t_bp=1.0, t_s=2.0, t_d=3.0)),
            "runs": Table(grid(**parameters, temperature=[1, 2], repeat=0, q2=0.5, converged=True)),
            "times": Table(grid(**parameters, beta=[0.1, 0.4], repeat=0, sweeps=5.0, found=True)),
        }

    tables = create_tables([100])
    draw_phase_diagram(**tables, ax=ax)
    tables[name] = create_tables([100, 200])[name]
    with pytest.raises(ValueError, match=f"{name} must vary only k.*several values of n;"):
        draw_phase_diagram(**tables, ax=ax)
