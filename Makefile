PYTHON ?= python3
# Relative, so that no command holds the clone's path, which may have spaces.
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
SOURCES := pyproject.toml setup.py $(wildcard pcteach/kernels/*.pyx pcteach/kernels/_include/*)

.PHONY: course test lint seeds ranges lectures site wheels benchmarks

course: .venv/has-course  ## open JupyterLab on the lectures
	$(BIN)/python -m pcteach lectures .

test: .venv/has-dev  ## run the tests, the examples and the lectures, a file to each core
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --nbval --numprocesses auto --maxprocesses 4

lint: .venv/has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/python .ci/cython_cells.py build/cells
	$(BIN)/cython-lint pcteach/kernels/*.pyx pcteach/kernels/_include/*.pxd build/cells/*.pyx
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python .ci/check_docstrings.py

seeds: .venv/has-dev  ## check the lectures' claims on two other seeds
	PCTEACH_SEED=1 $(BIN)/pytest --nbval-lax lectures
	PCTEACH_SEED=2 $(BIN)/pytest --nbval-lax lectures

ranges: .venv/has-dev  ## run the lectures with each parameter at both bounds
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest tests/course/parameter_ranges.py -k "$(ONLY)"

lectures: .venv/has-course  ## run the lectures and save their outputs
	$(BIN)/python .ci/save_outputs.py $(or $(ONLY),lectures/*.ipynb)

site: .venv/has-dev  ## build the website, slides and handouts into site/
	$(BIN)/python -m publish

wheels: .venv/has-dev  ## build wheels for Windows, macOS and Linux into wheels/
	.ci/wheels

benchmarks: .venv/has-peers  ## print the tables of docs/benchmarks.md
	$(BIN)/python benchmarks/run.py $(ONLY)

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("Set PYTHON to Python 3.15 or later")'
	$(PYTHON) -m venv .venv

.venv/has-%: $(SOURCES) | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	$(BIN)/python -c "import matplotlib.font_manager"  # its first import prints a warning
	touch $@
