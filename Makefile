PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
TOOLS := .venv/.tools-installed
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: run test lint wheel-check demo-model

run: $(READY)
	$(BIN)/graphgonet serve

test: $(TOOLS) lint
	@command -v chromium chromium-browser google-chrome >/dev/null || $(BIN)/playwright install chromium
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

wheel-check: $(TOOLS)
	bash .ci/check-wheel

# make demo-model DATA=<folder with the cohorts and studies of docs/model-card.md>
demo-model: $(READY)
	$(BIN)/python benchmarks/demo_cohort.py --data $(DATA)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) ".[login,torch]"
	$(BIN)/python -m graphgonet_core.cli.precompile
	touch $@

$(TOOLS): $(READY)
	$(INSTALL) ".[dev]"
	touch $@
