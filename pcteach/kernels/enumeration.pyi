from pcteach.adapters.enumeration import count_solutions as count_solutions
from pcteach.adapters.enumeration import solutions as solutions
