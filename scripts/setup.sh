#!/usr/bin/env bash
# Supplies each named tool: one that is installed will do, and the rest go into ./.tools.
# The Makefile puts .tools on the PATH.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
tools=$root/.tools
mkdir -p "$tools/bin"

has() { command -v "$1" >/dev/null; }

give_up() {
  echo "setup: install $1, or a conda client such as micromamba, and run this again" >&2
  exit 1
}

conda_client() { command -v micromamba || command -v mamba || command -v conda; }

# conda_prefix FOLDER PACKAGE
conda_prefix() {
  local client
  client=$(conda_client) || return
  echo "setup: installing $2 from conda-forge"
  "$client" create --yes --quiet --prefix "$tools/$1" --override-channels --channel conda-forge "$2"
}

# from_conda PACKAGE PROGRAM...: only the programs are exposed, not all that the package brings.
from_conda() {
  local folder=${1%%[=>]*} program
  conda_prefix "$folder" "$1" || return
  for program in "${@:2}"; do
    # shellcheck disable=SC2016
    printf '#!/bin/sh\nPATH="%s:$PATH" exec "%s" "$@"\n' "$tools/$folder/bin" \
      "$tools/$folder/bin/$program" >"$tools/bin/$program"
    chmod +x "$tools/bin/$program"
  done
}

from_apt() {
  has apt-get && [ "$(id -u)" = 0 ] || return
  echo "setup: installing $* with apt"
  apt-get update -qq && apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

from_elan() {
  echo "setup: installing elan"
  curl --proto '=https' -sSf https://elan.lean-lang.org/elan-init.sh |
    ELAN_HOME=$tools/lean sh -s -- -y --no-modify-path --default-toolchain "$1"
}

setup_lean() {
  local toolchain
  toolchain=$(cat "$root/lean-lib/lean-toolchain")
  has lake || conda_prefix lean "lean4=${toolchain##*:v}" || from_elan "$toolchain"
}

setup_python() {
  local wanted=$root/tests/requirements.txt installed=$tools/python/requirements.txt
  cmp -s "$wanted" "$installed" && return
  python3 -m venv "$tools/python"
  "$tools/python/bin/pip" install --quiet --disable-pip-version-check --requirement "$wanted"
  cp "$wanted" "$installed"
}

has_recent_nvim() { has nvim && nvim --clean --headless -c 'exe "cq" !has("nvim-0.12")'; }

for tool in "$@"; do
  case $tool in
  lean | python) "setup_$tool" ;;
  m4 | stylua | selene | actionlint) has "$tool" || from_conda "$tool" "$tool" || give_up "$tool" ;;
  nvim) has_recent_nvim || from_conda 'nvim>=0.12' nvim || give_up "Neovim 0.12" ;;
  node) has npm || from_conda nodejs node npm npx || give_up "Node.js 20" ;;
  code-server) has code-server || from_conda code-server code-server || give_up code-server ;;
  llama.cpp)
    has llama-server || from_conda llama.cpp llama-{server,bench,completion,quantize} ||
      give_up llama.cpp
    ;;
  chromium)
    has chromium || has google-chrome || from_apt chromium fonts-dejavu-core ||
      { echo "setup: install Chromium or Chrome, and run this again" >&2 && exit 1; }
    ;;
  *) echo "setup: unknown tool '$tool'" >&2 && exit 2 ;;
  esac
done
