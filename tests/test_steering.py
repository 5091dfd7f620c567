"""Steering on SmolLM2: the commands, the editor, and llama.cpp with what we export."""

import json
import subprocess

import pytest

from conftest import SMALL_MODEL
from lean_project import BINARY, REPOSITORY
from llama_server import call, llama_server
from lsp_client import INVOKED

TINY = REPOSITORY / "server/model/tests/references"
GOAL = "p q : Prop\nhp : p\n⊢ q → p"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A folder with SmolLM2's vector, and the bundled records."""
    folder = tmp_path_factory.mktemp("built")
    (folder / "config.toml").write_text(f'[model]\nname = "{SMALL_MODEL}"\n')

    def tiller(*arguments):
        command = [BINARY, "--config", "config.toml", *arguments]
        return subprocess.check_output(command, cwd=folder, text=True)

    tiller("model", "pull")
    tiller("steer", "--vector", "vector.gguf", "build", "--limit", "12", "--no-sweep")
    (folder / "pairs.jsonl").write_text(tiller("steer", "pairs"))
    return folder


@pytest.fixture
def configure(built, config_file):
    def write(**settings):
        settings = {"name": SMALL_MODEL, "vector": str(built / "vector.gguf")} | settings
        lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items() if value != ""]
        config_file.write_text("\n".join(["[model]", *lines]))

    write()
    return write


def lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def test_the_bundled_pairs_are_real_proofs_in_separate_splits(built, folder):
    proofs = (REPOSITORY / "server/lab/src/steering/Pairs.lean").read_text()
    folder.assert_accepted(proofs)
    records = lines((built / "pairs.jsonl").read_text())
    assert len(records) == proofs.count("\n  -- ") > 250
    assert all("⊢" in record["goal"] for record in records)
    splits = {}
    for record in records:
        assert (
            splits.setdefault(record["source"].split("\n")[0], record["split"]) == record["split"]
        )


def test_a_steered_model_gives_the_editor_its_own_thought_with_a_tactic_that_works(
    folder, configure, connect
):
    text = "example (p q : Prop) : p → q → p ∨ q := by\n  \n"

    def thoughts(strength):
        client = connect(model={"strength": strength})
        items = client.open(folder.write(text)).ghost_text("by\n  ", INVOKED)
        return {item["insertText"] for item in items if item["insertText"].startswith("-- ")}

    steered, plain = thoughts(0.25), thoughts(0)
    assert steered - plain
    prompt = (REPOSITORY / "server/model/src/prompt/few_shot.txt").read_text()
    assert not any(found.split("\n")[0] in prompt.split("\n") for found in steered)
    own = min(steered - plain)
    ran = folder.lean(text.replace("  \n", f"  {own}\n  all_goals sorry\n"))
    assert ran.returncode == 0, ran.stdout


def test_llama_cpp_with_our_exports_writes_what_we_write(built, folder, configure):
    model, vector, folded = (
        folder.root / f"{name}.gguf" for name in ("model", "control", "folded")
    )
    folder.check("tiller", "model", "convert", "--exact", model)
    folder.check("tiller", "steer", "export", "--strength", "0.5", vector)
    folder.check("tiller", "steer", "export", "--strength", "0.5", "--checkpoint", folded)
    records = (built / "pairs.jsonl").read_text().splitlines()
    goals = folder.write("\n".join(records[::90]), "goals.jsonl")

    def ours(**settings):
        greedy = {"temperature": 0, "stop": [], "max_tokens": 12, "template": "{goal}\nTo prove"}
        configure(**greedy | {"name": str(model), "precision": "f32"} | settings)
        return lines(folder.check("tiller", "model", "time", goals, "--samples", "1"))

    def theirs(url, run):
        request = {"prompt": run["prompt"], "temperature": 0, "n_predict": 12}
        return call(f"{url}/completion", request)["content"].strip()

    steered, plain = ours(strength=0.5), ours(strength=0)
    texts = [run["answers"] for run in steered]
    assert texts != [run["answers"] for run in plain]
    with llama_server(model, "--control-vector", vector, "--threads", "1") as url:
        assert [[theirs(url, run)] for run in steered] == texts

        # The same through our client, which also gets the log-probabilities.
        def proposal(**settings):
            configure(temperature=0, **settings)
            return json.loads(folder.check("tiller", "model", "ask", "--json", "--samples=1", GOAL))

        local, remote = proposal(strength=0.5, precision="f32"), proposal(server=url, vector="")
        assert remote == local | {"logprob": pytest.approx(local["logprob"], abs=0.05)}
    # Rounding to 8 bits may change a late word, so here the first one counts.
    with llama_server(folded, "--threads", "1") as url:
        assert [theirs(url, run).split()[0] for run in steered] == [t[0].split()[0] for t in texts]


def test_inspect_prints_and_plots_each_block(folder, configure):
    table = folder.check("tiller", "steer", "inspect", "--plot", "cosine.svg").split("norm\n")[1]
    cosines = [float(line.split()[1]) for line in table.splitlines()]
    assert len(cosines) == 29
    assert 0 < min(cosines) < 0.999
    assert "cosine similarity" in (folder.root / "cosine.svg").read_text()


def test_a_vector_is_refused_on_another_model(folder, configure):
    configure(name=str(TINY / "llama"))
    ran = folder.tiller("model", "ask", GOAL)
    assert f"this vector is for {SMALL_MODEL}, not for this model" in ran.stderr


def test_lean_judges_the_comparison(folder, configure):
    """The model likes to assume a premise, which helps with one goal and not with the other."""

    def accepted(statement):
        record = {"source": f"example {statement} := by\r\n  sorry", "thought": "-", "tactic": ""}
        goals = folder.write(json.dumps(record), "goals.jsonl")
        rows = lines(folder.check("tiller", "steer", "compare", "--json", "--goals", goals))
        assert [row["name"] for row in rows] == ["none", "random", "steered"]
        return rows[0]["accepted"]["mean"]

    assert accepted("(p q : Prop) : p → q → p") > 0
    assert accepted("(p : Prop) : p") == 0


def test_every_command_works_on_a_tiny_model_and_noise_leaves_steering_off(folder, config_file):
    config_file.write_text(f'[model]\nname = "{TINY}/llama"\ntemplate = "{{goal}}"\nmax_tokens = 4')
    assert "run `tiller steer build`" in folder.tiller("steer", "inspect").stderr
    report = folder.check("tiller", "steer", "build", "--limit", "16")
    assert all(words in report for words in ("early", "middle", "late", "It is off"))
    assert "x -1 " in folder.check("tiller", "steer", "sweep", "--limit=2", "--strengths", "-1,2")
    folder.check("tiller", "steer", "lora", "lora.safetensors", "--limit=8", "--learning-rate=0.01")
    table = folder.check("tiller", "steer", "compare", "--limit=2", "--adapter=lora.safetensors")
    assert [line.split()[0] for line in table.splitlines()[3:]] == [
        "none",
        "random",
        "steered",
        "LoRA",
    ]
    folder.check("tiller", "steer", "export", "--checkpoint", "folded")
    assert json.loads((folder.root / "folded/config.json").read_text())["mlp_bias"]
