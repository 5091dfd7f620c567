"""The command line as a whole: help, shell completions, the configuration file and terminals."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from goals import FALSE, SWAP
from lean_project import BINARY, REPOSITORY

# Every later release must read this.
CONFIG_0_1 = """\
[lean]
workers = 1
idle_seconds = 60

[search]
timeout = 20
strategy = "best-first"
expansions = 10
attempts = 1
samples = 2
builtin = true
thoughts = false
"""


def test_every_command_has_help_and_is_in_the_manual(folder):
    listed = re.search(r"Commands:\n(.*?)\n\n", folder.check("tiller", "--help"), re.DOTALL)[1]
    manual = (REPOSITORY / "docs/cli.md").read_text()
    for name in set(re.findall(r"^  (\w+)", listed, re.MULTILINE)) - {"help"}:
        assert f"Usage: tiller {name}" in folder.check("tiller", name, "--help")
        assert f"`tiller {name}" in manual


def test_bash_completes_options(folder):
    ask = "COMP_WORDS=(tiller prove --wr) COMP_CWORD=2; _tiller tiller --wr prove; echo $COMPREPLY"
    script = folder.check("tiller", "completions", "bash")
    assert folder.check("bash", input=script + ask) == "--write\n"


@pytest.mark.parametrize("text", [CONFIG_0_1, "\ufeff" + CONFIG_0_1.replace("\n", "\r\n")])
def test_a_configuration_of_the_first_release_loads(folder, config_file, text):
    config_file.write_bytes(text.encode())
    assert folder.check("tiller", "prove", folder.write("")) == ""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[search]\n\ntimeuot = 3\n", "line 3: unknown field `timeuot`, expected one of `timeout`"),
        ("# Mine\n[serach]\n", "line 2: unknown field `serach`"),
        ('[search]\ntimeout = "3"\n', "line 2: invalid type"),
        ("[lean]\nworkers = -1\n", "line 2: invalid value"),
        ("[model]\nname = a/b\n", "line 2: "),
    ],
)
def test_a_typo_in_the_configuration_gets_its_line(folder, config_file, text, words):
    config_file.write_text(text)
    ran = folder.tiller("prove", folder.write(SWAP))
    assert ran.returncode == 2
    assert f"{config_file}, {words}" in ran.stderr


def test_a_project_cannot_configure_tiller(folder, model_server, config_file, monkeypatch):
    for name in ["config.toml", "tiller.toml", "tiller/config.toml", ".config/tiller/config.toml"]:
        folder.write(config_file.read_text(), name)
    monkeypatch.delenv("TILLER_CONFIG")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(config_file.parent))
    assert "the defaults" in folder.check("tiller", "doctor")


def test_a_terminal_gets_a_bar_and_colours_for_a_whole_folder(folder):
    folder.write(SWAP, "A/One.lean")
    folder.write(FALSE, "A/B/Two.lean")
    folder.write(SWAP, "A/.lake/Hidden.lean")
    ours, theirs = pty.openpty()
    environment = {k: v for k, v in os.environ.items() if "COLOR" not in k} | {"TERM": "xterm"}
    command = [BINARY, "prove", "A"]
    run = subprocess.Popen(command, cwd=folder.root, env=environment, stdout=theirs, stderr=theirs)
    os.close(theirs)
    screen = b""
    with suppress(OSError):  # Linux says so when the other side has closed.
        while chunk := os.read(ours, 4096):
            screen += chunk
    assert run.wait() == 1
    for expected in [b"\x1b[31m-  sorry", b"\x1b[32m+  ", b"Two.lean:2: wrong: false at", b"0/1"]:
        assert expected in screen
    assert b"Hidden" not in screen
