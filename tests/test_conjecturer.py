"""The neural conjecturer: its data, its training, and its place beside the numerical source."""

import json
import re
import subprocess

import pytest

from lean_project import BINARY
from model_server import ModelServer

# Quadratic forms in two variables, which a tiny model learns to answer within a second.
EASY = ["--variables=2", "--degree=2", "--basis=2", "--density=1", "--methods=dd,ldl"]
TINY = ["--layers=1", "--width=32", "--threads=1", "--sft-batch=8", "--sft-rate=0.01"]
GOAL = "import Tiller\ntheorem t (a b : Rat) : 7*a*b ≤ 5*a^2 + 3*b^2 := by\n  sorry\n"


def train(project, *options):
    return project.check(BINARY, "conjecturer", "train", *options)


def synth(project, *options):
    return project.check(BINARY, "conjecturer", "synth", *options)


def answering(server, *texts):
    def respond(request):
        server.may_answer.wait()
        choice = {"text": texts[request["seed"] % len(texts)], "finish_reason": "stop"}
        return 200, json.dumps({"choices": [choice]}).encode()

    server.respond = respond


@pytest.fixture
def conjecturer(config_file):
    with ModelServer() as server:
        config_file.write_text(f'[conjecturer.model]\nserver = "{server.url}"\n')
        yield server


def test_a_tiny_model_goes_from_synthesis_to_a_proof(project, config_file):
    pairs = synth(project, "--count=500", *EASY)
    data = project.write("\ufeff" + pairs.replace("\n", "\r\n\r\n"), "pairs é.jsonl")
    file = project.write(GOAL)
    steps = ["--sft-steps=100", "--grpo-steps=3", "--grpo-batch=2"]
    config_file.write_text(train(project, "my model", "--data", data, *TINY, *steps))
    for plot in ["loss.svg", "reward.svg"]:
        assert "<polyline" in (project.root / "my model" / plot).read_text()
    [line] = project.prove("--source=model", "--write", file)
    assert (line["status"], line["source"]) == ("proved", "model")
    project.assert_accepted(file.read_text())

    config_file.write_text(train(project, "lora", "--from=my model", "--lora", *EASY, *steps))
    assert "adapter.safetensors" in config_file.read_text()
    assert project.prove("--source=model", project.write(GOAL))[0]["source"] == "model"


def test_pairs_are_seeded_and_lean_accepts_them(project):
    pairs = synth(project, "--count=20", "--seed=5").splitlines()
    assert synth(project, "--count=8", "--first=12", "--seed=5").splitlines() == pairs[12:]
    assert not set(synth(project, "--count=20", "--seed=6").splitlines()) & set(pairs)
    text = "import Tiller\n"
    for pair in {pair["method"]: pair for pair in map(json.loads, pairs)}.values():
        claim = pair["prompt"].splitlines()[-2].removeprefix("<Polynomial>")
        claim = re.sub(r"\^(\d)", r"^(\1:Nat)", claim)
        text += f"example (x1 x2 x3 x4 x5 : Rat) : 0 ≤{claim} := by llm_ineq{pair['completion']}"
    assert text.count("example") == 5
    project.assert_accepted(text)


def test_training_that_is_killed_resumes_to_the_same_model(folder):
    options = [*TINY, "--variables=2-3", "--degree=4", "--curriculum=2", "--sft-steps=12"]
    options += ["--grpo-steps=12", "--grpo-batch=2", "--group=3", "--save-every=4"]
    train(folder, "whole", *options)
    command = [BINARY, "conjecturer", "train", folder.root / "broken", *options]
    for stage in ["fine-tuning", "GRPO"]:
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
            assert any(stage in line for line in run.stderr)
            run.kill()
    train(folder, "broken", *options)
    for name in ["model.safetensors", "training.safetensors"]:
        whole, broken = ((folder.root / run / name).read_bytes() for run in ["whole", "broken"])
        assert whole == broken

    other = folder.tiller("conjecturer", "train", "whole", *options, "--seed=1")
    assert "other options or data" in other.stderr
    assert (folder.root / "whole/training.safetensors").read_bytes() == whole


def test_the_stages_give_the_same_model_in_one_command_or_two(folder):
    shared = [*EASY, "--grpo-rate=0.001", "--grpo-batch=2", "--group=2"]
    train(folder, "one", *TINY, *shared, "--sft-steps=5", "--grpo-steps=2")
    train(folder, "first", *TINY, *shared, "--sft-steps=5", "--grpo-steps=0")
    train(folder, "two", "--from=first", "--threads=1", *shared, "--sft-steps=0", "--grpo-steps=2")
    one, first, two = (
        (folder.root / run / "model.safetensors").read_bytes() for run in ["one", "first", "two"]
    )
    assert one == two != first


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("synth --degree=5", "degree must be even"),
        ("synth --variables=5-3", "variables must be from 1 to 60"),
        ("synth --density=NaN", "density must be from 0 to 1"),
        ("synth --methods=magic", "expected one of `shift`"),
        ("train .", "holds other files"),
        ("train out --width=50", "that 16 divides"),
        ("train out --lora", "--from"),
        ("train out --curriculum=8,5", "from few variables to many"),
        ("train out --data=other.jsonl", "line 2 is not a pair"),
        ("train out --data=other.jsonl --degree=4", "cannot be used with"),
        ("train out --data=absent.jsonl", "cannot use absent.jsonl"),
    ],
)
def test_bad_options_are_named(folder, arguments, message):
    folder.write('\n{"prompt": "Hello", "completion": "there"}\n', "other.jsonl")
    ran = folder.tiller("conjecturer", *arguments.split())
    assert ran.returncode == 2
    assert message in ran.stderr


def test_any_model_can_conjecture_in_its_own_notation(project, model_server):
    """The goal is scaled, and its atoms are not the model's first variables."""
    guess = r" $2\left(x_1 - 0.7 x_2\right)^2 + x_1^2 + x_2^2$"
    answering(model_server, "#eval IO.Process.exit 1", "(x1 + x9)^2", "(x1 + x2)^1000", guess)
    goal = (
        "theorem t (c «a b» d : Rat) : c + 7/2*«a b»*d ≤ c + 5/2*«a b»^2 + 3/2*d^2 := by\n  sorry\n"
    )
    file = project.write(f"import Tiller\n{goal}")
    assert project.prove("--source=model", "--write", file)[0]["source"] == "model"
    project.assert_accepted(file.read_text())
    assert model_server.requests[0]["prompt"].endswith(
        "5*x1^2 - 7*x1*x2 + 3*x2^2\n<SOS Expression>"
    )


def test_a_polynomial_may_be_named_by_a_hypothesis(project, conjecturer):
    answering(conjecturer, "(x1 - x2)^2 + (x2)^2")
    value = "5*a^2 - 7*a*b + 3*b^2"
    claims = [f"(h₁ : I = {value}) : I ≥ 0", f"(h : {value} = I) : 0 ≤ 2*I"]
    theorems = "".join(f"example (I a b : Rat) {claim} := by\n  sorry\n" for claim in claims)
    lines = project.prove("--source=model", project.write(f"import Tiller\n{theorems}"))
    assert [line["status"] for line in lines] == ["proved"] * 2


def test_a_false_conjecture_proves_nothing(project, conjecturer):
    answering(conjecturer, "5*(x1 - x2)^2 + (x2)^2")
    file = project.write(GOAL.replace("7*", "8*"))
    [line] = project.prove("--source=model", file)
    assert (line["status"], line.get("source")) == ("unknown", None)
    assert "none of the model's 1 conjectures" in line["message"]
    assert project.prove(file)[0]["status"] == "counterexample"


def test_a_stalled_model_holds_up_nothing(project, conjecturer):
    conjecturer.may_answer.clear()
    file = project.write(GOAL)
    assert project.prove("--timeout=10000", file)[0]["source"] == "numerical"
    assert project.prove("--source=model", "--timeout=0.5", file)[0]["status"] == "unknown"


def test_the_model_source_says_what_it_lacks(project, config_file):
    file = project.write(GOAL + "example (a : Rat) (h : 0 < a) : 0 < a^3 := by\n  sorry\n")
    first, second = (line["message"] for line in project.prove("--source=model", file))
    assert "no model is set" in first
    assert "only a polynomial inequality of even degree" in second
    config_file.write_text('conjecturer.model.name = "./absent"')
    assert [line["source"] for line in project.prove(file)] == ["numerical"] * 2
