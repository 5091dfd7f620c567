#!/usr/bin/env bash
# Packs the built binary with the editors' clients and the manual. Usage: dist.sh FOLDER [FLAVOUR]
set -euo pipefail
cd "$(dirname "$0")/.."

binary=target/release/tiller
name="$($binary --version | tr ' ' -)-$(rustc --print host-tuple)${2:+-$2}"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir -p "$1" "$stage/$name"
cp -R $binary editors/vscode/tiller.vsix editors/nvim docs LICENSE "$stage/$name"
strip "$stage/$name/tiller"
tar -czf "$1/$name.tar.gz" -C "$stage" "$name"
cp editors/vscode/tiller.vsix "$1"
echo "$1/$name.tar.gz"
