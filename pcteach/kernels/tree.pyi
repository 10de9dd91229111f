from pcteach.adapters.tree import bridge as bridge
