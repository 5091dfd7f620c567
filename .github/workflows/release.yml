# Builds the archives and the extension for a tag, and attaches them to a draft release.
# Not run yet: actionlint checks this file, and the tests check `make dist` on Linux without CUDA.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux, runner: ubuntu-22.04 }
          - { name: linux-arm, runner: ubuntu-22.04-arm }
          - { name: macos, runner: macos-14, features: metal }
          - name: cuda
            runner: ubuntu-22.04
            features: cuda
            container: nvidia/cuda:12.4.1-devel-ubuntu22.04
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      # The runner has no GPU to ask. Newer GPUs compile these kernels when they load them.
      CUDA_COMPUTE_CAP: "80"
    steps:
      - if: matrix.container
        run: apt-get update && apt-get install -y curl git m4
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: make dist FEATURES=${{ matrix.features }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist/*.tar.gz
      - if: matrix.name == 'linux'
        uses: actions/upload-artifact@v4
        with: { name: vscode, path: dist/tiller.vsix }

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { path: dist, merge-multiple: true }
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
