"""Times each feature through the CLI, LSP and the tactic, at a usual size and at ten times that.

Cold is with no worker running, and warm is the same request on a new goal in the same server.
Growth is the larger job's time over the smaller's: up to 10, it is no faster than the job's own.
With TILLER_MATHLIB_PROJECT set, it also times files that import Mathlib.
"""

import argparse
import os
import random
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from lean_project import BINARY, Project
from lsp_client import Buffer, Client
from mathlib import over_mathlib
from session import (
    complete_last,
    inequality,
    lemma,
    megabytes,
    prove_last,
    proved_lines,
    scratch_project,
    seconds,
    server,
)

# What was timed, its seconds, and the megabytes of tiller and its workers.
Rows = Iterator[tuple[str, float, float]]
LINES, SORRIES, HYPOTHESES, FILES = 500, 10, 5, 2


def run(project: Project, *command: str) -> tuple[float, float]:
    start, peak = time.perf_counter(), 0.0
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=project.root, stdout=quiet, stderr=quiet)
    while process.poll() is None:
        peak = max(peak, megabytes(process.pid))
        time.sleep(0.02)
    assert process.returncode == 0, f"{command} left a goal"
    return time.perf_counter() - start, peak


def goals(chance: random.Random, count: int, kinds: str) -> str:
    """An inequality for each `i` of `kinds` in turn, and a lemma for each `l`."""
    made = (
        inequality(chance, f"g{i}")
        if kinds[i % len(kinds)] == "i"
        else lemma(chance, f"g{i}", "sorry")
        for i in range(count)
    )
    return "".join(made)


def through_cli(project: Project, chance: random.Random, scale: int) -> Rows:
    texts = {
        "certificate, by lines": proved_lines(chance, LINES * scale) + goals(chance, 1, "i"),
        "certificate, by hypotheses": inequality(chance, "g", HYPOTHESES * scale),
        "certificates, by goals": goals(chance, SORRIES * scale, "i"),
        "search, by goals": goals(chance, SORRIES * scale, "l"),
    }
    for name, text in texts.items():
        file = str(project.write("import Tiller\n" + text))
        yield f"CLI {name}", *run(project, str(BINARY), "prove", "--write", file)
        if name == "certificates, by goals":
            yield "Lean on those certificates", *run(project, "lake", "env", "lean", file)
    folder = f"Files{scale}"
    for i in range(FILES * scale):
        project.write(goals(chance, 1, "l"), f"{folder}/F{i}.lean")
    yield "CLI search, by files", *run(project, str(BINARY), "prove", folder)


def revisit(buffer: Buffer, above: str, goal: str) -> None:
    """Puts `above` at the top of the file, and asks at its end."""
    buffer.replace("import Tiller\n", f"import Tiller\n{above}\n")
    complete_last(buffer, f"simp\n\n{goal}")


def row(client: Client, name: str, work: Callable[[], object]) -> tuple[str, float, float]:
    return f"LSP {name}", seconds(work), megabytes(client.process.pid)


def in_a_long_file(project: Project, chance: random.Random, scale: int) -> Rows:
    with server() as client:
        buffer = client.open(project.write("import Tiller\n" + proved_lines(chance, LINES * scale)))
        works: dict[str, Callable[[], object]] = {
            "certificate, cold": lambda: prove_last(buffer, "certificate", inequality(chance, "a")),
            "certificate, warm": lambda: prove_last(buffer, "certificate", inequality(chance, "b")),
            "search, warm": lambda: prove_last(buffer, "search", lemma(chance, "c", "sorry")),
            "completion, warm": lambda: complete_last(buffer, lemma(chance, "d", "")),
            "code actions": lambda: buffer.actions(len(buffer.text) - 2),
            "completion below a new theorem": lambda: revisit(
                buffer, lemma(chance, "e"), lemma(chance, "f", "")
            ),
            "completion below a new definition": lambda: revisit(
                buffer, "def double (n : Nat) := 2 * n", lemma(chance, "g", "")
            ),
            "completion below a new `open`": lambda: revisit(
                buffer, "open Function", lemma(chance, "h", "")
            ),
        }
        for name, work in works.items():
            yield row(client, f"{name}, by lines", work)


def on_many_goals(project: Project, chance: random.Random, scale: int) -> Rows:
    with server() as client:
        buffer = client.open(project.write(goals(chance, SORRIES * scale, "il")))
        yield row(client, "fill, cold, by goals", lambda: buffer.run("fill"))
        assert "sorry" not in buffer.text, client.messages
    with server() as client:
        buffers = [client.open(project.write("", f"Open{i}.lean")) for i in range(FILES * scale)]

        def complete_in_each() -> None:
            for buffer in buffers:
                complete_last(buffer, lemma(chance, "g", ""))

        yield row(client, "completion in each, cold, by open files", complete_in_each)
    with server() as client:
        buffer = client.open(project.write("import Tiller\n"))
        prove_last(buffer, "certificate", inequality(chance, "a"))
        goal = inequality(chance, "b", HYPOTHESES * scale).replace("sorry", "")
        yield row(client, "completion, warm, by hypotheses", lambda: complete_last(buffer, goal))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    chance = random.Random(parser.parse_args().seed)
    print(f"Usual size: {LINES} lines, {SORRIES} goals, {HYPOTHESES} hypotheses or {FILES} files.")
    print(f"{'':52} {'usual':>17} {'ten times':>17}  growth")
    growths = {}
    with scratch_project() as project:
        for measure in [through_cli, in_a_long_file, on_many_goals]:
            usual = list(measure(project, chance, 1))
            for (name, *small), (_, *large) in zip(
                usual, measure(project, chance, 10), strict=True
            ):
                growths[name] = large[0] / small[0]
                cells = " ".join(
                    f"{time:7.3f} s {memory:4.0f} MB" for time, memory in [small, large]
                )
                print(f"{name:52} {cells} {growths[name]:6.1f}x", flush=True)
        if root := os.environ.get("TILLER_MATHLIB_PROJECT"):
            print("With `import Mathlib`:")
            for line in over_mathlib(Path(root).resolve(), chance):
                print(f"  {line}", flush=True)
    worst = max(growths, key=growths.__getitem__)
    print(f"{growths[worst]:.1f}x the time for 10x the job, at worst ({worst})")


if __name__ == "__main__":
    main()
