from pcteach.adapters.distances import compute_diameters as compute_diameters
from pcteach.adapters.distances import count_pair_distances as count_pair_distances
from pcteach.adapters.distances import distance_counts as distance_counts
