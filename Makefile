PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test test-quick test-install lint lint-pages install benchmark-tools

demo: install
	$(BIN)/headcount demo

test: install $(VENV)/.with-test
	$(BIN)/python -m pytest

test-quick: install $(VENV)/.with-test
	$(BIN)/python -m pytest -m "not slow"

test-install: $(VENV)/.with-test
	$(BIN)/python -m pytest tests/install

lint: $(VENV)/.with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The pages' checks need Node.
lint-pages: node_modules/.installed
	node_modules/.bin/biome ci --error-on-warnings
	node_modules/.bin/tsc

node_modules/.installed: package.json
	npm install --silent --no-package-lock --no-audit --no-fund
	touch $@

install: $(VENV)/.installed

benchmark-tools: $(VENV)/.with-benchmarks

$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Headcount needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) '.[pandas]'
	touch $@

$(VENV)/.with-%: $(VENV)/.installed
	$(INSTALL) '.[$*]'
	touch $@
