"""The packaged extension in code-server, driven through a real browser."""

import re

import pytest
from playwright.sync_api import expect

from goals import HOPELESS, MODELS_PROOF, NEEDS_A_MODEL, SQUARES
from model_server import THOUGHT, ModelServer

pytestmark = pytest.mark.usefixtures("last_look")


def test_nonnegativity_is_one_undo_step(window):
    window.open("Squares.lean")
    window.choose("Prove nonnegativity")
    window.project.assert_accepted(window.saved("Squares.lean", lambda text: "llm_ineq" in text))
    window.screenshot("certificate")
    window.press("Control+z")
    window.saved("Squares.lean", lambda text: text == SQUARES)


def test_search(window):
    window.open("Total.lean")
    window.choose("Search for a proof")
    window.project.assert_accepted(window.saved("Total.lean", lambda text: "sorry" not in text))


def test_a_counterexample_goes_when_the_goal_changes(window):
    window.open("Wrong.lean")
    window.press("Alt+q", "n")
    squiggle = window.page.locator(".squiggly-error")
    expect(squiggle).to_have_count(1)
    window.press("Control+k", "Control+i")
    expect(window.page.locator(".monaco-hover .marker")).to_contain_text("The goal is false at")
    window.screenshot("counterexample")
    window.press("ArrowUp", "End", *["ArrowLeft"] * len(" := by"))
    window.page.keyboard.type("0")
    expect(squiggle).to_have_count(0)


def test_the_status_bar_shows_work_and_cancels_it(window):
    window.open("Hard.lean")
    window.press("Alt+q", "s")
    expect(window.page.locator(".statusbar")).to_contain_text("tactics tried")
    window.screenshot("progress")
    window.status.click()
    expect(window.status).to_have_attribute("aria-label", re.compile("is ready"))
    assert (window.project.root / "Hard.lean").read_text() == HOPELESS


def test_ghost_text_from_a_server_that_is_named_without_a_restart(window):
    with ModelServer() as model:
        model.tactics = [MODELS_PROOF]
        model.may_answer.clear()
        window.configure({"tiller.model.server": model.url, "tiller.model.name": "scripted"})
        window.new("Opaque.lean", NEEDS_A_MODEL.removesuffix("sorry\n"))
        # The editor takes a moment to notice the settings.
        while not model.requests:
            window.press("x", "Backspace")
            window.page.wait_for_timeout(1500)
        expect(window.ghost_text).to_be_visible()
        model.may_answer.set()
        expect(window.ghost_text).to_contain_text(THOUGHT.split()[0])
        window.screenshot("ghost text")
        window.press("Tab")
        proof = NEEDS_A_MODEL.replace("sorry\n", f"-- {THOUGHT}\n  {MODELS_PROOF}")
        window.project.assert_accepted(window.saved("Opaque.lean", lambda text: text == proof))
    window.configure({})


def test_a_missing_program_gets_a_remedy(window):
    window.configure({"tiller.path": "no-such-tiller"})
    error = window.page.locator(".notification-toast", has_text='"no-such-tiller" does not run')
    error.get_by_role("link", name="tiller.path").click()
    expect(window.page.locator(".settings-editor .settings-tabs-widget .checked")).to_contain_text(
        "Remote"
    )
    expect(window.page.locator(".settings-editor .setting-item input")).to_have_value(
        "no-such-tiller"
    )
    window.page.get_by_role("button", name="Close Modal Editor").click()
    window.configure({})
    expect(error).to_have_count(0)
    expect(window.status).to_have_attribute("aria-label", re.compile("is ready"))


def test_the_walkthrough_leads_to_the_doctor(window):
    window.command("Welcome: Open Walkthrough")
    window.page.locator(".quick-input-list .monaco-list-row", has_text="with tiller").click()
    window.page.get_by_role("button", name="Check the installation").last.click()
    expect(window.page.locator(".output-view")).to_contain_text("GPU")
