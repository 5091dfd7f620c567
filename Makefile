# `make demo` and `make test` install what they lack into .tools: see docs/install.md.
SHELL := bash
TOOLS := $(CURDIR)/.tools
# Under elan, the demo's and the tests' projects take the library's Lean.
export ELAN_TOOLCHAIN := $(shell cat lean-lib/lean-toolchain)
ifeq ($(shell command -v lake),)
export ELAN_HOME := $(TOOLS)/lean
endif
# Lean comes last, because conda's build of it brings a `cc` of its own.
export PATH := $(TOOLS)/bin:$(PATH):$(TOOLS)/lean/bin

# Building, testing and linting share one profile, so that dependencies are compiled once.
CARGO_FLAGS := --release --locked --workspace $(if $(FEATURES),--features tiller/$(FEATURES))
PYTHON := $(TOOLS)/python/bin/python
VSCODE := editors/vscode
DIST := dist

.PHONY: build lean python demo dist test-tools lint-tools test test-rust test-end-to-end test-mathlib lint format

build:
	@scripts/setup.sh m4
	cargo build $(CARGO_FLAGS)

lean python:
	@scripts/setup.sh $@

demo: build lean
	@scripts/demo.sh

$(VSCODE)/node_modules: $(VSCODE)/package-lock.json
	@scripts/setup.sh node
	cd $(VSCODE) && npm ci --ignore-scripts --loglevel error --no-audit --no-fund && touch node_modules

$(VSCODE)/tiller.vsix: $(VSCODE)/node_modules $(wildcard $(addprefix $(VSCODE)/,*.json *.md src/* walkthrough/*))
	cd $(VSCODE) && npm run --silent package

dist: build $(VSCODE)/tiller.vsix
	@scripts/dist.sh $(DIST) $(FEATURES)

test-tools: lean python $(VSCODE)/tiller.vsix
	@scripts/setup.sh nvim code-server chromium llama.cpp
	cd lean-lib && lake build --quiet

lint-tools: python $(VSCODE)/node_modules
	@scripts/setup.sh m4 stylua selene actionlint

test: test-rust test-end-to-end

test-rust: build lean
	cargo test $(CARGO_FLAGS)

test-end-to-end: build test-tools
	$(PYTHON) -m pytest $(PYTEST_FLAGS)

# TILLER_MATHLIB_PROJECT names a built Lake project with Mathlib.
test-mathlib: build lean python
	$(PYTHON) -m pytest -m mathlib $(PYTEST_FLAGS)

lint: lint-tools
	cargo fmt --all --check
	cargo clippy $(CARGO_FLAGS) --all-targets -- -D warnings
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m ruff check
	$(PYTHON) -m mypy
	cd $(VSCODE) && npm run --silent lint
	cd editors/nvim && stylua --check . && selene .
	$(TOOLS)/python/bin/shellcheck scripts/*.sh .ci/run
	actionlint

format: python $(VSCODE)/node_modules
	@scripts/setup.sh stylua
	cargo fmt --all
	$(PYTHON) -m ruff format
	cd $(VSCODE) && npm run --silent format
	cd editors/nvim && stylua .

include $(wildcard bench/*.mk)
