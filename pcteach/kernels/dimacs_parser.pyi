from pcteach.adapters.dimacs_parser import read_edges as read_edges
