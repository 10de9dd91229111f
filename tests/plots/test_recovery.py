import numpy as np
import pytest
from matplotlib.figure import Figure

from pcteach import clique
from pcteach.plots.recovery import draw_free_energy


@pytest.mark.parametrize(("n", "k"), [(1, 1), (30, 30), (2000, 50), (10**9, 30000)])
def test_pixels_equal_free_energy_relative_to_basin(n, k):
    pixels = draw_free_energy(n, k, beta=0.4, ax=Figure().subplots()).images[0].get_array()
    outsiders, members = np.indices(pixels.shape)
    F = clique.free_energy_map(members, outsiders, n, k, beta=0.4)
    assert pixels.filled(np.inf) == pytest.approx(F - F[:, 0].min())
    assert pixels.mask[-1].all()


@pytest.mark.parametrize(
    ("n", "k", "beta"), [(2000, 50, 0), (2000, 50, 0.3), (2000, 50, 1), (10**6, 1000, 0.02)]
)
def test_no_colour_covers_more_than_a_third_of_the_states(n, k, beta):
    image = draw_free_energy(n, k, beta=beta, ax=Figure().subplots()).images[0]
    colors = image.to_rgba(image.get_array().compressed())
    _, counts = np.unique(colors, axis=0, return_counts=True)
    assert counts.max() < len(colors) / 3


def test_states_below_the_basin_have_several_colours():
    image = draw_free_energy(2000, 50, beta=0.3, max_members=50, ax=Figure().subplots()).images[0]
    values = image.get_array().compressed()
    assert len(np.unique(image.to_rgba(values[values < 0]), axis=0)) >= 4


def test_invalid_max_members_is_named_in_error():
    with pytest.raises(ValueError, match="max_members"):
        draw_free_energy(2000, 50, beta=0.4, max_members=0)
