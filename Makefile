# Every target makes the virtual environment and builds the core as needed.
PYTHON ?= python3
VENV ?= .venv
DIST ?= build/dist
BIN := $(abspath $(VENV))/bin
PINS := $(shell grep -E '^(dependencies|skdim) ' pyproject.toml | grep -oE '[a-z-]+>=[0-9.]+' | sed 's/>=\(.*\)/~=\1.0/')
CYTHON := $(wildcard fastid/*.p[xy][dx] fastid/_ext/*.p[xy][dx])
CORE := setup.py $(CYTHON) $(wildcard fastid/_ext/*.[ch] fastid/_ext/simd/* fastid/include/*.h)
# Two test processes share the cores, so idle threads must not spin.
PYTEST := OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 python -m pytest -n 2
ASV := OPENBLAS_NUM_THREADS=1 $(BIN)/asv

.PHONY: demo build test dist test-wheel test-installed lint sanitize compare
.PHONY: bench bench-once bench-check bench-site clean

demo: build
	$(BIN)/fastid demo

build: $(VENV)/built

test: build $(VENV)/has-test
	PATH="$(BIN):$$PATH" $(PYTEST) $(ARGS)

# An sdist, and a wheel for PYTHON that is built from it.
dist:
	rm -rf $(DIST)
	$(PYTHON) -m venv $(DIST)/venv
	$(DIST)/venv/bin/pip install -q build
	$(DIST)/venv/bin/python -m build -q --outdir $(DIST)

# What the two hold; then the demo, the examples and the compiled interfaces, outside the checkout.
test-wheel: dist
	$(DIST)/venv/bin/pip install -q $(DIST)/*.whl pytest hypothesis Cython setuptools
	cd $(DIST) && venv/bin/fastid demo && FASTID_DIST=. venv/bin/python -m pytest -rs \
		$(CURDIR)/tests/test_distribution.py $(CURDIR)/tests/embedding

# All the tests against that wheel. OLDEST=1 takes the oldest libraries that pyproject.toml allows.
test-installed: dist
	$(DIST)/venv/bin/pip install -q "$$(echo $(DIST)/*.whl)[test]" Cython setuptools $(if $(OLDEST),$(PINS))
	cd $(DIST) && PATH="$$PWD/venv/bin:$$PATH" FASTID_DIST=. $(PYTEST) -rs $(CURDIR)/tests $(ARGS)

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
		ASAN_OPTIONS=detect_leaks=0 PATH="$(BIN):$$PATH" $(PYTEST) -s \
		$(CURDIR)/tests/test_neighbors.py $(CURDIR)/tests/test_samples.py \
		$(CURDIR)/tests/test_patches.py $(CURDIR)/tests/estimators \
		$(CURDIR)/tests/stats $(CURDIR)/tests/embedding/test_functions.py

# ARGS is a part (see benchmarks/compare.py) and perhaps workloads.
compare: build $(VENV)/has-compare
	$(BIN)/python -m benchmarks.compare $(ARGS)

# The working tree. Its results join the history only if all is committed.
bench: build $(VENV)/asv-machine
	$(ASV) run --python=same --show-stderr \
		$(if $(shell git status --porcelain),--dry-run,--set-commit-hash $$(git rev-parse HEAD)) $(ARGS)

bench-once: build $(VENV)/asv-machine
	$(ASV) run --python=same --show-stderr --dry-run --quick --bench "'small'|timeraw_"

bench-check: $(VENV)/asv-machine
	OPENBLAS_NUM_THREADS=1 $(BIN)/python benchmarks/check.py $(ARGS)

bench-site: $(VENV)/asv-machine
	$(ASV) publish
	@echo "To look at it: $(BIN)/asv preview"

clean:
	rm -rf build $(VENV) *.egg-info fastid/*.so fastid/_ext/*.so

$(VENV)/asv-machine: $(VENV)/has-bench
	$(ASV) machine --yes >/dev/null
	touch $@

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
