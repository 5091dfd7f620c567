"""No steering, a random vector, the steering vector and LoRA, on goals that none has seen."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from lean_project import BINARY


def percent(estimate: dict[str, float]) -> str:
    return "{mean:6.1%} [{low:.1%}, {high:.1%}]".format(**estimate)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    model = parser.parse_args().model
    with tempfile.TemporaryDirectory() as folder:
        config, adapter = Path(folder, "config.toml"), Path(folder, "adapter.safetensors")
        settings = {"name": model, "vector": str(Path(folder, "vector.gguf"))}
        lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
        config.write_text("\n".join(["[model]", *lines]))

        def tiller(*arguments: str | Path) -> str:
            return subprocess.check_output([BINARY, "--config", config, *arguments], text=True)

        if not Path(model).exists():
            tiller("model", "pull")
        tiller("steer", "build", "--no-sweep")
        print(tiller("steer", "sweep", "--save", "--limit", "16"), flush=True)
        # The paper's rate of 2e-5 is for thousands of steps, and this takes eight.
        training = ["--limit", "64", "--epochs", "1", "--learning-rate", "3e-3"]
        print(tiller("steer", "lora", adapter, *training), flush=True)
        asked = ["--thoughts", "--limit", "32"]
        for title, flags in ("Unasked", []), ("With a thought asked for", asked):
            found = tiller("steer", "compare", "--json", "--adapter", adapter, *flags)
            rows = [json.loads(line) for line in found.splitlines()]
            print(f"{title}, on {rows[0]['goals']} test goals, with 95% intervals:")
            print(f"{'':9}{'with a thought':25}{'accepted by Lean':25}gain in accepted")
            for row in rows:
                cells = (f"{percent(row[key]):25}" for key in ("thoughts", "accepted", "gain"))
                print(f"{row['name']:9}{''.join(cells)}".rstrip(), flush=True)
    gain = rows[2]["gain"]
    print(f"{percent(gain).strip()} change in the share that Lean accepts, when steered")


if __name__ == "__main__":
    main()
