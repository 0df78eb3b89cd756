PYTHON ?= python3
# The release that the tests run on. Any from 2.11 works: make test TORCH=torch
TORCH ?= torch==2.13.0

BIN := .venv/bin
DEMO := outputs/demo-$(shell date +%Y-%m-%d_%H-%M-%S)

.PHONY: demo test lint results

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

# A config loses the folders of the machine that ran it.
results: .venv/installed
	cd outputs && find . -name summary.json -o -name config.yaml | grep -v /wandb/ | while read -r file; do \
		mkdir -p "$(CURDIR)/docs/runs/$${file%/*}" && \
		sed -E 's|^(  root:).*|\1 null|; s|: /.*/(outputs/)|: \1|' "$$file" > "$(CURDIR)/docs/runs/$$file"; done
	$(BIN)/dehazelab results docs/runs -o docs/results.md --overwrite

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "$(TORCH)"
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
