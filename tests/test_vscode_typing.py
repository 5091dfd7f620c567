"""A key does what it would do without tiller, unless the user chose a suggestion."""

import os
import re

import pytest
from playwright.sync_api import expect

from goals import MODELS_PROOF, NEEDS_A_MODEL
from model_server import ModelServer

pytestmark = pytest.mark.usefixtures("last_look")

ABOVE = "def f : Nat → Nat\n  | 0 => 0\n  | n + 1 => f n + 2\n\n"
KEYS = {"⏎": "Enter", "⇥": "Tab", "⇤": "Shift+Tab", "⎋": "Escape", "…": None}
# Long enough for every menu and ghost text to appear. It comes before each of `KEYS`.
PAUSE = int(os.environ.get("TILLER_PAUSE_MS", 600))
PROOFS = [
    ("(p q : Prop) : p → q → p", "⏎⇥intro h⏎intro g⏎exact h⏎"),
    ("(n : Nat) : f n = 2 * n", "⏎⇥induction n with⏎| zero => rfl⎋⏎| succ k ih =>⏎⇥simp [f, ih]⏎"),
    ("(n : Nat) : n + 0 = n", "⏎⇥simp⏎⏎"),
    ("(n : Nat) : f 0 + n = n", "⏎⇥have h : 1 + 1 = 2 := by⏎⇥rfl⎋⏎⇤simp [f]⏎"),
    ("(p q : Prop) (h0 : p) (h1 : p → q) : q", "⏎⇥apply h1⎋⏎apply h…⏎⏎"),
    ("(xs : List Nat) : (xs ++ []).length = xs.length", "⏎⇥simp [Li…⏎]⏎"),
    ("(p q : Prop) (h : p ∧ q) : q ∧ p", "⏎⇥cons…⏎⏎· exact h.2⎋⏎⇤· exact h.1⎋⏎"),
    ("(a b : Nat) (h : a < b) : a < b + 2", "⏎⇥calc a < b := h⎋⏎⇥_ < b + 2 := by omega⎋⏎"),
    (
        "(o : Option Nat) : o.isSome = !o.isNone",
        "⏎⇥cases o with⏎| none =>⏎⇥rfl⎋⏎⇤| some x =>⏎⇥rfl⏎",
    ),
    ("(a b : Nat) : a + b = b + a ∧ True", "⏎⇥constructor⎋⏎all_goals⏎⇥first | trivial | omega⏎"),
    ("(n : Nat) : n ≤ n + 1", " om…⏎⏎"),
    (
        "(a b : Nat) (h : a = b) : b = a",
        "⏎⇥-- Turn it round.⏎have g : a = b := by⏎⇥rw…⎋ […h]⏎⇤exact …g.symm⎋⏎",
    ),
]


def type_all(window, name):
    """Gives the texts, and how often ghost text was on the screen at a key."""
    texts, seen = [], 0
    for number, (statement, keys) in enumerate(PROOFS):
        file = f"{name}{number:02}.lean"
        window.new(file, f"{ABOVE}theorem t {statement} := by")
        for part in filter(None, re.split(f"([{''.join(KEYS)}])", keys)):
            if part in KEYS:
                window.page.wait_for_timeout(PAUSE)
                seen += window.ghost_text.is_visible()
                window.press(*filter(None, [KEYS[part]]))
            else:
                window.page.keyboard.type(part, delay=25)
        window.page.keyboard.type("-- end")
        texts.append(window.saved(file, lambda text: "-- end" in text))
    return texts, seen


def test_typing_gives_the_same_text_with_and_without_tiller(window):
    window.new("Warm.lean", "example : True := by\n  ")
    window.press("t")
    window.press("Backspace")
    expect(window.ghost_text).to_be_visible()
    beside, seen = type_all(window, "With")
    window.configure({"tiller.path": "no-such-tiller"})
    expect(window.status).to_have_attribute("aria-label", re.compile("not running"))
    alone, _ = type_all(window, "Alone")
    window.configure({})
    expect(window.status).to_have_attribute("aria-label", re.compile("is ready"))
    assert beside == alone
    assert seen
    assert "constructor" in beside[6], "Lean's menu was not there"


def test_suggestions_that_are_chosen_go_in(window):
    start = "theorem t (p : Prop) (h : p) : p := by\n  have g : 1 + 1 = 2 := by"
    window.new("Chosen.lean", start)
    window.press("Enter", "Tab")
    expect(window.ghost_text).to_have_text("rfl")
    window.press("Tab", "Enter", "Shift+Tab")
    window.page.keyboard.type(" ")
    window.press("Backspace")
    expect(window.ghost_text).to_be_visible()
    window.page.wait_for_timeout(PAUSE)
    window.press("Control+Space")
    expect(window.menu.first).to_contain_text("tiller: ")
    expect(window.menu.nth(1)).to_contain_text("closes the goal")
    window.press("ArrowDown", "Enter")
    text = window.saved("Chosen.lean", lambda text: re.search(r"rfl\n  \w", text))
    assert text.startswith(f"{start}\n    rfl\n")
    window.project.assert_accepted(text)


def test_enter_takes_nothing_from_a_menu_that_was_only_opened(window):
    text = "theorem t (n : Nat) : n + 0 = n := by\n  "
    window.new("Opened.lean", text.rstrip())
    window.press("Enter", "Tab")
    expect(window.ghost_text).to_be_visible()
    window.press("Control+Space")
    expect(window.menu.first).to_contain_text("tiller: ")
    window.press("Enter")
    window.page.keyboard.type("-- end")
    assert window.saved("Opened.lean", lambda text: "-- end" in text).rstrip() == text + "-- end"


@pytest.mark.skipif("TILLER_BESIDE" in os.environ, reason="the rival is part of the stand-in")
def test_a_better_suggestion_leaves_another_extensions_ghost_text(window):
    with ModelServer() as model:
        model.tactics = [MODELS_PROOF]
        window.configure({"tiller.model.server": model.url, "tiller.model.name": "scripted"})
        model.may_answer.clear()
        window.new("Rival.lean", NEEDS_A_MODEL.removesuffix("sorry\n"))
        while not model.requests:
            window.press("x", "Backspace")
            window.page.wait_for_timeout(1500)
        expect(window.ghost_text).to_have_text("rival")
        model.may_answer.set()
        window.page.wait_for_timeout(2000)
        assert window.ghost_text.text_content() == "rival"
    window.configure({})
