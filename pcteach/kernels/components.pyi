from pcteach.adapters.components import clusters as clusters
from pcteach.adapters.components import merges as merges
