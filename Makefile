PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: run test lint benchmark lock

run: $(READY)
	$(BIN)/dissim run $(ARGS)

test: $(READY)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile \
		--no-loadscope-reorder $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/lint-imports
	$(BIN)/snakemake --lint

benchmark: $(READY)
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraints requirements.lock \
		--requirements pyproject.toml --extra benchmark
	$(BIN)/python -m benchmarks $(ARGS)

# PyTorch is left out, since each machine needs its own build of it.
lock: $(READY)
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		$(foreach extra,parquet slurm test lint benchmark,--extra $(extra)) \
		pyproject.toml --output-file requirements.lock

# Without compiled bytecode, every job's imports take two to four times as long.
$(READY): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "dissim needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode \
		--constraints requirements.lock --editable '.[test,lint,slurm]'
	touch $@
