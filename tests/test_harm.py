"""A file that built still builds, and so do the files that import it."""

import os

import pytest

from goals import SQUARES, SWAP

UNUSED = "theorem unused (a b : Nat) (h : a < b) : a ≤ a + b := by sorry\n"


def test_a_proof_adds_no_section_variable_to_a_signature(folder):
    text = """\
section
variable (n : Nat) (big : 100 < n) [inst : NeZero n]
def mid : Fin (n + 1) := ⟨n / 2, sorry⟩
def needs : Fin n := ⟨7, sorry⟩
end
section
variable (n : Nat) [NeZero n]
instance : Inhabited (Fin (n * n + 1)) := ⟨⟨n, sorry⟩⟩
end
def uses : Nat := (mid 0).val + (needs 0).val + (default : Fin (0 * 0 + 1)).val
"""
    file = folder.write(text)
    mid, needs, instance = folder.prove("--write", "--timeout", "5", file)
    assert [a["status"] for a in [mid, needs, instance]] == ["proved", "unknown", "proved"]
    assert "signature" in needs["message"]
    folder.assert_accepted(file.read_text(), sorries=1)


@pytest.mark.parametrize(
    ("importers", "is_added"),
    [
        ({"B": "import L.A\ndef start (trace : Array Nat) := trace[0]!\n"}, False),
        ({"B": "import L.A\n", "C": "import L.B\ndef Tiller.Sign := 1\n"}, False),
        ({"B": "import L.A\ndef start (xs : Array Nat) := xs[0]!\n", "C": "import L.B\n"}, True),
    ],
)
def test_the_import_is_added_only_if_no_file_then_breaks(project, importers, is_added):
    project.add_library("L", {"A": SQUARES} | importers)
    [answer] = project.prove("--write", "--timeout", "2", "L")
    assert (answer["status"], "import" in answer) == ("proved", is_added)
    assert (project.root / "L/A.lean").read_text().startswith("import Tiller") == is_added
    assert "sorry" not in project.check("lake", "build", "L")


def test_files_that_import_one_another_are_all_written(project):
    base = "def g (n : Nat) := n * n + 1\ntheorem g_pos (n) : 0 < g n := by sorry\n"
    files = {
        "A": base + "attribute [irreducible] g\n",
        "B": "import L.Z\ntheorem b (n : Nat) : n ≤ n + 2 := by sorry\n",
        "Z": "import L.A\ntheorem z (n) : 0 < g (n + 1) := by sorry\n",
    }
    project.add_library("L", files)
    answers = project.prove("--write", "--timeout", "3", ".")
    assert {a["name"]: a["status"] for a in answers} == dict.fromkeys(["b", "g_pos", "z"], "proved")
    assert len(answers) == len(files)
    assert "sorry" not in project.check("lake", "build", "L")


def test_every_hole_is_found(folder):
    text = """\
def a (s : String) := s!"{s.replace "/-" ""}"
theorem one (n : Nat) : n ≤ n + 1 := by sorry
syntax "say " interpolatedStr(term) : term
macro_rules | `(say $s) => `(s!$s)
def b := say "{"/-"} sorry"
theorem two (n : Nat) : n ≤ n + 2 := by admit
theorem three (n : Nat) : n ≤ n + 3 := by

theorem four (n : Nat) : n ≤ n + 4 ∧ n = n := ⟨by, rfl⟩
theorem five (n : Nat) : n ≤ n + 5 ∧ n = n := by
  constructor
  ·
  · rfl
theorem six (n : Nat) : n ≤ n + 6 := by"""
    file = folder.write(text)
    answers = folder.prove("--write", file)
    assert [answer["name"] for answer in answers] == ["one", "two", "three", "four", "five", "six"]
    folder.assert_accepted(file.read_text())


def test_a_loop_above_a_goal_is_timed_out(folder):
    spin = "partial def spin (n : Nat) : Nat := if n = 0 then 0 else spin (n + 1)\n"
    query = "/-- info: 0 -/\n#guard_msgs in\n#eval spin 1\n"
    loop = "run_cmd Lean.logInfo (toString (spin 1))\n"
    file = folder.write(f"import Lean\n{spin}{query}{SWAP}{loop}{SWAP.replace('swap', 'below')}")
    above, below = folder.prove("--timeout", "2", file)
    assert above["status"] == "proved"
    assert "did not finish the command on line 8" in below["message"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"set_option warningAsError true\n{UNUSED}", "`h`"),
        (f"set_option warningAsError true in\n{UNUSED}", "`h`"),
        (f"/-- warning: declaration uses `sorry` -/\n#guard_msgs in\n{SWAP}", "#guard_msgs"),
        (
            f"{SWAP}/-- info: 'swap' depends on axioms: [sorryAx] -/\n"
            "#guard_msgs in #print axioms swap\n",
            "#guard_msgs",
        ),
    ],
)
def test_a_proof_that_the_file_rejects_is_not_proved(folder, text, cause):
    file = folder.write(text)
    [answer] = folder.prove("--write", "--timeout", "2", file)
    if answer["status"] == "proved":
        folder.assert_accepted(file.read_text())
    else:
        assert cause in answer["message"]
        assert file.read_text() == text


def test_an_error_in_a_statement_is_told_as_it_is(folder):
    text = """\
theorem stated (n : Nat) (h : n ≤ Nat.nothing) : n ≤ n + 1 := by sorry
theorem inner : True := by
  have : Nat.nothing = 1 := by sorry
  trivial
"""
    for line, answer in zip(
        [1, 3], folder.prove("--timeout", "600", folder.write(text)), strict=True
    ):
        assert f"the statement has an error on line {line}" in answer["message"]
        assert "Nat.nothing" in answer["message"]


def test_a_certificate_that_lean_refuses_is_named(project):
    text = f"import Tiller\n/-- warning: declaration uses `sorry` -/\n#guard_msgs in\n{SQUARES}"
    [answer] = project.prove("--timeout", "3", project.write(text))
    assert answer["message"].startswith("found a certificate, but Lean refused it")


def test_write_keeps_hard_links(folder):
    file, other = folder.write(SWAP), folder.root / "Other.txt"
    os.link(file, other)
    folder.prove("--write", file)
    assert file.samefile(other)
    folder.assert_accepted(other.read_text())


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_write_keeps_the_owner(folder):
    file = folder.write(SWAP)
    os.chown(file, 1234, 4321)
    folder.prove("--write", file)
    assert (file.stat().st_uid, file.stat().st_gid) == (1234, 4321)
    folder.assert_accepted(file.read_text())
