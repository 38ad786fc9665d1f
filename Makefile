# pyjnius has no wheel for a later version. `make PYTHON=/path/to/python` names the interpreter.
PYTHON_VERSION := $(shell cat .python-version)
FIND_PYTHON = $(if $(PYTHON),echo "$(PYTHON)",scripts/find-python $(PYTHON_VERSION) "$(CURDIR)/.python")
# gensim, a peer in the benchmarks, has no wheel for that version.
GENSIM_PYTHON_VERSION := 3.13

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation --no-compile
# A strict editable install links each file, so it is redone when the list of files changes.
SOURCES := $(sort $(wildcard *.py affect/*/*/*.toml cli/explorer/page/* \
	$(addsuffix /*.py*,affect affect/[alt]* cli cli/explorer harvest index)))
LINKED := build/.linked-$(firstword $(shell echo "$(CURDIR)" $(SOURCES) | cksum))

# Packages are installed uncompiled, and the tests start hundreds of processes: let them share bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint setup setup-bench setup-encoder docs lock

demo: $(LINKED)
	@$(BIN)/moodex demo

test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd tests && ../$(BIN)/mypy --config-file ../pyproject.toml -p moodex

setup: $(LINKED) .venv/.dev

setup-bench: setup .venv-gensim/.locked
	$(INSTALL) -r bench/requirements.lock

setup-encoder: setup
	$(INSTALL) -r encoder.lock

docs: setup
	$(BIN)/typer moodex.cli.main utils docs --name moodex --title Commands > docs/commands.md

# Usage: $(call create_venv,INTERPRETER,DIRECTORY)
# Debian's Python lacks ensurepip unless python3-venv is installed; its own pip can stand in.
create_venv = "$1" -m venv --clear $2 >/dev/null 2>&1 || { "$1" -m venv --clear --without-pip $2 && \
	"$1" -m pip --python $2/bin/python install --quiet pip; }

# An environment of another Python version lacks this file, and is replaced.
CREATED := .venv/.created-$(PYTHON_VERSION)
$(CREATED):
	@python=$$($(FIND_PYTHON)) || exit 1; \
	"$$python" -V | grep -q " $(PYTHON_VERSION)\." || { echo "moodex needs Python $(PYTHON_VERSION), and $$python is another version" >&2; exit 1; }; \
	$(call create_venv,$$python,.venv)
	@touch $@

.venv-gensim/.locked: bench/gensim.lock
	@python=$$(scripts/find-python $(GENSIM_PYTHON_VERSION) "$(CURDIR)/.python") || exit 1; \
	$(call create_venv,$$python,.venv-gensim)
	.venv-gensim/bin/python -m pip install --quiet --no-deps -r bench/gensim.lock
	@touch $@

.venv/.locked: requirements.lock $(CREATED)
	@echo "Installing the locked dependencies into .venv (about a minute, once)"
	@# Pyserini comes as a source archive: build it with the locked setuptools.
	@$(INSTALL) "$$(grep '^setuptools==' requirements.lock)"
	@$(INSTALL) -r requirements.lock
	@touch $@

.venv/.dev: dev.lock .venv/.locked
	@$(INSTALL) -r dev.lock
	@touch $@

$(LINKED): pyproject.toml .venv/.locked
	@rm -f build/.linked-*
	@PYTHONWARNINGS=ignore $(INSTALL) --config-settings editable_mode=strict --editable .
	@touch $@

# Needs uv. Keeps the locked versions where it can; `make lock UPGRADE=--upgrade` moves them on.
COMPILE := uv pip compile --quiet --universal --python-version $(PYTHON_VERSION) --no-header --no-annotate $(UPGRADE)
BESIDE := --constraints requirements.lock
lock:
	$(COMPILE) pyproject.toml --group build --output-file requirements.lock
	$(COMPILE) $(BESIDE) pyproject.toml --group dev --output-file dev.lock
	$(COMPILE) $(BESIDE) pyproject.toml --extra dask --output-file docker/requirements.lock
	$(COMPILE) $(BESIDE) pyproject.toml --extra encoder --output-file encoder.lock
	$(COMPILE) --constraints dev.lock --group bench --output-file bench/requirements.lock
	$(subst $(PYTHON_VERSION),$(GENSIM_PYTHON_VERSION),$(COMPILE)) --group gensim --output-file bench/gensim.lock
