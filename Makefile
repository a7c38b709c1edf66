PYTHON ?= python3
BIN := .venv/bin
INSTALL := -m pip install --quiet --no-compile
PYTEST := -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
# The release of torch that the published figures come from.
TORCH := torch==2.13.0
LOWEST ?= .venv-lowest

.PHONY: demo test lint test-lowest

demo: .venv/installed
	$(BIN)/unpaired demo

test: .venv/installed-dev
	$(ONE_THREAD) $(BIN)/python $(PYTEST) $(TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-lowest: $(LOWEST)/installed
	$(ONE_THREAD) $(LOWEST)/bin/python $(PYTEST) $(TESTS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) $(TORCH) || echo "No $(TORCH) here, so pip will choose a release."
	$(BIN)/python $(INSTALL) --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python $(INSTALL) --editable ".[dev]"
	touch $@

# On Linux, PyPI's torch is a CUDA build of several GB. conda-forge has a small one.
$(LOWEST)/bin/python:
	if command -v micromamba; then \
	  micromamba create --yes --quiet --prefix $(abspath $(LOWEST)) --channel conda-forge \
	    "python>=3.11" pip "$$($(PYTHON) scripts/lower_bounds.py | sed -n 's/^torch==/pytorch-cpu=/p')"; \
	else $(PYTHON) -m venv $(LOWEST); fi

$(LOWEST)/installed: pyproject.toml | $(LOWEST)/bin/python
	$(PYTHON) scripts/lower_bounds.py > $(LOWEST)/pins.txt
	$(LOWEST)/bin/python $(INSTALL) --requirement $(LOWEST)/pins.txt --editable ".[dev]"
	touch $@
