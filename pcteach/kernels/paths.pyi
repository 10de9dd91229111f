from pcteach.adapters.paths import erase_loops as erase_loops
from pcteach.adapters.paths import heights as heights
