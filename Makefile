PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
# pip compiles nothing here, so with this set every process of a test would compile torch anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow lint docs

demo: $(INSTALLED)
	$(BIN)/toda tag examples/support_chats.csv
	$(BIN)/toda report examples/help_desk.csv --reasons examples/reasons.yaml --by team

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow"

test-slow: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m slow

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

docs: $(INSTALLED)
	$(BIN)/mkdocs build --strict

# torch goes in first, so that no other package picks a build of it.
$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt torch==2.13.0
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev,docs,mask,parse,serve]'
	touch $@
