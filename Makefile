PYTHON ?= python3
BIN := .venv/bin
PYTEST := env OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile
MARKS := not slow
# The tests that rest on locks, raw SQL or a database's own ways, and the one that visits every route.
ON_POSTGRESQL := $(addprefix tests/annotator/,jobs review/test_any_order.py review/test_life_cycle.py \
	documents/test_documents.py teams/test_access.py)

.PHONY: run test test-postgresql test-all pins

run: .venv/installed
	$(BIN)/gainsay serve $(ARGS)

test: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	@# The tests start hundreds of processes, and each would compile anew where bytecode is not written.
	$(BIN)/python -m compileall -q annotator corpus ranking
	$(PYTEST) -m "$(MARKS)" $(ARGS)

# Those tests again, on a throwaway PostgreSQL and Redis.
test-postgresql: .venv/installed-dev
	$(BIN)/python -m tests.services $(PYTEST) $(ON_POSTGRESQL) $(ARGS)

test-all:
	$(MAKE) test test-postgresql MARKS= ON_POSTGRESQL=tests/annotator

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Gainsay needs Python 3.11 or later.")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt
	@touch $@

# Needs uv.
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make pins"
pins:
	$(COMPILE) pyproject.toml --extra parquet --output-file requirements.txt
	$(COMPILE) pyproject.toml --extra dev --constraint requirements.txt --output-file requirements-dev.txt
