"""Distinct candidates a second, beside llama-server: the same GGUF, threads, prompts and sampling.

Each engine first answers one goal untimed, so both start with the few-shot prompt in their cache.
"""

import argparse
import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lean_project import BINARY, REPOSITORY
from llama_server import call, llama_server
from model_shapes import write_model

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
WORK = REPOSITORY / "target/bench/model"
SAMPLES, TOKENS, TEMPERATURE, STOP = 32, 48, 0.8, "\n---"
SLOTS = ["--parallel", str(SAMPLES), "--ctx-size", str(SAMPLES * 512), "--cache-ram", "0"]
# The peer gets whichever of these is fastest on a short trial.
TUNINGS = [
    [cache, "--flash-attn", flash]
    for cache in ("--kv-unified", "--no-kv-unified")
    for flash in ("on", "off")
]


def output(*command: str | Path) -> str:
    ran = subprocess.run(command, cwd=WORK, capture_output=True, text=True)
    assert ran.returncode == 0, f"{command}\n{ran.stderr}"
    return ran.stdout


def tiller(*arguments: str | Path) -> str:
    return output(BINARY, "--config", "config.toml", *arguments)


def small_model() -> Path:
    path = WORK / "smollm2-Q8_0.gguf"
    if not path.exists():
        tiller("model", "pull", SMALL)
        tiller("model", "--model", SMALL, "convert", path)
    return path


def random_model(kind: str) -> Path:
    path, eight_bits = WORK / f"1.5b-{kind}.gguf", WORK / "1.5b-Q8_0.gguf"
    if not eight_bits.exists():
        pulled = tiller("model", "pull", SMALL).split("It is in ")[1].split(".\n")[0]
        write_model("1.5b", Path(pulled) / "tokenizer.json", WORK / "1.5b")
        tiller("model", "--model", WORK / "1.5b", "convert", eight_bits)
        shutil.rmtree(WORK / "1.5b")
    if not path.exists():
        output("llama-quantize", "--allow-requantize", eight_bits, "draft.gguf", kind)
        (WORK / "draft.gguf").rename(path)
    return path


def peer_caveat(model: Path) -> str:
    """Some packages of llama.cpp, conda-forge's among them, use no vector instructions."""
    command = ["llama-completion", "-m", str(model), "-p", "a", "-n", "1", "-no-cnv"]
    log = subprocess.run(command, capture_output=True, text=True, errors="replace").stderr
    features = log.split("CPU : ")[1].split("\n")[0]
    print(f"llama.cpp has {features.replace(' = 1 |', '')}")
    is_tuned = "AVX2" in features or "NEON" in features
    return "" if is_tuned else ", BUT this llama.cpp lacks AVX2: put a native build on the PATH"


def distinct(answers: Iterable[str]) -> int:
    return len({answer.split(STOP)[0].strip() for answer in answers} - {""})


def ask_peer(url: str, prompt: str, tokens: int) -> tuple[int, float]:
    """Distinct answers and seconds. It is spared the log-probabilities that tiller computes."""
    sampling = {"samplers": ["top_k", "temperature"], "top_k": 64, "temperature": TEMPERATURE}
    request = {"prompt": prompt, "n_cmpl": SAMPLES, "n_predict": tokens, "stop": [STOP]}
    start = time.perf_counter()
    answers = call(f"{url}/completion", request | sampling)
    return distinct(answer["content"] for answer in answers), time.perf_counter() - start


def peer(model: Path, threads: str, prompts: list[str], tuning: list[str], tokens: int) -> Any:
    with llama_server(model, "--threads", threads, *SLOTS, *tuning) as url:
        ask_peer(url, prompts[0], 1)
        return [ask_peer(url, prompt, tokens) for prompt in prompts[1:]]


def rate(name: str, requests: list[tuple[int, float]]) -> float:
    count, seconds = map(sum, zip(*requests, strict=True))
    print(f"  {count / seconds:7.2f} a second, {count} in {seconds:.1f} s: {name}")
    return count / seconds


def plain_ratios(model: Path, threads: str) -> None:
    ours = json.loads(tiller("model", "--model", model, "time"))
    command = [
        "llama-bench",
        "-m",
        str(model),
        "-t",
        threads,
        "-fa",
        "0,1",
        "-r",
        "1",
        "-o",
        "json",
    ]
    for name, flags in ("prefill", "-p 512 -n 0"), ("decode", "-p 0 -n 16 -d 128"):
        theirs = max(run["avg_ts"] for run in json.loads(output(*command, *flags.split())))
        print(f"  {name}: {ours[name] / theirs:.2f}x, {ours[name]:.0f} to {theirs:.0f} tokens/s")


def compare(model: Path, threads: str, records: list[str], count: int) -> float:
    print(f"{model.stem}, {count} goals, {threads} threads", flush=True)
    (WORK / "goals.jsonl").write_text("\n".join(records[:: len(records) // count - 1][: count + 1]))
    timing = tiller("model", "--model", model, "time", "goals.jsonl", "--samples", str(SAMPLES))
    runs = [json.loads(line) for line in timing.split("\n") if line]
    prompts = [run["prompt"] for run in runs]
    ours = rate("tiller", [(distinct(run["answers"]), run["seconds"]) for run in runs[1:]])
    best = min(TUNINGS, key=lambda tuning: peer(model, threads, prompts[:2], tuning, 8)[0][1])
    theirs = rate(f"llama-server {' '.join(best)}", peer(model, threads, prompts, best, TOKENS))
    plain_ratios(model, threads)
    return ours / theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", default=str(os.cpu_count()))
    parser.add_argument("--kind", default="Q4_K_M", help="the 1.5B shape's quantization")
    arguments = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    (WORK / "config.toml").write_text(
        f'[model]\nname = "{SMALL}"\ndevice = "cpu"\nthreads = {arguments.threads}\nstrength = 0\n'
        f"max_tokens = {TOKENS}\ntemperature = {TEMPERATURE}\nstop = {json.dumps([STOP])}\n"
    )
    records = tiller("steer", "pairs").splitlines()
    models = [(small_model(), 12), (random_model(arguments.kind), 2)]
    caveat = peer_caveat(small_model())
    small, large = (compare(model, arguments.threads, records, count) for model, count in models)
    print(
        f"{min(small, large):.2f}x llama-server's distinct candidates a second"
        f" (SmolLM2 {small:.2f}x, 1.5B {large:.2f}x){caveat}"
    )


if __name__ == "__main__":
    main()
