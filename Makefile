BIN := .venv/bin
DEMO := outputs/demo-$(shell date +%Y-%m-%d_%H-%M-%S)
# uv finds or fetches the Python that .python-version names. Without one, make installs its own.
UV := $(if $(shell command -v uv),uv,.uv/bin/uv)

.PHONY: install demo test lint results check-packages

install: .venv/installed

demo: .venv/installed
	$(BIN)/python -m dehazelab.train -m model=tglnet,gainnet data=sample seed=0,1 steps=150 \
		val_every=30 logger=offline output_dir=$(DEMO)/trained
	$(BIN)/python -m dehazelab.evaluate weights=dcp,cap,constant data=sample output_dir=$(DEMO)/priors
	$(BIN)/dehazelab compare $(DEMO) -o report.html

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto --maxprocesses 8 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check-packages: .venv/installed
	.ci/check-packages "$(if $(filter uv,$(UV)),uv,$(CURDIR)/$(UV))"

results: .venv/installed
	$(BIN)/dehazelab results outputs --record docs/results.yaml -o docs/results.md --overwrite

.venv/installed: pyproject.toml | .venv/pyvenv.cfg
	$(UV) pip install --quiet --python $(BIN)/python --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(UV) pip install --quiet --python $(BIN)/python --editable ".[dev]"
	touch $@

.venv/pyvenv.cfg: .python-version | $(filter-out uv,$(UV))
	$(UV) venv --quiet --seed --clear .venv

# From another folder, where .python-version cannot make pyenv's python3 fail.
.uv/bin/uv:
	cd / && python3 -m venv "$(CURDIR)/.uv"
	.uv/bin/python -m pip install --quiet uv
