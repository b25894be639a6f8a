PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-postgres lint

run: .venv/mien.installed
	$(BIN)/mien serve $(ARGS)

test: .venv/test.installed
	$(BIN)/pytest -n 3 $(ARGS)

test-postgres: .venv/test.installed
	MIEN_TEST_POSTGRES=1 $(BIN)/pytest -n 3 $(ARGS)

lint: .venv/test.installed .venv/lint.installed node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx biome ci
	npx tsc

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Mien needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/mien.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Mien into .venv. The first time takes a minute or two."
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/%.installed: .venv/mien.installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	@touch $@

node_modules: package.json
	npm install --no-audit --no-fund
	@touch $@
