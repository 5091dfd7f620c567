"""`tiller prove`: where a proof may stand, what it leaves alone, and what bad input is told."""

import json
import os
import re
import subprocess

import pytest

from goals import FALSE, SQUARES, SWAP
from lean_project import BINARY

PLACES = """\
-- A sorry in a comment, /- and another sorry -/ 🎉
def word := "sorry"
structure Small where
  n : Nat
  small : n < 5

theorem term (a b : Nat) (h : a < b) : a ≤ b := sorry
theorem argument (a b : Nat) : a + b ≤ b + a := Nat.le_of_eq sorry
theorem pair (p q : Prop) (h : p ∧ q) : q ∧ p := ⟨sorry, sorry⟩
theorem wide {𝕜 : Type} (x : 𝕜) (xs : List 𝕜) : /- 🎉 -/ 0 < (x :: xs).length := by sorry -- 𝕜
theorem «quoted name» («my list» : List Nat) : «my list».reverse.length = «my list».length := by
  sorry
theorem bullets (a b : Nat) (h : a = b) : a ≤ b ∧ b ≤ a := by
  constructor
  · sorry
  · sorry
theorem chained (a b : Nat) (h : a < b) : a ≠ b ∧ [a].length = 1 := by
  constructor <;> sorry
theorem sequenced (a : Nat) : ∀ b, a ≤ a + b := by intro b; sorry
theorem alternatives (xs : List Nat) : xs ++ [] = xs := by
  cases xs with
  | nil => sorry
  | cons x xs =>
       sorry
theorem steps (a b : Nat) (h : a < b) : a < b + 2 :=
  calc a < b := sorry
    _ < b + 2 := by sorry
theorem claim (a : Nat) : a < a + 2 := by
  have : a < a + 1 := sorry
  have : a + 1 < a + 2 := by
    sorry
  omega
theorem below (a : Nat) : a ≤ a + 1 := aside a
where aside (b : Nat) : b ≤ b + 1 := sorry
def three : Small where
  n := 3
  small := sorry
def four : Small := { n := 4, small := sorry }
theorem shadowed (a : Nat) (h : a < 3) (a : Nat) (h : 5 < a) : 4 < a := by sorry
theorem inaccessible : ∀ a b : Nat, a < b → a ≠ b := by
  intros
  sorry
theorem last : 1 + 1 = 2 := by sorry"""

# Its proof takes several lines.
LONG = """\
def twice : Nat → Nat
  | 0 => 0
  | n + 1 => twice n + 2

theorem alone (n : Nat) : twice n = 2 * n := by
\x20\x20\x20\x20\x20sorry

theorem beside (n : Nat) : ∃ m, n * n ≤ m * m ∧ twice m + 1 = 2 * m + 1 := by sorry
"""


def keeps_the_rest(before, after):
    """Whether `after` is `before` with other text for each `sorry` of the code."""
    parts = re.split(r' ?(?<!A )(?<!another )(?<!")sorry', before)
    return re.fullmatch(".+?".join(map(re.escape, parts)), after, re.S)


def test_a_proof_fits_wherever_a_sorry_does(folder):
    file = folder.write(PLACES, "é è/Two words.lean")
    answers = folder.prove("--write", file)
    assert [answer for answer in answers if answer["status"] != "proved"] == []
    assert len(answers) == PLACES.count("sorry") - 3
    assert [(a["name"], a["line"]) for a in answers[2:6]] == [
        ("pair", 9),
        ("pair", 9),
        ("wide", 10),
        ("«quoted name»", 12),
    ]
    after = file.read_text()
    assert keeps_the_rest(PLACES, after)
    folder.assert_accepted(after)


def test_crlf_and_a_byte_order_mark_stay(folder):
    text = "\ufeff" + LONG.replace("\n", "\r\n")
    file = folder.write(text)
    assert [answer["line"] for answer in folder.prove("--write", file)] == [6, 8]
    after = file.read_bytes().decode()
    assert keeps_the_rest(text, after)
    assert after.count("\n") == after.count("\r\n") > text.count("\n")
    folder.assert_accepted(after.removeprefix("\ufeff"))


def test_without_write_it_prints_a_diff(folder):
    file = folder.write(SWAP)
    ran = folder.tiller("prove", file.name)
    assert ran.returncode == 0
    assert "\n-  sorry\n+  " in ran.stdout
    assert file.read_text() == SWAP


def test_write_keeps_permissions_and_symlinks(folder):
    file = folder.write(SWAP, "real/Swap.lean")
    file.chmod(0o640)
    link = folder.root / "Link.lean"
    link.symlink_to(file)
    assert folder.tiller("prove", "--write", link).returncode == 0
    assert link.is_symlink()
    assert file.stat().st_mode & 0o777 == 0o640
    assert os.listdir(file.parent) == [file.name]
    folder.assert_accepted(file.read_text())


def test_write_refuses_a_file_that_has_changed(folder, model_server, config_file):
    config_file.write_text(config_file.read_text() + "[search]\nbuiltin = false\n")
    file, typed = folder.write(SWAP), "-- Typed meanwhile.\n" + SWAP
    model_server.tactics = ["exact ⟨h.2, h.1⟩"]

    def respond(request):
        file.write_text(typed)
        return model_server.propose(request)

    model_server.respond = respond
    ran = folder.tiller("prove", "--write", file)
    assert ran.returncode == 2
    assert "has changed since it was read" in ran.stderr
    assert file.read_text() == typed


def test_other_errors_do_not_matter_but_one_in_the_way_is_named(folder):
    broken = "def broken : Nat := by exact oops\n\n"
    blocked = "\ntheorem blocked : 1 = 1 := by\n  rw [nothing]\n  sorry\n"
    data = '\ndef data : Nat := sorry\n\nmacro "later" : tactic => `(tactic| sorry)\n'
    ran = folder.tiller("prove", "--json", folder.write(broken + SWAP + blocked + data))
    proved, stopped, refused = map(json.loads, ran.stdout.splitlines())
    assert (ran.returncode, proved["status"]) == (1, "proved")
    assert "fix the error on line 7" in stopped["message"]
    assert "stands for data" in refused["message"]


def test_a_false_goal_and_one_that_is_no_inequality_are_left_alone(project):
    text = f"import Tiller\n\n{FALSE}\n{SWAP}"
    file = project.write(text)
    refuted, refused = project.prove("--only", "sos", "--write", file)
    assert refuted["status"] == "counterexample"
    assert refuted["message"].startswith("false at a = ")
    assert "not an inequality" in refused["message"]
    assert file.read_text() == text


def test_the_import_is_added_where_it_breaks_nothing(project):
    file = project.write(f"/- Licence. -/\n\n{SQUARES}")
    project.prove("--write", file)
    assert file.read_text().startswith("/- Licence. -/\nimport Tiller\n")
    assert "llm_ineq" in file.read_text()
    project.assert_accepted(file.read_text())


@pytest.mark.parametrize(
    "text", [f"{SQUARES}\ndef Tiller.Sign := 1\n", f"prelude\nimport Init\n\n{SQUARES}"]
)
def test_stock_tactics_serve_where_the_import_cannot_be_added(project, text):
    file = project.write(text)
    [answer] = project.prove("--only", "sos", "--write", file)
    assert answer["status"] == "proved"
    assert "import Tiller" not in file.read_text()
    project.assert_accepted(file.read_text())


def test_bad_input_gets_one_sentence(project):
    def complaint(file, **options):
        ran = project.tiller("prove", "--write", file, **options)
        assert (ran.returncode, ran.stdout, ran.stderr.count("\n")) == (2, "", 1), ran.stderr
        return ran.stderr

    assert "cannot read Missing.lean" in complaint("Missing.lean")
    (project.root / "Latin.lean").write_bytes(b"-- caf\xe9\n")
    assert "UTF-8" in complaint("Latin.lean")
    assert "install it" in complaint(project.write(SWAP), env=os.environ | {"PATH": "/nowhere"})
    assert "split it" in complaint(project.write(SWAP + "\n" * (17 << 20)))

    with (project.root / "lakefile.toml").open("a") as lakefile:
        lakefile.write('\n[[lean_lib]]\nname = "Base"\n')
    project.write("def base := 1\n", "Base.lean")
    file = project.write(f"import Base\n\n{SWAP}")
    assert "run `lake build`" in complaint(file)
    assert file.read_text().endswith(SWAP)
    assert not list(project.root.glob(".lake/build/**/*.olean"))


def test_a_closed_pipe_loses_no_proof(folder):
    file = folder.write(SWAP)
    command = [BINARY, "prove", "--write", "--json", file]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"panicked" not in process.stderr.read()
    folder.assert_accepted(file.read_text())
