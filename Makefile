PYTHON ?= python3
BIN := .venv/bin

# The newest peers need Python 3.12.
BENCH_PYTHON ?= python3.12

.PHONY: run test test-slow test-windows lint lint-workflows bundle bundle-check installer installer-check bench bench-networks screenshots messages

run test:
	$(PYTHON) project.py $@ $(ARGS)

# Real networks and older Pythons: downloads PyTorch, two models and old scikit-learns.
test-slow: .venv/.hub
	$(BIN)/pytest -m slow -n 2 --dist loadfile $(ARGS)

# The default tests, on Windows builds of Python and of every dependency, under Wine.
# Every path in the user's folders has a space, and letters that the Western code page lacks.
test-windows: export USER = Tëst 用户
test-windows: .venv-windows/.dev
	xvfb-run -a sh packaging/windows/wine.sh .venv-windows python -m pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-workflows:
	micromamba create --yes --quiet --prefix ./.venv-actionlint --override-channels --channel conda-forge actionlint
	.venv-actionlint/bin/actionlint

bundle:
	@EXTRA_PACKAGES=binutils sh scripts/system-packages.sh $(PYTHON)
	$(PYTHON) project.py bundle

# Tries the folder that `make bundle` built, and prints its size and start time.
bundle-check:
	@EXTRA_PACKAGES="desktop-file-utils shared-mime-info xauth xdotool xvfb" sh scripts/system-packages.sh $(PYTHON)
	xvfb-run -a .venv-bundle/bin/python -m tests.install.bundle dist/xai-desktop

# The Windows bundle, built under Wine, and then its installer.
installer: .venv-windows-bundle/.tools .venv/.dev
	xvfb-run -a sh packaging/windows/wine.sh .venv-windows-bundle python -m PyInstaller --noconfirm \
		--log-level WARN --distpath dist/windows --workpath build/windows packaging/xai-desktop.spec
	$(BIN)/python packaging/installer/build.py dist/windows/xai-desktop dist

# Installs, uses, upgrades and uninstalls it under Wine. Screenshots go to build/installer-check.
# Without -noreset, the screen restarts after each of xdotool's visits, and Wine may miss it.
installer-check: .venv-windows-bundle/.tools .venv/.dev
	xvfb-run -a -s "-screen 0 1366x768x24 -noreset" $(BIN)/python -m tests.install.installer \
		.venv-windows-bundle dist/xai-desktop-*-setup.exe build/installer-check

# The figures of docs/performance.md. BENCHMARKS picks some, and RESUME=1 skips those that are done.
.PHONY: bench-monkey
bench:
	@$(PYTHON) -m tests.benchmarks $(BENCHMARKS) $(if $(RESUME),--resume) --further='$(ARGS)'

bench-monkey: .venv/.dev
	$(BIN)/python -m tests.benchmarks.monkey $(ARGS)

# Takes hours the first time, for its reference runs.
bench-networks: .venv/.hub .venv-bench-networks/.peers
	OMP_NUM_THREADS=1 $(BIN)/python -m tests.benchmarks.networks --peers .venv-bench-networks/bin/python $(ARGS)

screenshots: .venv/.dev
	$(BIN)/python scripts/screenshot.py

# Writes the template that translators start from, and brings the catalogues up to date.
messages: .venv/.dev
	$(BIN)/python scripts/extract_messages.py build/xai_desktop.pot

.venv/.dev: pyproject.toml
	$(PYTHON) project.py setup dev

.venv/.hub: .venv/.dev
	$(BIN)/pip install --quiet -e '.[hub]' torch==2.13.0 'captum>=0.9,<1'
	@touch $@

.venv-windows/.dev: packaging/windows/environment.sh pyproject.toml
	EXTRA_PACKAGES="fonts-noto-core fonts-noto-cjk" PYTHON=$(PYTHON) \
		sh packaging/windows/environment.sh .venv-windows dev
	@touch $@

.venv-windows-bundle/.tools: packaging/windows/environment.sh pyproject.toml
	EXTRA_PACKAGES="fonts-noto-core fonts-noto-cjk nsis xdotool" PYTHON=$(PYTHON) \
		sh packaging/windows/environment.sh .venv-windows-bundle bundle
	@touch $@

.venv/.screen: .venv/.dev
	@EXTRA_PACKAGES="xauth xvfb" sh scripts/system-packages.sh $(PYTHON)
	@touch $@

# dice-ml would bring XGBoost's CUDA build, which overwrites the files of xgboost-cpu.
.venv-bench/.peers: tests/benchmarks/requirements.txt pyproject.toml
	$(BENCH_PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet -e '.[lightgbm,catboost]' pytest -r $<
	.venv-bench/bin/pip install --quiet --no-deps dice-ml
	@touch $@

# fasttreeshap needs numpy 1.
.venv-bench-old/.peers: tests/benchmarks/requirements-fasttreeshap.txt
	$(BENCH_PYTHON) -m venv .venv-bench-old
	.venv-bench-old/bin/pip install --quiet -r $<
	@touch $@

# So does alibi.
.venv-bench-networks/.peers: tests/benchmarks/networks/requirements.txt
	$(PYTHON) -m venv .venv-bench-networks
	.venv-bench-networks/bin/pip install --quiet -r $<
	@touch $@
