"""Train the small conjecturer, or reuse it, and score the model source alone on unseen polynomials.

A polynomial counts as proved if plain Lean accepts the file that `tiller prove` wrote.
The last line starts with the trained model's share.
"""

import argparse
import json
import math
import random
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lean_project import BINARY, REPOSITORY, Project
from model_server import ModelServer

SFT_STEPS, SFT_BATCH = 4000, 24
GRPO_STEPS, GRPO_BATCH, GRPO_RATE = 150, 8, 1.5e-4
# Where GRPO's problems start in the list of pairs, and the most batches that one step draws.
GRPO_FIRST, GRPO_ROUNDS = 2**40 + 1, 4
AXIOMS = {"propext", "Classical.choice", "Quot.sound"}

Outline = tuple[tuple[int, tuple[int, ...]], ...]


def polynomial(prompt: str) -> str:
    return prompt.splitlines()[-2].removeprefix("<Polynomial> ")


def outline(prompt: str) -> Outline:
    """Each term's coefficient and exponents: what renaming variables and scaling leave alone."""
    terms = []
    for term in polynomial(prompt).replace(" - ", " + -").split(" + "):
        size = int(term.lstrip("-").partition("x")[0].rstrip("*") or 1)
        exponents = sorted(int(e or 1) for e in re.findall(r"x\d+\^?(\d*)", term))
        terms.append((-size if term.startswith("-") else size, tuple(exponents)))
    content = math.gcd(*(coefficient for coefficient, _ in terms))
    return tuple(sorted((coefficient // content, powers) for coefficient, powers in terms))


def synth(seed: int, count: int, first: int = 0) -> Iterator[dict[str, str]]:
    options = [f"--seed={seed}", f"--count={count}", f"--first={first}"]
    with subprocess.Popen(
        [BINARY, "conjecturer", "synth", *options], stdout=subprocess.PIPE
    ) as run:
        yield from map(json.loads, run.stdout or [])


def unseen(seed: int, count: int) -> dict[Outline, dict[str, str]]:
    """Pairs whose outline was not in training, and whose terms are not all squares."""
    parts = [(SFT_STEPS * SFT_BATCH, 0), (GRPO_STEPS * GRPO_BATCH * GRPO_ROUNDS, GRPO_FIRST)]
    seen = {outline(pair["prompt"]) for part in parts for pair in synth(0, *part)}
    pairs = {}
    for pair in synth(seed, 10 * count):
        terms = outline(pair["prompt"])
        if terms not in seen and any(c < 0 or any(e % 2 for e in powers) for c, powers in terms):
            pairs[terms] = pair
    return dict(list(pairs.items())[:count])


def train(models: Path, threads: list[str]) -> None:
    """Training in two commands gives the same weights as in one, and keeps the first stage."""
    grpo = [f"--from={models / 'fine-tuned'}", "--sft-steps=0", f"--grpo-steps={GRPO_STEPS}"]
    grpo += [f"--grpo-batch={GRPO_BATCH}", f"--grpo-rate={GRPO_RATE}"]
    runs = {
        "untrained": ["--sft-steps=0", "--grpo-steps=0"],
        "fine-tuned": [f"--sft-steps={SFT_STEPS}", f"--sft-batch={SFT_BATCH}", "--grpo-steps=0"],
        "grpo": grpo,
        "unpenalised": [*grpo, "--no-structure-penalty"],
    }
    for name, options in runs.items():
        command = [str(BINARY), "conjecturer", "train", str(models / name), *options, *threads]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def random_conjecture(pair: dict[str, str], seed: int) -> str:
    """As many squares and terms as the true answer has, in its variables and within its degree."""
    rng = random.Random(f"{seed} {pair['prompt']}")
    factors = ["1", *sorted(set(re.findall(r"x\d+", pair["completion"])))]
    half = max(sum(powers) for _, powers in outline(pair["prompt"])) // 2

    def term() -> str:
        return "*".join([str(rng.choice([-3, -2, -1, 1, 2, 3])), *rng.choices(factors, k=half)])

    sizes = [len(re.split(" [+-] ", root)) for root in re.findall(r"\((.*?)\)", pair["completion"])]
    return " + ".join(f"({' + '.join(term() for _ in range(size))})^2" for size in sizes)


@dataclass
class Table:
    project: Project
    pairs: list[dict[str, str]]

    def variables(self, index: int) -> list[str]:
        return sorted(set(re.findall(r"x\d+", self.pairs[index]["completion"])))

    def theorem(self, index: int) -> str:
        # Lean elaborates bare exponents very slowly.
        claim = re.sub(r"\^(\d+)", r"^(\1:Nat)", polynomial(self.pairs[index]["prompt"]))
        return f"theorem p{index} ({' '.join(self.variables(index))} : Rat) : 0 ≤ {claim} :="

    def row(self, title: str, settings: str, source: str = "model") -> set[int]:
        """Prints the row, and returns the polynomials that were proved."""
        indices = range(len(self.pairs))
        theorems = "".join(f"{self.theorem(i)} by\n  sorry\n" for i in indices)
        file = self.project.write(f"import Tiller\n{theorems}")
        config = self.project.write(f"[conjecturer]\n{settings}", "tiller.toml")
        # Both sources end by themselves, so the scores do not depend on the machine's speed.
        options = [f"--config={config}", f"--source={source}", "--timeout=600", "--write"]
        lines = self.project.prove(*options, file)
        assert len(lines) == len(self.pairs), lines[-1]
        assert all(line["source"] == source for line in lines if line["status"] == "proved")
        text = file.read_text()
        judged = self.project.lean(text + "".join(f"#print axioms p{i}\n" for i in indices)).stdout
        reports = re.findall(r"'p(\d+)' depends on axioms: \[(.*?)\]", judged, re.DOTALL)
        proved = {int(i) for i, axioms in reports if set(re.findall(r"[\w.]+", axioms)) <= AXIOMS}
        assert all(self.theorem(i) in text for i in proved)
        groups = [{i for i in indices if len(self.variables(i)) == n} for n in (3, 4, 5)]
        cells = [f"{len(proved & group)}/{len(group)}" for group in groups]
        cells.append(f"{len(proved) / len(indices):.0%}")
        print(f"| {title} | {' | '.join(cells)} |", flush=True)
        return proved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, default=REPOSITORY / "target/conjecturer")
    parser.add_argument("--count", type=int, default=100, help="polynomials to prove")
    parser.add_argument("--seed", type=int, default=1, help="of those polynomials")
    parser.add_argument("--threads", type=int, default=1, help="of the model")
    arguments = parser.parse_args()
    models = arguments.models.resolve()
    train(models, [f"--threads={arguments.threads}"])
    pairs = unseen(arguments.seed, arguments.count)

    def local(name: str, refinements: str = '"gauss-newton", "semidefinite"') -> str:
        model = f"name = {json.dumps(str(models / name))}, threads = {arguments.threads}"
        return f"refinements = [{refinements}]\nmodel = {{ {model} }}"

    def guess(request: dict[str, Any]) -> tuple[int, bytes]:
        text = random_conjecture(pairs[outline(request["prompt"])], request["seed"])
        return 200, json.dumps({"choices": [{"text": text, "finish_reason": "stop"}]}).encode()

    with tempfile.TemporaryDirectory() as folder, ModelServer() as server:
        server.respond = guess
        table = Table(Project.requiring_library(Path(folder)), list(pairs.values()))
        print("| Source | 3 variables | 4 | 5 | Proved |\n|---|---|---|---|---|")
        table.row("Untrained", local("untrained"))
        chance = table.row("Random conjectures", f'model.server = "{server.url}"')
        table.row("Fine-tuned", local("fine-tuned"))
        trained = table.row("With GRPO", local("grpo"))
        table.row("GRPO without the structure penalty", local("unpenalised"))
        table.row("Without Gauss–Newton", local("grpo", '"semidefinite"'))
        table.row("Without the semidefinite solver", local("grpo", '"gauss-newton"'))
        table.row("Without either", local("grpo", ""))
        numerical = table.row("Numerical source", "", "numerical")
    print(
        f"{len(trained) / len(pairs):.0%} of {len(pairs)} unseen polynomials proved by the trained"
        f" model alone ({len(chance) / len(pairs):.0%} by random conjectures);"
        f" {len(trained - numerical)} of them not by the numerical source"
    )


if __name__ == "__main__":
    main()
