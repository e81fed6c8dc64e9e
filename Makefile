# Inside the conda environment of environment.yml, the targets use it. Anywhere else they create and use .venv.
ifeq ($(OS),Windows_NT)
  PYTHON ?= python
  SCRIPTS := Scripts
else
  PYTHON ?= python3
  SCRIPTS := bin
endif
ifeq ($(INFOCUT_ENV),conda)
  BIN :=
  READY :=
else
  BIN := .venv/$(SCRIPTS)/
  READY := .venv/.ready
endif
RUN := $(BIN)python -m
CHECK_VERSION := -c "import sys; sys.exit('infocut needs Python 3.15 or later: try make PYTHON=python3.15' if sys.version_info < (3, 15) else 0)"
# Two of the benchmark's peers have no build for Python 3.15.
PEER_PYTHON ?= python3.14
PEERS := .venv-peers

.PHONY: all install one test lint html lab bench coverage mutants lock help

all: $(READY) ## execute the notebooks that are out of date and regenerate their figures
	$(RUN) infocut reproduce $(ARGS)

install: $(READY) ## only set up the environment

one: $(READY) ## rebuild one notebook, as in: make one NB=binormal-3.1-roc
	$(if $(NB),,$(error Name the notebook, as in: make one NB=binormal-3.1-roc))
	$(RUN) infocut reproduce --only '$(NB)'

test: $(READY) ## check the executed notebooks, the papers' numbers and the package
	$(RUN) pytest -q -rfEs -n auto --dist loadscope $(ARGS)

lint: $(READY) ## run ruff and mypy
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

html: $(READY) ## execute the notebooks that are out of date, and build the offline site in site/
	$(RUN) infocut html $(ARGS)

lab: $(READY) ## open the overview in JupyterLab; the explorer is notebooks/explorer.py
	$(RUN) jupyterlab --LabApp.app_settings_dir=.jupyter --ServerApp.root_dir=. \
	  --ContentsManager.pre_save_hook=infocut.paper.lab.skip_unedited_save notebooks/executed/overview.ipynb $(ARGS)

bench: $(READY) $(PEERS)/.ready ## time infocut against its peers, each interface, and the build
	$(BIN)python benchmarks/peers.py $(PEERS)/$(SCRIPTS)/python
	$(BIN)python benchmarks/interfaces.py
	$(BIN)python benchmarks/study_speed.py $(ARGS)
	$(BIN)python benchmarks/decision_speed.py $(ARGS)
	$(BIN)python benchmarks/notebook_build.py $(ARGS)

coverage: $(READY) ## measure the coverage of every 95% interval, the verdict's error rates, and the steadied threshold's loss
	$(BIN)python benchmarks/steadied_loss.py
	$(BIN)python benchmarks/decision_errors.py
	$(BIN)python benchmarks/design_coverage.py
	$(BIN)python benchmarks/interval_coverage.py

mutants: $(READY) ## show that deliberate faults each turn the tests red
	$(BIN)python tests/mutants.py

lock: ## pin the newest allowed versions in requirements.lock (needs uv)
	uv pip compile -q --upgrade --universal --python-version 3.15 --no-header --no-annotate --all-extras pyproject.toml -o requirements.lock

help: ## list the targets
	@$(PYTHON) -c "import re; [print(f'{name:10}{text}') for name, text in re.findall(r'(?m)^(\w+):.*## (.*)', open('Makefile').read())]"

.venv/.ready: requirements.lock pyproject.toml
	@$(PYTHON) $(CHECK_VERSION)
	@$(BIN)python $(CHECK_VERSION) 2>/dev/null || $(PYTHON) -m venv --clear .venv
	$(RUN) pip install -q --no-deps -r requirements.lock
	$(RUN) pip install -q --no-deps --no-build-isolation -e .
	@echo ready > $@

$(PEERS)/.ready: benchmarks/peers.txt requirements.lock
	$(PEER_PYTHON) -m venv --clear $(PEERS)
	$(PEERS)/$(SCRIPTS)/python -m pip install -q -c requirements.lock -r benchmarks/peers.txt
	@echo ready > $@
