PYTHON ?= python3
BIN := .venv/bin
# Jobs give way to other work, so tests beside them would starve them. At the lowest priority, all are equal.
EQUAL := nice -n 19
# A third worker uses the time in which another waits for a server.
PYTEST := env OMP_NUM_THREADS=1 $(EQUAL) $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder
# The tests start hundreds of processes, and each would compile anew where bytecode is not written.
unexport PYTHONDONTWRITEBYTECODE
# The tests that rest on locks, raw SQL or a database's own ways, and the one that visits every route.
ON_POSTGRESQL := $(addprefix tests/annotator/,jobs review/test_any_order.py review/test_life_cycle.py \
	documents/test_documents.py teams/test_access.py)

.PHONY: run test lint pytest test-postgresql test-all pins

run: .venv/installed
	$(BIN)/gainsay serve $(ARGS)

test: .venv/installed-dev
	@$(MAKE) --no-print-directory --jobs 2 lint pytest

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(EQUAL) $(BIN)/mypy

pytest: .venv/installed-dev
	$(PYTEST) $(ARGS)

# Those tests again, on a throwaway PostgreSQL and Redis.
test-postgresql: .venv/installed-dev
	$(EQUAL) $(BIN)/python -m tests.services $(PYTEST) $(ON_POSTGRESQL) $(ARGS)

test-all:
	$(MAKE) test test-postgresql ON_POSTGRESQL=tests/annotator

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
