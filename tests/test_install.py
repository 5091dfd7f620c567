"""The two ways to install, each tried outside the checkout as a new user would."""

import os
import shutil
import tarfile
from pathlib import Path

from goals import INDUCTION, SQUARES
from lean_project import REPOSITORY, Project

CRATES = ["tiller", "tiller-lean", "tiller-model", "tiller-prover", "tiller-sos"]


def first_proof(program, folder, built=None):
    """With `built`, a copy of the library that is already compiled stands in the project."""
    others = [p for p in os.environ["PATH"].split(os.pathsep) if not Path(p, "tiller").exists()]
    without = os.environ | {"PATH": os.pathsep.join(others)}
    folder.check("lake", "new", "first", "lib", env=without)
    project = Project(folder.root / "first")
    if built:
        project.write('name = "tiller"\n', "vendor/tiller/lakefile.toml")
        shutil.copytree(built, project.root / "vendor/tiller/.lake/build")
    file = project.write(f"{SQUARES}\n{INDUCTION}", "First/Basic.lean")
    project.check(program, "init", env=without)
    project.check(program, "prove", "--write", file, env=without)
    assert "llm_ineq" in file.read_text()
    assert "First.Basic" in project.check("lake", "build", "--wfail", env=without)


def test_from_the_archive(folder, tmp_path):
    archive = Project(REPOSITORY).check("scripts/dist.sh", tmp_path / "dist").strip()
    with tarfile.open(archive) as files:
        files.extractall(tmp_path / "unpacked", filter="data")
    [unpacked] = (tmp_path / "unpacked").iterdir()
    assert (unpacked / "nvim/plugin/tiller.lua").exists()
    assert (unpacked / "tiller.vsix").read_bytes() == (tmp_path / "dist/tiller.vsix").read_bytes()
    first_proof(unpacked / "tiller", folder)


def test_by_cargo_install(folder, repository, template, tmp_path):
    # The compiled dependencies are shared with the checkout; our own crates need not be fast.
    options = [f"--config=profile.release.package.{crate}.opt-level=0" for crate in CRATES]
    options += [f"--config=build.build-dir='{REPOSITORY / 'target'}'"]
    options += ["--target-dir", tmp_path / "target", "--root", tmp_path]
    folder.check("cargo", "install", "--locked", "--git", repository.as_uri(), "tiller", *options)
    first_proof(tmp_path / "bin/tiller", folder, built=REPOSITORY / "lean-lib/.lake/build")
