"""The costs of a large import: files that start with `import Mathlib`, in a project that has it."""

import os
import random
import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from lean_project import BINARY, Project
from lsp_client import Buffer, Client
from session import complete_last, megabytes, prove_last, seconds, server, summary

HEADER = "import Mathlib\n\n"
ROUNDS, OPEN_FILES, ALL_THEOREMS = 7, 20, 200_000
# One tactic closes each of these. `{n}` and `{k}` are small numbers.
STATEMENTS = [
    "(x y : ℝ) (h : x + {n} ≤ y) : x < y + {k}",
    "(x : ℝ) : 0 < Real.exp x + {n}",
    "(s t : Finset ℕ) : {n} ∈ s → {n} ∈ s ∪ t",
    "(x : ℝ) : (x + {n}) * (x + {k}) = (x + {k}) * (x + {n})",
    "(s t : Set ℕ) (h : {n} ∈ s ∩ t) : {n} ∈ t",
    "(a b : ℕ) (h : a + {n} ≤ b) : a < b + {k}",
]
NEEDS_A_PREMISE = "example (x : ℝ) : Real.arctan x < Real.pi / 2 := by\n  sorry\n"


def goal(chance: random.Random, proof: str = "sorry") -> str:
    statement = chance.choice(STATEMENTS).format(n=chance.randint(1, 99), k=chance.randint(1, 99))
    return f"example {statement} := by\n  {proof}\n\n"


def index(project: Project) -> Iterator[str]:
    """In a cache of its own, which borrows the user's workers."""
    command = [str(BINARY), "--log", "debug", "prove", str(project.write(HEADER + NEEDS_A_PREMISE))]
    project.check(*command)
    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder, "tiller")
        cache.mkdir()
        usual = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
        (cache / "workers").symlink_to(usual / "tiller/workers")
        times = []
        for _ in range(1 + ROUNDS):
            environment = os.environ | {"XDG_CACHE_HOME": folder}
            log = subprocess.run(command, env=environment, capture_output=True, text=True).stderr
            [(theorems, time)] = re.findall(r"the index has (\d+) theorems after (\S+) s", log)
            times.append(float(time))
        size = sum(file.stat().st_size for file in cache.glob("index/*/*")) / 1e6
    for count, verb in [(int(theorems), "has"), (ALL_THEOREMS, "would have, in proportion,")]:
        build, load, space = (
            figure * count / int(theorems)
            for figure in [times[0], statistics.median(times[1:]), size]
        )
        costs = f"{build:.1f} s to build, {space:.0f} MB, {load:.2f} s to load"
        yield f"The index {verb} {count} theorems: {costs}"


def first_proof(project: Project, chance: random.Random) -> Iterator[str]:
    def both() -> tuple[float, float]:
        file = str(project.write(HEADER + goal(chance)))
        ours = seconds(lambda: project.check(str(BINARY), "prove", "--write", file))
        lean = ["lake", "env", "lean", file]
        return ours, seconds(lambda: subprocess.run(lean, cwd=project.root.parent, check=True))

    ours, leans = map(statistics.median, zip(*(both() for _ in range(ROUNDS)), strict=True))
    yield f"A first proof: {ours:.2f} s, {ours / leans:.2f}x plain Lean's {leans:.2f} s"


def proved_file(client: Client, project: Project, chance: random.Random, number: int) -> Buffer:
    buffer = client.open(project.write(HEADER, f"Open{number}.lean"))
    prove_last(buffer, "search", goal(chance))
    return buffer


def in_an_editor(project: Project, chance: random.Random) -> Iterator[str]:
    def completion(buffer: Buffer) -> float:
        time = seconds(lambda: complete_last(buffer, goal(chance, "")))
        buffer.edit(len(buffer.text) - 2, len(buffer.text) - 2, "sorry")
        return 1000 * time

    with server() as client:
        first = proved_file(client, project, chance, 0)
        prove_last(first, "search", NEEDS_A_PREMISE)
        one = megabytes(client.process.pid)
        numbers = iter(range(1, OPEN_FILES))
        later = [
            1000 * seconds(lambda: proved_file(client, project, chance, next(numbers)))
            for _ in range(1, OPEN_FILES)
        ]
        many = megabytes(client.process.pid)
        warm = [completion(first) for _ in range(30)]
    yield f"A proof in another file: {summary(later)}"
    yield f"A warm completion: {summary(warm)}"
    yield f"{OPEN_FILES} open files: {many:.0f} MB, {many / one:.2f}x the {one:.0f} MB of one"


def over_mathlib(root: Path, chance: random.Random) -> Iterator[str]:
    with tempfile.TemporaryDirectory(dir=root) as folder:
        project = Project(Path(folder))
        yield from index(project)
        yield from first_proof(project, chance)
        yield from in_an_editor(project, chance)
