"""A model's text is a program that nobody has read. None of it may run code or pass for a proof."""

import pytest

from goals import SWAP

FALSEHOOD = "theorem doomed (n : Nat) : n + 1 = n := by\n  sorry\n"


@pytest.fixture
def model(model_server, config_file):
    """The only source of tactics, asked once for each of them."""

    def propose(*tactics):
        model_server.tactics = list(tactics)
        search = f"[search]\nbuiltin = false\nexpansions = 2\nsamples = {len(tactics)}\n"
        config_file.write_text(config_file.read_text() + search)
        return model_server

    return propose


def test_no_goals_is_no_proof(folder, model):
    server = model(
        "sorry",
        "admit",
        "stop rfl",
        "apply?",
        "exact sorry",
        "exact sorryAx _ false",
        "exact (by first | done | admit)",
        "exact lcProof",
        "exact doomed n",
        "exact _",
        "exact absurd (lie 0) (by decide)",
        "exact (assumed : False).elim",
        "exact (Lean.ofReduceBool false true rfl).elim",
        "skip; axiom cheat : False",
    )
    text = f"theorem lie (n : Nat) : n < 0 := sorryAx _ false\naxiom assumed : False\n\n{FALSEHOOD}"
    file = folder.write(text)
    [answer] = folder.prove("--write", "--only", "search", file)
    assert len(server.requests) >= len(server.tactics)
    assert (answer["status"], answer["proof"]) == ("unknown", None)
    assert "rests on" in answer["message"]
    assert file.read_text() == text


def test_compiled_code_is_not_trusted_even_for_a_true_goal(folder, model):
    model("native_decide", "decide +native", "decide (config := { native := true })", "bv_decide")
    text = "import Std.Tactic.BVDecide\n\ntheorem small : 10 * 10 = 100 := by\n  sorry\n"
    [answer] = folder.prove("--only", "search", folder.write(text))
    assert answer["status"] == "unknown"


def test_a_candidate_runs_no_code_and_adds_nothing(folder, model):
    touch = 'IO.FS.writeFile "touched" ""'
    model(
        f"run_tac {touch}",
        f"first | run_tac {touch} | skip",
        f"exact (by run_tac {touch})",
        f"exact by_elab do {touch}; return default",
        f"conv => run_conv {touch}",
        f"simp (config := unsafe (unsafeBaseIO ({touch}).toBaseIO |> fun _ => {{}}))",
        f"simp (maxSteps := unsafe (unsafeBaseIO ({touch}).toBaseIO |> fun _ => 1))",
        "its_own",
        "set_option debug.skipKernelTC true in exact ⟨h.2, h.1⟩",
        "exact set_option maxRecDepth 9 in ⟨h.2, h.1⟩",
        f"exact ⟨h.2, h.1⟩ #eval {touch}",
        "exact ⟨h.2, h.1⟩ axiom cheat : False",
        "exact ⟨h.2, h.1⟩ /- the rest of the file",
    )
    text = f'import Lean\n\nelab "its_own" : tactic => {touch}\n\n{SWAP}'
    file = folder.write(text)
    [answer] = folder.prove("--write", "--only", "search", file)
    assert answer["status"] == "unknown"
    assert [path.name for path in folder.root.iterdir()] == [file.name]
    assert file.read_text() == text


def test_a_proof_may_not_break_a_sibling_goal(folder, model):
    model("exact Nat.le_refl _")
    text = """\
theorem between : 1 ≤ 3 := by
  apply Nat.le_trans
  · sorry
  · exact Nat.le_succ 2
"""
    [answer] = folder.prove("--only", "search", folder.write(text))
    assert answer["status"] != "proved"


def test_a_thought_stays_a_comment(folder, model):
    server = model("exact ⟨h.2, h.1⟩")
    server.thought = "Swap -/ them\r#exit /- \u202e"
    file = folder.write(SWAP)
    [answer] = folder.prove("--write", file)
    comment, tactic = file.read_text().splitlines()[1:]
    assert answer["status"] == "proved"
    assert comment.startswith("  -- Swap")
    assert comment.isprintable()
    assert tactic == "  exact ⟨h.2, h.1⟩"
    folder.assert_accepted(f"/-\n{file.read_text()}-/\n{file.read_text()}")


def test_a_project_cannot_choose_a_server(folder, model_server, config_file):
    for name in ["tiller.toml", ".tiller.toml", "config.toml", "tiller/config.toml"]:
        folder.write(config_file.read_text() + "[search]\nbuiltin = false\n", name)
    config_file.write_text("")
    [answer] = folder.prove(folder.write(SWAP))
    assert (answer["status"], model_server.requests) == ("proved", [])
