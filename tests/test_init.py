"""`tiller init` and `tiller doctor`."""

import json
import shutil

import pytest

from goals import SQUARES
from lean_project import REPOSITORY
from lsp_client import eventually

OLDER_PIN = "leanprover/lean4:v4.20.0\n"
LAKEFILES = {
    "lakefile.toml": '# Mine\r\nname = "a"\r\n\r\n[[require]]\r\nname = "b"\r\npath = "b"',
    "lakefile.lean": 'import Lake\nopen Lake DSL\npackage a\nrequire b from "b" -- Mine',
}


def add_old_copy(project):
    """A copy from an earlier release. What it has built spares each test half a minute."""
    copy = project.root / "vendor/tiller"
    shutil.copytree(REPOSITORY / "lean-lib/.lake/build", copy / ".lake/build")
    project.write('name = "tiller"\n', "vendor/tiller/lakefile.toml")
    return project.write("def old := 1\n", "vendor/tiller/Tiller/Old.lean")


def findings(project, **options):
    ran = project.tiller("doctor", "--json", **options)
    checks = {check["subject"]: check for check in map(json.loads, ran.stdout.splitlines())}
    assert ran.returncode == any(check["status"] == "error" for check in checks.values())
    return {subject: f"{c['status']}: {c['message']}" for subject, c in checks.items()}


@pytest.mark.parametrize("name", LAKEFILES)
def test_init_adds_or_upgrades_the_library_and_leaves_the_rest(folder, template, name):
    lakefile = folder.write(LAKEFILES[name], name)
    folder.write('name = "b"\n', "b/lakefile.toml")
    folder.check("lake", "update")
    pin = folder.write(OLDER_PIN, "lean-toolchain")
    old = add_old_copy(folder)

    assert "Commit vendor/tiller" in folder.check("tiller", "init")
    written = lakefile.read_bytes()
    assert written.startswith(LAKEFILES[name].encode())
    assert not old.exists()
    folder.assert_accepted("import Tiller\nexample (a : Rat) : 0 ≤ a^2 := by llm_ineq a^2\n")

    folder.write("-- changed\n", "vendor/tiller/LICENSE")
    assert "run `tiller init`" in findings(folder)["library"]
    folder.check("tiller", "init")
    assert lakefile.read_bytes() == written
    assert findings(folder)["library"].startswith("ok")

    folder.check("lake", "update")
    assert pin.read_text() == OLDER_PIN
    assert pin.samefile(folder.root / "vendor/tiller/lean-toolchain")
    manifest = json.loads((folder.root / "lake-manifest.json").read_text())
    assert sorted(package["name"] for package in manifest["packages"]) == ["b", "tiller"]


def test_the_editor_offers_init_and_the_open_file_gets_the_library(client, new_project):
    add_old_copy(new_project)
    client.accepts = ["tiller init"]
    buffer = client.open(new_project.write(SQUARES))
    eventually(lambda: client.messages)
    client.told("The library is built")
    buffer.run("certificate")
    assert "llm_ineq" in buffer.text


def test_lake_can_require_the_library_by_git_url(folder, repository):
    require = f'name = "tiller"\ngit = "{repository.as_uri()}"\nrev = "main"\nsubDir = "lean-lib"'
    lakefile = folder.write(f'name = "a"\n[[require]]\n{require}\n', "lakefile.toml")
    pin = folder.write(OLDER_PIN, "lean-toolchain")
    folder.check("lake", "update", "--keep-toolchain")
    built = folder.root / ".lake/packages/tiller/lean-lib/.lake/build"
    shutil.copytree(REPOSITORY / "lean-lib/.lake/build", built)
    before = lakefile.read_text()
    assert "already required" in folder.check("tiller", "init")
    assert (lakefile.read_text(), pin.read_text()) == (before, OLDER_PIN)
    assert "llm_ineq" in folder.prove(folder.write(SQUARES))[0]["proof"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "lake new"),
        ({"lakefile.toml": "name = \n"}, "lakefile.toml"),
        ({"lakefile.toml": 'name = "a"\n', "vendor/tiller/mine": ""}, "move it away"),
    ],
)
def test_init_refuses_and_changes_nothing(folder, files, words):
    for name, text in files.items():
        folder.write(text, name)
    ran = folder.tiller("init")
    assert (ran.returncode, words in ran.stderr) == (2, True), ran.stderr
    left = [file for file in folder.root.rglob("*") if file.is_file()]
    assert {str(file.relative_to(folder.root)): file.read_text() for file in left} == files


def test_doctor_has_a_remedy_for_each_lack(project, new_project, folder, config_file, monkeypatch):
    healthy = findings(project)
    assert all(healthy[part].startswith("ok") for part in ["Lean", "worker", "project", "library"])
    assert "tiller model pull" in healthy["model"]
    assert "--features cuda" in healthy["GPU"]
    assert "run `tiller init`" in findings(new_project)["library"]
    assert "lake new" in findings(folder)["project"]
    folder.write('name = "a"\n', "lakefile.toml")
    assert "run `lake build`" in findings(folder)["project"]

    config_file.write_text('[model]\nname = "nobody/nothing"\n')
    assert "tiller model pull nobody/nothing" in findings(project)["model"]
    config_file.write_text("[modle]\n")
    assert "line 1" in findings(project)["settings"]
    monkeypatch.setenv("PATH", "")
    assert "install it" in findings(project)["Lean"]


def test_a_toolchain_that_cannot_compile_the_worker_is_named(folder, tmp_path):
    lean = folder.write(
        f'#!/bin/sh\ncase $1 in --print-prefix) echo "{folder.root}";; --*) echo 9.0.0;;\n'
        '*) echo "error: unknown constant"; exit 1;; esac\n',
        "bin/lean",
    )
    lean.chmod(0o755)
    environment = {"PATH": str(lean.parent), "HOME": str(tmp_path)}
    worker = findings(folder, env=environment)["worker"]
    assert "does not compile on Lean 9.0.0" in worker
    assert "work on Lean 4." in worker
