"""Runs the code blocks of the README and the manual, each page in order in a new project.

A comment on the line before a block may say `not run: REASON`, `file: NAME` or `exit: STATUS`.
A Lean block is saved for the commands after it, as Example.lean unless it names a file.
"""

import json
import re

import pytest

from lean_project import REPOSITORY

PAGES = sorted([*REPOSITORY.glob("README.md"), *REPOSITORY.glob("docs/*.md")])
BLOCK = re.compile(
    r"^(?:<!-- (?P<marker>not run|file|exit): (?P<value>[^\n]+) -->\n)?"
    r"(?P<fence>`{3,})(?P<language>\w*)\n(?P<code>.*?)^(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)


def run_block(project, config_file, language, code):
    match language:
        case "lean":
            project.write(code)
            return project.lean(code)
        case "sh":
            return project.run("bash", "-e", "-o", "pipefail", "-c", code)
        case "toml":
            trial = config_file.with_name("trial.toml")
            trial.write_text(code)
            return project.tiller("--config", trial, "prove", project.write("", "Empty.lean"))
        case "lua":
            plugin = f"set runtimepath+={REPOSITORY / 'editors/nvim'}"
            return project.run("nvim", "--clean", "--cmd", plugin, "-l", "-", input=code)
    pytest.fail(f"a block of {language!r} cannot be run: is it `text`?")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_blocks_run(page, project, config_file):
    for block in BLOCK.finditer(page.read_text()):
        marker, value, language, code = block.group("marker", "value", "language", "code")
        if marker == "file":
            project.write(code, value)
        if marker == "not run" or language == "text" or marker == "file" and language != "lean":
            continue
        if language == "json":
            assert json.JSONDecoder().raw_decode(code)
            continue
        status = int(value) if marker == "exit" else 0
        ran = run_block(project, config_file, language, code)
        assert ran.returncode == status, f"{code}\n{ran.stdout}{ran.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text()))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
