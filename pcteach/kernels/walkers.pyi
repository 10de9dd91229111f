from pcteach.adapters.walkers import walk_to_meet as walk_to_meet
