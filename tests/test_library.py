"""The Lean library: the files of `lean-lib/test`, over each carrier. A warning fails too."""

import re

import pytest

from lean_project import REPOSITORY, Project

STANDARD_AXIOMS = {"propext", "Classical.choice", "Quot.sound"}
THEOREM = re.compile(r"^(?:public )?theorem (\S+).*\n(?: .*\n)*", re.MULTILINE)


def source(name: str) -> str:
    return (REPOSITORY / f"lean-lib/test/{name}.lean").read_text()


def field_tests_over(carrier: str) -> str:
    text = re.sub(r"^(variable|attribute).*\n", "", source("Field"), flags=re.MULTILINE)
    return re.sub(r"(?<=[:→] )R\b", carrier, text)


def assert_proved(project: Project, text: str) -> None:
    """Lean has nothing to say of `text`, and no theorem in it needs an axiom of its own."""
    text, theorems = THEOREM.subn(r"\g<0>#print axioms \1\n", text)
    ran = project.lean(text)
    reports = re.compile(r"'\S+' (?:does not depend on any axioms|depends on axioms: \[(.*?)\])\n")
    assert (ran.returncode, reports.sub("", ran.stdout), ran.stderr) == (0, "", "")
    axioms = reports.findall(ran.stdout)
    assert len(axioms) == theorems
    assert set(", ".join(filter(None, axioms)).split(", ")) - {""} <= STANDARD_AXIOMS


@pytest.mark.parametrize("name", ["Field", "Rat", "Integers", "Errors", "Refusals", "Guest"])
def test_with_core_lean(project: Project, name: str) -> None:
    assert_proved(project, source(name))


def test_field_tests_over_rat(project: Project) -> None:
    assert_proved(project, field_tests_over("Rat"))


@pytest.mark.parametrize("carrier", ["ℝ", "ℚ"], ids=["Real", "Rat"])
def test_field_tests_over_mathlib(mathlib: Project, carrier: str) -> None:
    assert_proved(mathlib, "import Mathlib.Data.Real.Basic\n" + field_tests_over(carrier))


def test_field_tests_over_mathlib_classes(mathlib: Project) -> None:
    variable = "variable {R : Type} [Field R] [LinearOrder R] [IsStrictOrderedRing R]\n"
    text = field_tests_over("R").replace("set_option", variable + "set_option", 1)
    assert_proved(mathlib, "import Mathlib.Data.Real.Basic\n" + text)


def test_what_only_mathlib_can_state(mathlib: Project) -> None:
    assert_proved(mathlib, source("Mathlib"))
