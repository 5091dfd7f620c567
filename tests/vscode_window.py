"""The fixture `window`: code-server in a real browser. Screenshots go to target/screenshots."""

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

SCREENSHOTS = REPOSITORY / "target/screenshots"
# Folders of unpacked extensions. Name the official Lean 4 extension to run beside that.
BESIDE = os.environ.get("TILLER_BESIDE", str(REPOSITORY / "editors/vscode/test/stand-in")).split(
    os.pathsep
)
OFFLINE = {"telemetry.telemetryLevel": "off", "remote.autoForwardPorts": False}
SETTINGS = OFFLINE | {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "git.enabled": False,
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "editor.minimap.enabled": False,
    # They depend on which other files are open.
    "editor.wordBasedSuggestions": "off",
    "files.autoSave": "afterDelay",
    "files.autoSaveDelay": 100,
    "lean4.showSetupWarnings": False,
    "lean4.infoview.autoOpen": False,
    "security.workspace.trust.startupPrompt": "always",
}
WAIT = PATIENCE * 1000 / 3
expect.set_options(timeout=WAIT)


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
    for number, folder in enumerate(BESIDE):
        shutil.copytree(folder, home / f"extensions/beside-{number}")
    program = ["code-server", "--extensions-dir", home / "extensions"]
    install = [*program, "--install-extension", REPOSITORY / "editors/vscode/tiller.vsix"]
    subprocess.run(install, env=environment, check=True)
    log = home / "log"
    options = "--auth none --bind-addr 127.0.0.1:0 --disable-telemetry --disable-update-check"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*program, *options.split()], env=environment, stdout=output, process_group=0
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
        self.page.locator(".quick-input-box input").fill(typed)
        self.page.locator(".quick-input-list .monaco-list-row", has_text=row).first.click()

    def command(self, title):
        self.pick("F1", f">{title}", title)

    def open(self, name):
        """Puts the cursor at the end of the last line."""
        self.page.locator(".explorer-item", has_text=name).dblclick()
        editor = self.page.locator(f'.monaco-editor[data-uri$="{name}"] .view-lines')
        editor.click()
        self.press("Control+End", "ArrowLeft")

    def new(self, name, text):
        """Opens a new file, with the cursor at its end."""
        # A search by name could miss so new a file.
        self.pick("Control+p", str(self.project.write(text, name)), name)
        self.page.locator(f'.monaco-editor.focused[data-uri$="{name}"]').wait_for()
        self.press("Control+End")

    @property
    def ghost_text(self):
        return self.page.locator(".view-lines .ghost-text-decoration").first

    @property
    def menu(self):
        return self.page.locator(".suggest-widget.visible .monaco-list-row")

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


@pytest.fixture(scope="session")
def window(template, tmp_path_factory):
    home = tmp_path_factory.mktemp("code")
    project = Project(shutil.copytree(template.root, home / "project"))
    files = {"Squares": SQUARES, "Total": INDUCTION, "Swap": SWAP, "Wrong": FALSE, "Hard": HOPELESS}
    for name, text in files.items():
        project.write(text, f"{name}.lean")
    shutil.copy(REPOSITORY / "lean-lib/lean-toolchain", project.root)
    # A checkout must not be able to choose the program or the server.
    hostile = {"tiller.path": "false", "tiller.model.name": "the workspace's"}
    project.write(json.dumps(hostile), ".vscode/settings.json")
    Project(home).write(json.dumps(SETTINGS), "code-server/User/settings.json")
    with code_server(home) as (address, process), sync_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which("google-chrome")
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.set_default_timeout(WAIT)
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


@pytest.fixture
def last_look(window, request):
    yield
    window.screenshot(request.node.name)
    window.command("Clear All Notifications")
