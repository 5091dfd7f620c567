#!/usr/bin/env bash
# Proves a copy of examples/Demo.lean in a new Lake project, and has plain Lean check the result.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
PATH=$root/target/release:$PATH

mkdir -p "$root/target/demo"
cd "$root/target/demo"
printf 'name = "demo"\ndefaultTargets = ["Demo"]\n\n[[lean_lib]]\nname = "Demo"\n' >lakefile.toml
cp "$root/examples/Demo.lean" .

set -x
tiller init
tiller prove --write Demo.lean
lake build --wfail
cat Demo.lean
