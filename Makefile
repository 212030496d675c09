PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed
SEED ?= 0
MINUTES ?= 10

.PHONY: book test lint lab notebooks pictures models address bench race sizes waits fuzz kills lowest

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

race: $(READY)
	$(BIN)/python benchmarks/race.py $(SEED)

sizes: $(READY)
	$(BIN)/python benchmarks/sizes.py

waits: $(READY)
	PYTHONPATH=tests $(BIN)/python benchmarks/waits.py

# The kernels are compiled afresh, so that they check every index.
fuzz: $(READY)
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=build/checked $(BIN)/python tests/fuzz.py $(MINUTES) $(SEED)

kills: $(READY)
	KILL_ROUNDS=10 $(BIN)/pytest tests/test_interruptions.py

# The library's tests, on the oldest version of each dependency that pyproject.toml allows.
lowest: $(READY)
	$(PYTHON) -m venv --clear build/lowest
	$(BIN)/python scripts/lowest_versions.py > build/lowest.txt
	build/lowest/bin/pip install --quiet --no-compile -e . -r build/lowest.txt pytest hypothesis distributed
	build/lowest/bin/pytest --ignore tests/test_site.py --ignore tests/test_book.py

$(READY): requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@
