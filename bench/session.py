"""What the benchmarks of the fronts share: a scratch project, seeded Lean files, and a clock."""

import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from lean_project import Project
from lsp_client import Buffer, Client

# Statements as a user might have them, each with a proof. `{n}` and `{k}` are small numbers.
LEMMAS = [
    ("(a b : Nat) (h : a + {n} ≤ b) : a < b + {k}", "omega"),
    ("(xs ys : List Nat) : (xs ++ {n} :: ys).length = ys.length + xs.length + 1", "grind"),
    ("(p q r : Prop) (h : p ∧ q) (g : q → r) : r ∧ p", "exact ⟨g h.2, h.1⟩"),
    ("(xs : List Nat) : (xs.map (· + {n})).reverse.length = xs.length", "simp"),
    ("(a : Int) : (a + {n}) * (a - {k}) = a * a + ({n} - {k}) * a - {n} * {k}", "grind"),
    ("(f : Nat → Nat) (h : ∀ n, f (n + 1) = f n + {n}) : f 1 = f 0 + {n}", "exact h 0"),
    ("(a b : Nat) : max a (b + {n}) ≥ min b {k}", "omega"),
    ("(o : Option Nat) : (o.map (· * {n})).isSome = o.isSome", "cases o <;> simp"),
    ("(a b : Bool) : (a && !b || b) = (a || b)", "cases a <;> cases b <;> rfl"),
    ("(n : Nat) : ∃ m, n + {k} < m", "exact ⟨n + {k} + 1, by omega⟩"),
    (
        "(xs : List Nat) : (xs.filter (· < {n})).length ≤ xs.length",
        "exact List.length_filter_le _ _",
    ),
    ("(p : Nat → Prop) (h : ∀ n, p n) : ∀ n, p (n + {n}) ∨ n = {k}", "exact fun _ => .inl (h _)"),
]


def lemma(chance: random.Random, name: str, proof: str | None = None) -> str:
    """Four lines. With `proof`, that stands in place of the real one."""
    statement, real = chance.choice(LEMMAS)
    numbers = {"n": chance.randint(1, 99), "k": chance.randint(1, 99)}
    body = real.format(**numbers) if proof is None else proof
    return f"/-- Lemma {name}. -/\ntheorem {name} {statement.format(**numbers)} := by\n  {body}\n\n"


def inequality(chance: random.Random, name: str, hypotheses: int = 0) -> str:
    """Four lines, with `sorry`. The hypotheses bound one variable, and the goal needs one."""
    n, k = chance.randint(1, 9), chance.randint(1, 9)
    bounds = "".join(f" (h{i} : {i}*a - {i * i} ≤ c)" for i in range(hypotheses))
    slack = " + c" if hypotheses else ""
    goal = f"{2 * n * k}*a*b + 2*b*c ≤ {n * n}*a^2 + {k * k + 1}*b^2 + c^2{slack}"
    return f"/-- Inequality. -/\ntheorem {name} (a b c : Rat){bounds} : {goal} := by\n  sorry\n\n"


def proved_lines(chance: random.Random, lines: int) -> str:
    return "".join(lemma(chance, f"earlier{i}") for i in range(lines // 4))


@contextmanager
def scratch_project() -> Iterator[Project]:
    """A project with the library, for a user with no settings and so no model."""
    with tempfile.TemporaryDirectory() as folder:
        home = Project(Path(folder))
        os.environ["TILLER_CONFIG"] = str(home.write("", "config.toml"))
        os.environ["XDG_DATA_HOME"] = folder
        yield Project.requiring_library(home.root / "project")


@contextmanager
def server(**settings: object) -> Iterator[Client]:
    client = Client(settings)
    try:
        yield client
    finally:
        client.stop()


def prove_last(buffer: Buffer, command: str, goal: str) -> None:
    buffer.edit(len(buffer.text), len(buffer.text), goal)
    buffer.run(command, buffer.text.rindex("sorry"))
    assert "sorry" not in buffer.text, buffer.client.messages


def complete_last(buffer: Buffer, goal: str) -> None:
    buffer.edit(len(buffer.text), len(buffer.text), goal)
    assert buffer.ghost_text(len(buffer.text) - 2)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def megabytes(pid: int) -> float:
    """The private memory of a process and its children, without the mapped files of Lean."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in [root := psutil.Process(pid), *root.children()]:
            memory = process.memory_info()
            total += memory.rss - getattr(memory, "shared", 0)
    return total / 1e6


def percentile(values: list[float], percent: int) -> float:
    return statistics.quantiles(values, n=100, method="inclusive")[percent - 1]


def summary(times: list[float]) -> str:
    return f"{statistics.median(times):.0f} ms median, {percentile(times, 95):.0f} ms at the 95th"
