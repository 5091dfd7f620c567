"""The time from a keystroke to the first verified completion, through LSP, with no model.

Each round appends a new theorem to a long file, so the worker is warm but has not seen the goal.
It asks at once on the empty tactic line, and again after the first letter of the answer.
"""

import argparse
import random
import time

from lsp_client import Buffer
from session import lemma, proved_lines, scratch_project, server, summary

# No single tactic closes these, so the answer comes only when all the quick ones have been tried.
HARDER = [
    "(f : Nat → Nat) (h : ∀ n, f n < f (n + 1)) (n : Nat) : n ≤ f n",
    "(n : Nat) : 2 * (List.range (n + 1)).sum = n * (n + 1)",
    "(n : Nat) : n ^ 2 < 2 ^ (n + 2) ∧ 6 ∣ n ^ 3 - n",
    "(xs : List Nat) (h : ∀ x ∈ xs, 3 ≤ x) : 3 * xs.length ≤ xs.sum",
]


def unfinished(chance: random.Random, name: str) -> str:
    if chance.random() < 0.25:
        return f"theorem {name} {chance.choice(HARDER)} := by\n  "
    return lemma(chance, name, "").removesuffix("\n\n")


def complete(buffer: Buffer, typed: str) -> tuple[float, list[str]]:
    """Types at the end of the text, and gives the milliseconds until the completions."""
    start = time.perf_counter()
    buffer.edit(len(buffer.text), len(buffer.text), typed)
    items = buffer.ghost_text(len(buffer.text))
    return 1000 * (time.perf_counter() - start), [item["insertText"] for item in items]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    fresh, typed, listing = [], [], []
    with scratch_project() as project, server() as client:
        text = proved_lines(chance, arguments.lines)
        buffer = client.open(project.write(text))
        cold, _ = complete(buffer, unfinished(chance, "first"))
        for i in range(arguments.rounds):
            buffer.edit(len(text), len(buffer.text), "")
            elapsed, tactics = complete(buffer, unfinished(chance, f"new{i}"))
            assert tactics, f"no completion for {buffer.text[len(text) :]}"
            fresh.append(elapsed)
            typed.append(complete(buffer, tactics[0][0])[0])
            buffer.edit(len(buffer.text) - 1, len(buffer.text), "sorry")
            start = time.perf_counter()
            assert buffer.actions(len(buffer.text))
            listing.append(1000 * (time.perf_counter() - start))
    print(f"With a cold worker: {cold:.0f} ms")
    print(f"Listing code actions: {summary(listing)}, {max(listing):.0f} ms at most")
    print(f"After one letter: {summary(typed)}")
    print(f"{summary(fresh)} percentile, to the first verified completion of a new goal")


if __name__ == "__main__":
    main()
