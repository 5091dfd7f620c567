#!/usr/bin/env python3
"""Time `llm_ineq` against the usual way of checking a sum of squares, on dense quartics.

The usual way is `linear_combination` and `positivity` over the reals if TILLER_MATHLIB_PROJECT
names a built Lake project with Mathlib, and otherwise `grind` on the identity alone, over `Rat`.
The last line starts with the ratio at six variables.
"""

import argparse
import itertools
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import timeit
from collections import Counter
from pathlib import Path
from typing import NamedTuple

Monomial = tuple[int, ...]
Poly = dict[Monomial, int]

BENCH = Path(__file__).resolve().parent
LIBRARY = BENCH.parent / "lean-lib"
MATHLIB = os.environ.get("TILLER_MATHLIB_PROJECT")
CARRIER = "ℝ" if MATHLIB else "Rat"
MATHLIB_IMPORTS = [
    "Data.Real.Basic",
    "Tactic.Linarith",
    "Tactic.LinearCombination",
    "Tactic.Positivity",
]
HEADLINE_VARIABLES = 6


class Timing(NamedTuple):
    """Milliseconds, and Lean's peak resident memory, its imports included."""

    total: float
    parse: float
    tactic: float
    kernel: float
    gigabytes: float


def text(poly: Poly, typed: bool) -> str:
    """Lean elaborates bare exponents very slowly, so what it must elaborate gets typed ones."""

    def term(monomial: Monomial, coefficient: int) -> str:
        powers = Counter(monomial).items()
        factors = [
            f"x{v}" + ("" if e == 1 else f"^({e}:Nat)" if typed else f"^{e}") for v, e in powers
        ]
        return ("- " if coefficient < 0 else "+ ") + "*".join([str(abs(coefficient)), *factors])

    return " ".join(term(m, c) for m, c in poly.items()).removeprefix("+ ")


def dense_quartic(variables: int) -> tuple[Poly, list[Poly]]:
    """A quartic, and the rows of its Gram matrix's Cholesky factor: full rank, 20-bit entries."""
    rng = random.Random(variables)
    basis = [
        m for d in (2, 1, 0) for m in itertools.combinations_with_replacement(range(variables), d)
    ]
    rows = [
        {m: rng.choice([-1, 1]) * rng.randrange(1, 2**20) for m in basis[i:]}
        for i in range(len(basis))
    ]
    total: Counter[Monomial] = Counter()
    for row in rows:
        for (m, a), (n, b) in itertools.product(row.items(), repeat=2):
            total[tuple(sorted(m + n))] += a * b
    return dict(total), rows


def lean(source: str) -> tuple[str, resource.struct_rusage]:
    """Lean's output, and what it used."""
    with tempfile.NamedTemporaryFile("w", suffix=".lean", encoding="utf-8") as file:
        file.write(source)
        file.flush()
        with subprocess.Popen(["lean", file.name], stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"Lean failed: {output[:2000]}")
    return output, usage


def measure(statement: str, tactic: str, runs: int, options: str = "") -> Timing:
    imports = "".join(f"import Mathlib.{module}\n" for module in MATHLIB_IMPORTS if MATHLIB)
    quoted = " ".join(json.dumps(s, ensure_ascii=False) for s in (statement, tactic))
    stopwatch = (BENCH / "check.lean").read_text()
    output, usage = lean(f"{imports}{stopwatch}\n{options}\n#measure {runs} {quoted}\n")
    total, parsing, elaboration, kernel = json.loads(output.splitlines()[-1])
    return Timing(total, parsing, elaboration, kernel, usage.ru_maxrss * 1024 / 1e9)


def time_quartic(variables: int) -> float | None:
    """Prints a row of the table, and returns how many times faster `llm_ineq` was."""
    quartic, rows = dense_quartic(variables)
    binders = f"∀ {' '.join(f'x{v}' for v in range(variables))} : {CARRIER}"
    claim = text(quartic, typed=True)
    statement = f"{binders}, 0 ≤ {claim}"
    certificate = " + ".join(f"({text(row, typed=False)})^2" for row in rows)
    is_large = variables > HEADLINE_VARIABLES
    ours = measure(statement, f"llm_ineq {certificate}", runs=1 if is_large else 3)
    phases = f"parse {ours.parse:.0f}, tactic {ours.tactic:.0f}, kernel {ours.kernel:.0f}"
    line = f"{variables:2} variables: llm_ineq {ours.total:5.0f} ms ({phases})"
    if is_large:
        idle = measure("True", "trivial", runs=1).gigabytes
        print(f"{line}, {ours.gigabytes:.2f} GB at peak ({idle:.2f} GB for imports)", flush=True)
        return None
    squares = " + ".join(f"({text(row, typed=True)})^(2:Nat)" for row in rows)
    unlimited = "set_option maxRecDepth 100000 set_option maxHeartbeats 0"
    if MATHLIB:
        proof = f"have h : 0 ≤ {squares} := by positivity\nlinear_combination h"
    else:
        statement, proof = f"{binders}, {claim} = {squares}", "grind (ringSteps := 100000000)"
    runs = 1 if variables == HEADLINE_VARIABLES else 3
    theirs = measure(statement, proof, runs, unlimited).total
    print(f"{line}, template {theirs:.0f} ms, {theirs / ours.total:.0f}x", flush=True)
    return theirs / ours.total


def time_textbook() -> None:
    statement = f"∀ a b c : {CARRIER}, a*b + b*c + c*a ≤ a^2 + b^2 + c^2"
    ours = measure(statement, "llm_ineq 1/2*(a - b)^2 + 1/2*(b - c)^2 + 1/2*(a - c)^2", runs=5)
    line = f"ab + bc + ca ≤ a² + b² + c²: llm_ineq {ours.total:.1f} ms"
    if MATHLIB:
        hinted = "nlinarith [sq_nonneg (a - b), sq_nonneg (b - c), sq_nonneg (a - c)]"
        line += f", nlinarith with hints {measure(statement, hinted, runs=5).total:.1f} ms"
    print(line, flush=True)


def time_import() -> None:
    def seconds(source: str) -> float:
        return min(timeit.repeat(lambda: lean(source), number=1, repeat=5))

    added = seconds("import Tiller") - seconds("")
    print(f"import Tiller adds {added:.2f} s to an empty file", flush=True)


def set_search_path() -> None:
    """Builds the library, and lets plain `lean` find it and Mathlib."""
    subprocess.run(["lake", "build", "Tiller"], cwd=LIBRARY, check=True, stdout=subprocess.DEVNULL)
    command = ["lake", "env", "printenv", "LEAN_PATH"]
    projects = [LIBRARY, Path(MATHLIB)] if MATHLIB else [LIBRARY]
    paths = [subprocess.check_output(command, cwd=p, text=True).strip() for p in projects]
    os.environ["LEAN_PATH"] = os.pathsep.join(paths)
    os.chdir(LIBRARY)


def main() -> None:
    argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    ).parse_args()
    set_search_path()
    time_import()
    time_textbook()
    ratios = {variables: time_quartic(variables) for variables in (3, 4, HEADLINE_VARIABLES, 10)}
    peer = "linear_combination and positivity" if MATHLIB else "grind"
    ratio = ratios[HEADLINE_VARIABLES]
    print(f"{ratio:.0f}x faster than {peer} at {HEADLINE_VARIABLES} variables, over {CARRIER}")


if __name__ == "__main__":
    main()
