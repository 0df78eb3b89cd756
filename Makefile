PYTHON ?= python3
# The release that the tests run on. Any from 2.11 works: make test TORCH=torch
TORCH ?= torch==2.13.0

BIN := .venv/bin
DEMO := outputs/demo-$(shell date +%Y-%m-%d_%H-%M-%S)

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/python -m dehazelab.train -m model=tglnet,gainnet data=sample seed=0,1 steps=150 \
		val_every=30 logger=offline output_dir=$(DEMO)/trained
	$(BIN)/python -m dehazelab.evaluate weights=dcp,cap,constant data=sample output_dir=$(DEMO)/priors
	$(BIN)/dehazelab compare $(DEMO) -o report.html

test: .venv/installed
	$(BIN)/pytest -q -n auto --maxprocesses 8 --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "$(TORCH)"
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
