# Tests the library and the worker on each supported Lean, on the latest release candidate, and over
# all of Mathlib.
# Not run yet: actionlint checks this file, and tiller has been tested on the pinned Lean alone.
name: lean-versions

on:
  schedule:
    - cron: "0 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  releases:
    runs-on: ubuntu-latest
    outputs:
      tags: ${{ steps.list.outputs.tags }}
    steps:
      - id: list
        env:
          GH_TOKEN: ${{ github.token }}
        # The newest patch of each version from 4.31 on, and the newest release candidate.
        run: |
          tags=$(gh release list --repo leanprover/lean4 --limit 100 --json tagName,isPrerelease --jq '
            (map(select(.isPrerelease | not) | .tagName | select(split(".")[1] | tonumber >= 31))
              | group_by(split(".")[1]) | map(max))
            + (map(select(.isPrerelease) | .tagName) | .[:1]) | tojson')
          echo "tags=$tags" >> "$GITHUB_OUTPUT"

  test:
    needs: releases
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        tag: ${{ fromJSON(needs.releases.outputs.tags) }}
    env:
      TAG: ${{ matrix.tag }}
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - run: |
          echo "leanprover/lean4:$TAG" > lean-lib/lean-toolchain
          curl --proto '=https' -sSf https://elan.lean-lang.org/elan-init.sh |
            sh -s -- -y --default-toolchain "leanprover/lean4:$TAG"
          echo "$HOME/.elan/bin" >> "$GITHUB_PATH"
      - run: make demo python
      - run: cd lean-lib && lake build --wfail
      - run: >-
          .tools/python/bin/python -m pytest
          tests/test_{library,prove,search,soundness,harm,refutation,worker,init,lsp_actions,lsp_completions}.py

  mathlib:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - run: |
          curl -sSfL https://raw.githubusercontent.com/leanprover-community/mathlib4/master/lean-toolchain \
            -o lean-lib/lean-toolchain
          curl --proto '=https' -sSf https://elan.lean-lang.org/elan-init.sh |
            sh -s -- -y --default-toolchain "$(cat lean-lib/lean-toolchain)"
          echo "$HOME/.elan/bin" >> "$GITHUB_PATH"
      - working-directory: ${{ runner.temp }}
        run: lake new with_mathlib math && cd with_mathlib && lake exe cache get
      - run: make test-mathlib TILLER_MATHLIB_PROJECT="$RUNNER_TEMP/with_mathlib"
