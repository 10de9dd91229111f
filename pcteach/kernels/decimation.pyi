from pcteach.adapters.decimation import compute_fields as compute_fields
from pcteach.adapters.decimation import extract_subgraph as extract_subgraph
from pcteach.adapters.decimation import search_neighbourhoods as search_neighbourhoods
