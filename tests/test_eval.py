"""`tiller eval`: sets, shards, resuming and reports."""

import json

from goals import FALSE, SWAP

PUTNAM = """\
abbrev sum_solution : Nat := sorry
-- 5
/-- What is two and three? -/
theorem sum : 2 + 3 = sum_solution := sorry
"""


def records(folder):
    shards = [file.read_text().splitlines()[1:] for file in sorted(folder.glob("*.jsonl"))]
    return [json.loads(line) for lines in shards for line in lines]


def test_shards_resume_and_add_up(folder):
    for name, text in {"Swap": SWAP, "False": FALSE, "Putnam": PUTNAM}.items():
        folder.write(text, f"set/{name}.lean")
    run = ["tiller", "eval", "run", "set", "--out", "run", "--timeout", "2"]
    assert "run: 1/1 proved" in folder.check(*run, "--shard", "1/2")
    with (folder.root / "run/shard-1-of-2.jsonl").open("a") as killed:
        killed.write('{"id": "half a li')
    assert "run: 1/1 proved" in folder.check(*run, "--shard", "1/2")
    assert "run: 2/3 proved (66.7%)" in folder.check(*run, "--shard", "0/2")
    assert [record["id"] for record in records(folder.root / "run")] == ["wrong", "swap", "sum"]
    assert "other settings" in folder.run(*run, "-S", "3").stderr


def test_runs_are_compared_and_the_model_reads_the_informal_statement(folder, model_server):
    problems = [
        {"name": "one", "formal_statement": "theorem one : 1 < 2 := by", "informal_stmt": "Less."},
        {"id": "two", "statement": "(n : Nat) (h : n < 1) : n = 0"},
    ]
    folder.write("\ufeff" + "".join(json.dumps(p) + "\r\n\r\n" for p in problems), "set.jsonl")
    model_server.tactics = ["decide"]
    run = ["tiller", "eval", "run", "set.jsonl", "--out"]
    folder.check(*run, "own")
    folder.check(*run, "model", "--model-only", "--strategy", "sampling", "-N", "2", "-K", "2")
    assert any("Less." in request["prompt"] for request in model_server.requests)

    report = folder.check("tiller", "eval", "report", "own", "model", "--plot", "rates.svg")
    for line in ["own: 2/2 proved", "model: 1/2 proved", "lost against own: 1 two", "`have`: 0"]:
        assert line in report
    assert "% proved" in (folder.root / "rates.svg").read_text()


def test_a_bad_record_is_named(folder):
    folder.write('{"name": "one", "statement": ": True"}\n{"name": "two"}\n', "set.jsonl")
    ran = folder.tiller("eval", "run", "set.jsonl", "--out", "run")
    assert ran.returncode == 2
    assert "set.jsonl:2: it has no `formal_statement`" in ran.stderr
