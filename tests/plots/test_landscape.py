import pytest

from pcteach import perceptron
from pcteach.plots.landscape import Scenery


def test_kappa_without_solutions_is_rejected():
    tree = perceptron.merge_tree(perceptron.corners(3), perceptron.heights([[1, 1, 1]]))
    with pytest.raises(ValueError, match=r"1 to 20,000 points .* got kappa=0\.5, which selects 0"):
        Scenery(tree, 0.5)
