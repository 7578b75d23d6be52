PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PYTEST_ARGS ?=

.PHONY: demo test lint bench clean

demo: $(VENV)/.has-run
	@$(BIN)/workfloor demo

test: $(VENV)/.has-test
	$(BIN)/python -P -m pytest -n auto --maxprocesses 4 $(PYTEST_ARGS)

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python .ci/analyse.py

bench: $(VENV)/.has-dev
	$(BIN)/python benchmarks/run.py

clean:
	rm -rf $(VENV) .typing .ci/cache build dist *.egg-info .pytest_cache .ruff_cache .mypy_cache

# The mark is made last, so an environment that was left half made is made again.
$(VENV)/.has-pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "Workfloor needs Python 3.11 or later, and '$(PYTHON)' is older or missing." >&2; \
		echo "Name another, for example: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 1; }
	@$(BIN)/python -m pip --version >/dev/null 2>&1 || $(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.has-run: TARGET := .
$(VENV)/.has-test: TARGET := .[test]
$(VENV)/.has-dev: TARGET := .[dev]
$(VENV)/.has-run $(VENV)/.has-test $(VENV)/.has-dev: pyproject.toml | $(VENV)/.has-pip
	@echo "Installing Workfloor into $(VENV) ..."
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '$(TARGET)'
	@touch $@ $(VENV)/.has-run $(if $(findstring dev,$(TARGET)),$(VENV)/.has-test)
