from pcteach.adapters.greedy import greedy_flips as greedy_flips
