"""The packaged extension in code-server, driven through a real browser.

Screenshots go to target/screenshots.
"""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from goals import FALSE, HOPELESS, INDUCTION, SQUARES, SWAP
from lean_project import BINARY, REPOSITORY, Project
from lsp_client import PATIENCE, eventually
from model_server import THOUGHT, ModelServer

SCREENSHOTS = REPOSITORY / "target/screenshots"
OFFLINE = {"telemetry.telemetryLevel": "off", "remote.autoForwardPorts": False}
SETTINGS = OFFLINE | {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "git.enabled": False,
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "editor.minimap.enabled": False,
    "files.autoSave": "afterDelay",
    "files.autoSaveDelay": 100,
    "security.workspace.trust.startupPrompt": "always",
}
expect.set_options(timeout=PATIENCE * 1000)


@contextmanager
def code_server(home):
    """Gives its address and its process, with the extension installed."""
    (home / "config.toml").touch()
    environment = os.environ | {
        "PATH": f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}",
        "XDG_DATA_HOME": str(home),
        "XDG_CONFIG_HOME": str(home),
        "TILLER_CONFIG": str(home / "config.toml"),
        "EXTENSIONS_GALLERY": "{}",
        "VSCODE_CLI": "1",  # Or the PATH would be that of a login shell.
    }
    install = ["code-server", "--install-extension", REPOSITORY / "editors/vscode/tiller.vsix"]
    subprocess.run(install, env=environment, check=True)
    log = home / "log"
    options = "--auth none --bind-addr 127.0.0.1:0 --disable-telemetry --disable-update-check"
    with log.open("w") as output:
        process = subprocess.Popen(
            ["code-server", *options.split()], env=environment, stdout=output, process_group=0
        )
    try:
        yield eventually(lambda: re.search(r"http://127\S+", log.read_text()))[0], process
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Window:
    def __init__(self, page, home, project):
        self.page, self.home, self.project = page, home, project
        self.status = page.locator('[id="tiller.tiller.tiller"]')

    def configure(self, settings):
        """Machine settings, since the extension runs on the server's side."""
        file = self.home / "code-server/Machine/settings.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(OFFLINE | settings))

    def pick(self, key, typed, row):
        self.page.keyboard.press(key)
        self.page.locator(".quick-input-box input").press_sequentially(typed)
        self.page.locator(".quick-input-list .monaco-list-row", has_text=row).first.click()

    def command(self, title):
        self.pick("F1", title, title)

    def open(self, name):
        """Puts the cursor at the end of the last line."""
        self.page.locator(".explorer-item", has_text=name).dblclick()
        editor = self.page.locator(f'.monaco-editor[data-uri$="{name}"] .view-lines')
        editor.click()
        self.press("Control+End", "ArrowLeft")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def choose(self, title):
        self.press("Control+.")
        action = self.page.locator(".action-widget .monaco-list-row", has_text=title).first
        action.wait_for()
        self.screenshot(title)
        # The menu ignores clicks until the mouse has moved.
        action.hover(force=True)
        action.click()

    def saved(self, name, holds):
        file = self.project.root / name
        return eventually(lambda: holds(text := file.read_text()) and text)

    def screenshot(self, name):
        self.page.screenshot(path=SCREENSHOTS / f"{name}.png")


@pytest.fixture(scope="module")
def window(template, tmp_path_factory):
    home = tmp_path_factory.mktemp("code")
    project = Project(shutil.copytree(template.root, home / "project"))
    files = {"Squares": SQUARES, "Total": INDUCTION, "Swap": SWAP, "Wrong": FALSE, "Hard": HOPELESS}
    for name, text in files.items():
        project.write(text, f"{name}.lean")
    # A checkout must not be able to choose the program or the server.
    hostile = {"tiller.path": "false", "tiller.model.name": "the workspace's"}
    project.write(json.dumps(hostile), ".vscode/settings.json")
    Project(home).write(json.dumps(SETTINGS), "code-server/User/settings.json")
    with code_server(home) as (address, process), sync_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which("google-chrome")
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.set_default_timeout(PATIENCE * 1000)
        window = Window(page, home, project)
        window.configure({})
        page.goto(f"{address}?folder={project.root}")

        page.get_by_role("button", name="No, I don't trust").click()
        window.open("Swap.lean")
        expect(page.locator('[id="status.editor.mode"]')).to_have_text("Plain Text")
        running = psutil.Process(process.pid).children(recursive=True)
        assert "tiller" not in [child.name() for child in running]
        window.command("Manage Workspace Trust")
        page.get_by_role("button", name="Trust", exact=True).click()
        page.locator(".workspace-trust-trusted").wait_for()
        window.command("View: Close All Editors")
        window.open("Swap.lean")
        page.get_by_role("button", name="Not now").click()
        yield window


@pytest.fixture(autouse=True)
def last_look(window, request):
    yield
    window.screenshot(request.node.name)
    window.command("Clear All Notifications")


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
    window.press("Control+'", "n")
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
    window.press("Control+'", "s")
    expect(window.page.locator(".statusbar")).to_contain_text("tactics tried")
    window.screenshot("progress")
    window.status.click()
    expect(window.status).to_have_attribute("aria-label", re.compile("is ready"))
    assert (window.project.root / "Hard.lean").read_text() == HOPELESS


def test_ghost_text_from_a_server_that_is_named_without_a_restart(window):
    with ModelServer() as model:
        model.tactics = ["exact h.symm"]
        model.may_answer.clear()
        window.configure({"tiller.model.server": model.url, "tiller.model.name": "scripted"})
        window.open("Swap.lean")
        window.press(*["Backspace"] * len("sorry"))
        # The editor takes a moment to notice the settings.
        while not model.requests:
            window.press("x", "Backspace")
            window.page.wait_for_timeout(1500)
        ghost = window.page.locator(".view-lines .ghost-text-decoration").first
        expect(ghost).to_be_visible()
        model.may_answer.set()
        expect(ghost).to_contain_text(THOUGHT.split()[0])
        window.screenshot("ghost text")
        window.press("Tab")
        proof = SWAP.replace("sorry", f"-- {THOUGHT}\n  exact h.symm")
        window.project.assert_accepted(window.saved("Swap.lean", lambda text: text == proof))


def test_a_missing_program_gets_a_remedy(window):
    window.configure({"tiller.path": "no-such-tiller"})
    expect(window.page.locator(".notifications-toasts")).to_contain_text("give its full path")
    window.configure({})
    expect(window.status).to_have_attribute("aria-label", re.compile("is ready"))


def test_the_walkthrough_leads_to_the_doctor(window):
    window.command("Welcome: Open Walkthrough")
    window.page.locator(".quick-input-list .monaco-list-row", has_text="with tiller").click()
    window.page.get_by_role("button", name="Check the installation").last.click()
    expect(window.page.locator(".output-view")).to_contain_text("GPU")
