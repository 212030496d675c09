PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed

.PHONY: book test lint lab notebooks pictures models address bench waits

book: $(READY)
	$(BIN)/jupyter-book build book/ --warningiserror --nitpick --keep-going

test: $(READY)
	$(BIN)/pytest --nbval tests/ book/

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: $(READY)
	$(BIN)/jupyter lab book/index.ipynb

notebooks: $(READY)
	$(BIN)/python scripts/refresh_notebooks.py $(CHAPTERS)

pictures: $(READY)
	$(BIN)/python scripts/modelnet_pictures.py

models: $(READY)
	$(BIN)/python scripts/measure_models.py

address: $(READY)
	$(BIN)/python scripts/apply_address.py "$(URL)"

bench: $(READY)
	$(BIN)/python benchmarks/run.py

waits: $(READY)
	$(BIN)/python benchmarks/waits.py

$(READY): requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@
