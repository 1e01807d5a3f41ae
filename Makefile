# Every target makes the virtual environment and builds the core as needed.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
CYTHON := $(wildcard fastid/*.p[xy][dx] fastid/_ext/*.p[xy][dx])
CORE := setup.py $(CYTHON) $(wildcard fastid/_ext/*.[ch] fastid/_ext/simd/* fastid/include/*.h)

.PHONY: demo build test test-wheel lint sanitize compare bench clean

demo: build
	$(BIN)/fastid demo

build: $(VENV)/built

test: build $(VENV)/has-test
	$(BIN)/python -m pytest $(ARGS)

# The examples and the compiled interfaces, against a wheel that is built from the sdist.
test-wheel: $(VENV)/has-test
	rm -rf build/wheel
	$(BIN)/python -m build -q --no-isolation --outdir build/wheel
	$(PYTHON) -m venv build/wheel/venv
	build/wheel/venv/bin/pip install -q build/wheel/*.whl pytest hypothesis Cython setuptools
	cd build/wheel && venv/bin/python -m pytest -rs $(CURDIR)/tests/embedding

lint: build $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(BIN):$$PATH" cython-lint $(CYTHON) examples/embedding/*.pyx
	$(BIN)/mypy

# A separate build, so that the one in place stays fast. Needs GCC on Linux.
sanitize: build $(VENV)/has-test
	FASTID_SANITIZE=1 $(BIN)/python setup.py -q build --build-base build/sanitize \
		--build-lib build/sanitize/lib
	cd build/sanitize/lib && LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) libstdc++.so.6" \
		ASAN_OPTIONS=detect_leaks=0 $(BIN)/python -m pytest -s \
		$(CURDIR)/tests/test_neighbors.py $(CURDIR)/tests/test_samples.py \
		$(CURDIR)/tests/test_patches.py $(CURDIR)/tests/estimators \
		$(CURDIR)/tests/stats $(CURDIR)/tests/embedding/test_functions.py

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
