#!/usr/bin/env bash
# Tests llm_ineq. If TILLER_MATHLIB_PROJECT names a built Lake project with Mathlib, over its reals too.
set -euo pipefail
cd "$(dirname "$0")/.."
lake build Tiller >/dev/null
export LEAN_PATH="$PWD/.lake/build/lib/lean"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# check PROJECT FILE: a warning fails too.
check() {
  (cd "$1" && lake env lean -DwarningAsError=true "$2")
  echo "ok $(basename "$2")"
}

# field PROJECT NAME IMPORTS SED: checks Field.lean with another carrier.
field() {
  { printf '%s\n' "$3"; sed -E "$4" test/Field.lean; } >"$scratch/$2.lean"
  check "$1" "$scratch/$2.lean"
}

concrete() { echo "/^(variable|attribute)/d; s/: R([) ,])/: $1\\1/g; s/→ R/→ $1/g"; }

for name in Field Rat Integers Errors Refusals; do check . "$PWD/test/$name.lean"; done
field . FieldRat "" "$(concrete Rat)"

if [[ -z "${TILLER_MATHLIB_PROJECT:-}" ]]; then
  echo "*** SKIPPED: the Mathlib suite. Set TILLER_MATHLIB_PROJECT to a built project with Mathlib. ***"
  exit
fi
reals="import Mathlib.Data.Real.Basic"
field "$TILLER_MATHLIB_PROJECT" FieldReal "$reals" "$(concrete ℝ)"
field "$TILLER_MATHLIB_PROJECT" FieldMathlibRat "$reals" "$(concrete ℚ)"
field "$TILLER_MATHLIB_PROJECT" FieldMathlibAbstract "$reals" \
  '/^attribute/d; s/^variable.*/variable {R : Type*} [Field R] [LinearOrder R] [IsStrictOrderedRing R]/'
check "$TILLER_MATHLIB_PROJECT" "$PWD/test/Mathlib.lean"
