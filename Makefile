PYTHON ?= python3
BIN := .venv/bin
PEERS := .venv-peers/bin
BENCHMARKS ?= reading direction search batches graph_check units series effects ordinary_tables mediation doubt \
  trials policies change what_if scaling demanding pages load real_tables

.PHONY: run test lint bench

run: .venv/.run
	$(BIN)/python -m engine

test: .venv/.dev
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# QUICK=1 runs every section on a few small cases, to show that it works.
bench: .venv-peers/.installed
	for name in $(BENCHMARKS); do \
	  QUICK=$(QUICK) OMP_NUM_THREADS=1 $(PEERS)/python -m benchmarks.$$name || exit; \
	done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt
	touch $@

.venv/.dev: requirements.txt requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install -r requirements-dev.txt
	touch $@

.venv-peers/.installed: requirements.txt benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-peers
	$(PEERS)/python -m pip install -r benchmarks/requirements.txt
	$(PEERS)/python -m pip install --no-deps lingam
	touch $@
