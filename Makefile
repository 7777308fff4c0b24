PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
WITH_SERVERS := $(BIN)/python -m tests.support.servers
PYTEST := $(BIN)/pytest --dist worksteal -rs
PEERS := .venv/openedx/installed .venv/oidc/installed
CHECK50 := .venv/check50/installed
EDITOR_BUNDLE := grader/web/static/codemirror.js

.PHONY: demo serve test quick lint benchmark faults fuzz pictures lock

demo: .venv/installed
	@scripts/demo

serve: .venv/installed $(EDITOR_BUNDLE)
	@scripts/serve

test: .venv/installed-dev $(PEERS) $(EDITOR_BUNDLE)
	@scripts/install-servers
	@# One for each core, and one for the tests that mostly wait: see tests/support/ordering.py.
	$(PYTEST) --numprocesses $$(($$(nproc) + 1)) --maxprocesses 5

quick: .venv/installed-dev
	$(PYTEST) --numprocesses auto --maxprocesses 4 -m "not slow"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict grader worker migrations benchmarks scripts hatch_build.py
	@# Each exercise is a program of its own. Starter code and samples are written as students write.
	for exercise in judge_tests/*/exercise.toml; do \
		MYPYPATH=judge_tests/hidato:judge_tests/hex-hidato \
			$(BIN)/mypy --strict --exclude 'samples|starter' $$(dirname $$exercise) || exit 1; \
	done
	$(BIN)/lint-imports

benchmark: .venv/installed-dev $(CHECK50)
	$(BIN)/python benchmarks/cost.py
	$(BIN)/python benchmarks/steps.py
	$(BIN)/python benchmarks/peers.py
	$(BIN)/python benchmarks/diagnosis.py
	$(BIN)/python benchmarks/own_tests.py
	$(BIN)/python benchmarks/packages.py
	$(BIN)/python benchmarks/pages.py
	$(BIN)/python benchmarks/imports.py
	$(BIN)/python benchmarks/term.py
	$(BIN)/python benchmarks/similarity.py
	$(WITH_SERVERS) $(BIN)/python benchmarks/deadline.py
	$(WITH_SERVERS) $(BIN)/python benchmarks/regrade.py

faults: .venv/installed-dev
	$(BIN)/python -m tests.service.faults $(SUBMISSIONS)
	$(BIN)/python -m tests.service.other_jobs
	$(BIN)/python -m tests.service.hosts

# Two minutes for each reader of what a student's code sends.
fuzz: .venv/installed-dev
	$(INSTALL) --constraint requirements.lock --editable ".[fuzz]"
	for reader in wire values; do $(BIN)/python -m tests.bridge.fuzz $$reader -max_total_time=120 || exit 1; done

# Remakes the pictures in the README.
pictures: .venv/installed-dev $(EDITOR_BUNDLE)
	$(BIN)/python scripts/readme_pictures.py

# Pins the newest versions that pyproject.toml allows.
lock:
	folder=$$(mktemp -d) && $(PYTHON) -m venv $$folder \
		&& $$folder/bin/pip install --quiet ".[dev]" \
		&& $$folder/bin/pip list --format freeze --exclude grader --exclude pip --exclude setuptools \
			> requirements.lock \
		&& rm -r $$folder

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --constraint requirements.lock --editable .
	@touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --constraint requirements.lock --editable ".[dev]"
	@touch .venv/installed $@

# Installing builds it too. This is for when its sources have changed, or Node has come, since then.
$(EDITOR_BUNDLE): $(wildcard editor/*.js editor/*.json)
	@if command -v npm >/dev/null; then npm --prefix editor run build; \
	else echo "The code editor is left out. To build it, install Node.js and npm."; fi

# Open edX, the sign-in provider and check50 have pins of their own, which must stay out of the service's environment.
$(PEERS): .venv/%/installed: tests/%/requirements.lock
$(CHECK50): benchmarks/check50.lock
$(PEERS) $(CHECK50): | $(BIN)/pip
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --requirement $^
	@touch $@
