"""The binary perceptron, after Abbe, Li and Sly (arXiv 2111.03084)."""

# ruff: noqa: F401, F403
from pcteach.perceptron.construction import *
from pcteach.perceptron.instances import planted_instance, random_instance, teacher_student_instance
from pcteach.perceptron.landscape import *
from pcteach.perceptron.model import Perceptron
from pcteach.perceptron.solvers import *
from pcteach.perceptron.theory import *
