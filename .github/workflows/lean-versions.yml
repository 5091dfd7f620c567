# Tests the library and the worker on Lean's last three stable releases.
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
        # The newest patch of each of the last three versions.
        run: |
          tags=$(gh release list --repo leanprover/lean4 --exclude-pre-releases --json tagName \
            --jq 'map(.tagName) | group_by(split(".")[1] | tonumber) | map(max) | .[-3:] | tojson')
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
      - run: >-
          .tools/python/bin/python -m pytest
          tests/test_{library,prove,search,soundness,init,lsp_actions,lsp_completions}.py
