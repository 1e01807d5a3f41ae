# Every target makes the virtual environment and builds the core as needed.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
CORE := setup.py $(wildcard fastid/_ext/*.p[xy][dx] fastid/_ext/*.h fastid/_ext/simd/*)

.PHONY: demo build test lint sanitize compare bench clean

demo: build
	$(BIN)/fastid demo

build: $(VENV)/built

test: build $(VENV)/has-test
	$(BIN)/python -m pytest $(ARGS)

lint: build $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(BIN):$$PATH" cython-lint fastid/_ext/*.pyx fastid/_ext/*.pxd
	$(BIN)/mypy

# A separate build, so that the one in place stays fast. Needs GCC on Linux.
sanitize: build $(VENV)/has-test
	FASTID_SANITIZE=1 $(BIN)/python setup.py -q build --build-base build/sanitize \
		--build-lib build/sanitize/lib
	cd build/sanitize/lib && LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) libstdc++.so.6" \
		ASAN_OPTIONS=detect_leaks=0 $(BIN)/python -m pytest -s \
		$(CURDIR)/tests/test_neighbors.py $(CURDIR)/tests/test_samples.py \
		$(CURDIR)/tests/test_patches.py $(CURDIR)/tests/estimators \
		$(CURDIR)/tests/stats

# ARGS is a part (see benchmarks/compare.py) and perhaps workloads.
compare: build $(VENV)/has-bench
	$(BIN)/python -m benchmarks.compare $(ARGS)

bench: build $(VENV)/has-bench
	$(BIN)/asv machine --yes >/dev/null
	$(BIN)/asv run --python=same --show-stderr $(ARGS)

clean:
	rm -rf build $(VENV) *.egg-info fastid/_ext/*.so

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -U pip "setuptools>=77" "Cython>=3.1"
	touch $@

$(VENV)/built: $(VENV)/installed $(CORE)
	$(BIN)/python -m pip install -q --no-build-isolation -e .
	touch $@

$(VENV)/has-%: $(VENV)/installed
	$(BIN)/python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb')) \
		['project']['optional-dependencies']['$*'], sep='\n')" > $@.txt
	$(BIN)/python -m pip install -q -r $@.txt
	mv $@.txt $@
