"""Plays seeded edits, requests and cancels against the real server, killing workers at random.

Commands overlap, and some run while the user types steadily elsewhere. Each edit by the server must
replace a `sorry` and nothing else, and plain Lean must accept the theorem as it then stands. The
user's edits keep turning true statements false and back, so that a proof put into a text that it
was not checked against would fail.
"""

import argparse
import random
import re
import sys
import time
from collections import Counter
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

import psutil

from lean_project import Project
from lsp_client import AUTOMATIC, INVOKED, PATIENCE, Buffer, Client, eventually
from processes import have_ended, workers_of
from session import megabytes, percentile, scratch_project, server

# Each is true with the first of its two fillings, and false with the second.
STATEMENTS = [
    ("(a b : Rat) : {}*a*b ≤ a^2 + b^2", "2", "3"),
    ("(𝕜 q : Prop) (h : 𝕜 ∧ q) : q ∧ {}", "𝕜", "¬𝕜"),
    ("(a b : Nat) (h : a < b) : a + {} ≤ b", "1", "2"),
    ("(xs : List Nat) : (0 :: xs).length = xs.length + {}", "1", "0"),
]
THEOREM = re.compile(r"^example .*:= by\r?\n(?:  .*\n)*", re.MULTILINE)
IMPORT = re.compile(r"\Aimport Tiller\r?\n(?:\r?\n)?")
COMMANDS = ["search", "search", "certificate", "stockCertificate", "fill"]
ERRORS_IN_GOOD_ORDER = ["-32800", "-32602"]  # Cancelled, and about a file that has been closed.


class Player:
    def __init__(self, client: Client, project: Project, seed: int) -> None:
        self.client, self.project, self.chance = client, project, random.Random(seed)
        self.pending: list[Future[Any]] = []
        self.proved: set[str] = set()
        self.counts = Counter[str]()
        self.workers: set[psutil.Process] = set()
        self.buffers = [self.open(number) for number in range(3)]
        client.on_edit = self.judge

    def theorem(self, newline: str) -> str:
        statement, true, false = self.chance.choice(STATEMENTS)
        filling = true if self.chance.random() < 0.7 else false
        return f"example {statement.format(filling)} := by{newline}  sorry{newline}"

    def open(self, number: int) -> Buffer:
        newline = "\r\n" if number == 1 else "\n"
        header = f"import Tiller{newline}" if number else ""
        body = "".join(f"-- 😀{newline}{self.theorem(newline)}" for _ in range(4))
        return self.client.open(self.project.write(header + body, f"Soak {number}.lean"))

    def judge(self, buffer: Buffer, before: str) -> None:
        before, after = IMPORT.sub("", before), IMPORT.sub("", buffer.text)
        pairs = zip(THEOREM.findall(before), THEOREM.findall(after), strict=False)
        changed = [(old, new) for old, new in pairs if old != new]
        fits = THEOREM.sub("?", before) == THEOREM.sub("?", after) and len(changed) == 1
        if fits and changed[0][1].startswith(changed[0][0].rstrip().removesuffix("sorry")):
            is_unimported = "llm_ineq" in changed[0][1] and not IMPORT.match(buffer.text)
            self.counts["wrong"] += is_unimported
            self.proved.add(changed[0][1])
        else:
            self.counts["wrong"] += 1
            print(f"wrong edit:\n{before}\nbecame\n{after}", file=sys.stderr)

    def comment(self, buffer: Buffer, theorem: re.Match[str]) -> None:
        end = len(buffer.text[: theorem.start()].rstrip())
        is_long = not buffer.text[:end].endswith("😀")
        buffer.edit(end - is_long, end, "" if is_long else self.chance.choice("aé𝕜"))

    def type(self, buffer: Buffer) -> None:
        theorem = self.chance.choice(list(THEOREM.finditer(buffer.text)))
        newline = "\r\n" if "\r" in theorem[0] else "\n"
        kind = self.chance.random()
        if kind < 0.4:
            self.comment(buffer, theorem)
        elif kind < 0.7 and "sorry" in theorem[0]:
            for statement, *fillings in STATEMENTS:
                old, new = (
                    statement.format(filling) for filling in self.chance.sample(fillings, 2)
                )
                if old in theorem[0]:
                    start = theorem.start() + theorem[0].index(old)
                    buffer.edit(start, start + len(old), new)
        else:
            buffer.edit(theorem.start(), theorem.end(), self.theorem(newline))

    def ask(self, buffer: Buffer) -> Future[Any]:
        theorem = self.chance.choice(list(THEOREM.finditer(buffer.text)))
        cursor = theorem.start() + len(theorem[0].rstrip())
        kind = self.chance.random()
        if kind < 0.3:
            return buffer.ask_actions(cursor)
        if kind < 0.6:
            return buffer.start(self.chance.choice(COMMANDS), cursor)
        # Half a tactic is typed, asked about, and put back before anything else can happen.
        start = theorem.start() + theorem[0].index("\n  ") + 3
        old = buffer.text[start:cursor]
        typed = self.chance.choice(["", "s", "om", "exact "])
        buffer.edit(start, cursor, typed)
        answer = buffer.ask_ghost_text(start + len(typed), self.chance.choice([INVOKED, AUTOMATIC]))
        time.sleep(self.chance.expovariate(100))
        buffer.edit(start, start + len(typed), old)
        return answer

    def overlap(self, buffer: Buffer) -> None:
        """Several commands at once, with a key in a comment every 20 ms until they have ended."""
        with self.client.lock:
            cursors = [match.end() for match in re.finditer("sorry", buffer.text)] or [0]
            commands = self.chance.choices(COMMANDS, k=self.chance.randint(2, 4))
            started = [buffer.start(name, self.chance.choice(cursors)) for name in commands]
        self.counts["requests"] += len(started)
        self.pending += started
        deadline = time.monotonic() + PATIENCE
        while wait(started, 0.02).not_done and time.monotonic() < deadline:
            with self.client.lock:
                self.comment(buffer, self.chance.choice(list(THEOREM.finditer(buffer.text))))
        self.counts["stuck"] += time.monotonic() >= deadline

    def step(self) -> None:
        number, kind = self.chance.choices(range(3), [600, 397, 3])[0], self.chance.random()
        buffer = self.buffers[number]
        if kind < 0.04:
            self.overlap(buffer)
        with self.client.lock:
            if kind < 0.5:
                self.type(buffer)
            elif kind < 0.93:
                self.pending.append(self.ask(buffer))
                self.counts["requests"] += 1
            elif kind < 0.99:
                self.client.cancel(self.chance.choice(self.pending or [Future()]))
            elif kind < 0.996:
                self.pending.append(buffer.start("cancel", 0))
            elif kind < 0.997:
                buffer.close()
                self.buffers[number] = self.open(number)
            elif workers := workers_of(self.client.process.pid):
                with suppress(psutil.NoSuchProcess):
                    self.chance.choice(workers).kill()
                    self.counts["kills"] += 1
        # A user who never paused would never be given a proof.
        self.settle(self.chance.expovariate(25))

    def settle(self, patience: float) -> None:
        done, waiting = wait(self.pending, patience)
        self.pending = list(waiting)
        for error in filter(None, (answer.exception() for answer in done)):
            if not any(code in str(error) for code in ERRORS_IN_GOOD_ORDER):
                self.counts["unanswered"] += 1
                print(f"failed request: {error}", file=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    memory = []
    with scratch_project() as project:
        with server(search={"timeout": 2}) as client:
            player = Player(client, project, arguments.seed)
            for step in range(arguments.steps):
                player.step()
                if step % 20 == 19:
                    player.workers.update(workers_of(client.process.pid))
                    memory.append(megabytes(client.process.pid))
            player.settle(PATIENCE)
            counts = player.counts
            counts["unanswered"] += len(player.pending) + counts["stuck"]
        with suppress(AssertionError):
            eventually(lambda: have_ended(list(player.workers)), 10)
        left = sum(not have_ended([worker]) for worker in player.workers)
        judged = project.lean("import Tiller\n" + "".join(player.proved).replace("\r", ""))
    print(judged.stdout, end="", file=sys.stderr)
    counts["wrong"] += judged.stdout.count("error") + judged.stdout.count("declaration uses")
    # The first fifth is the warm-up. A high percentile leaves out the dips after a kill.
    fifth = len(memory) // 5
    warm, last = percentile(memory[fifth : 2 * fifth], 90), percentile(memory[-fifth:], 90)
    print(
        f"{arguments.steps} steps: {counts['requests']} requests,",
        f"{len(client.edits)} proofs inserted ({len(player.proved)} distinct),",
        f"{counts['kills']} of {len(player.workers)} workers killed",
    )
    print(
        f"{counts['wrong']} wrong edits, {counts['unanswered']} unanswered requests,",
        f"{left} processes left, memory {last / warm - 1:+.0%} after warm-up",
        f"({warm:.0f} to {last:.0f} MB)",
    )
    is_enough = len(client.edits) >= arguments.steps / 20
    is_sound = is_enough and not (counts["wrong"] or counts["unanswered"] or left)
    return 0 if is_sound and last <= 1.2 * warm else 1


if __name__ == "__main__":
    sys.exit(main())
