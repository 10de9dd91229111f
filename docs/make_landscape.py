"""Draw docs/landscape.png, the picture of lecture 2: ``python docs/make_landscape.py``."""

import io
import math
from pathlib import Path

from PIL import Image

from pcteach import perceptron, plots
from pcteach.plots import landscape

n, m = 16, 12
patterns = perceptron.random_instance(n, m, gaussian=True, rng=0).to_numpy()
tree = perceptron.merge_tree(perceptron.corners(n), perceptron.heights(patterns) / math.sqrt(n))
# At this margin the highest cluster has just merged with its antipode.
merge_kappa = math.ceil(-100 * tree.saddles[1]) / 100

plots.use_style()
title = f"A perceptron landscape, computed exactly: {n} weights, {m} Gaussian patterns"
figure = landscape.Scenery(tree, merge_kappa).panorama(
    [merge_kappa - 0.2, merge_kappa - 0.1, merge_kappa], title
)
png = io.BytesIO()
figure.savefig(png, dpi=150)
image = Image.open(png).convert("RGB").point(lambda value: value // 3 * 3)  # quantise for PNG
image.save(Path(__file__).with_name("landscape.png"), optimize=True)
