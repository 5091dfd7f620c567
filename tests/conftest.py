"""Fixtures of the end-to-end tests: the real binary, real Lean, and a user with no settings."""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from lean_project import BINARY, REPOSITORY, Project
from lsp_client import Client
from model_server import ModelServer

pytest_plugins = ["hub_server", "mathlib_project", "vscode_window"]

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(autouse=True)
def config_file(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> Path:
    """An empty configuration. The user's cache stays, so that the worker is compiled only once."""
    home = tmp_path_factory.mktemp("user")
    file = home / "config.toml"
    file.touch()
    monkeypatch.setenv("TILLER_CONFIG", str(file))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("PATH", str(BINARY.parent), prepend=os.pathsep)
    return file


@pytest.fixture(scope="session")
def template(tmp_path_factory: pytest.TempPathFactory) -> Project:
    return Project.requiring_library(tmp_path_factory.mktemp("template"))


@pytest.fixture(scope="session")
def repository() -> Path:
    """A git repository of the working tree. Its path is fixed, as cargo keeps a build for each."""
    copy = Project(REPOSITORY / "target/repository")
    shutil.rmtree(copy.root, ignore_errors=True)
    copy.root.mkdir()
    copy.check("git", "init", "--initial-branch=main")
    copy.check("git", f"--work-tree={REPOSITORY}", "add", "--all")
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    copy.check("git", *author, "commit", "--no-gpg-sign", "--message", "Copy the working tree")
    return copy.root


@pytest.fixture
def project(template: Project, tmp_path: Path) -> Project:
    """A built Lake project that requires this checkout's `lean-lib`."""
    return Project(shutil.copytree(template.root, tmp_path / "project"))


@pytest.fixture
def new_project(tmp_path: Path) -> Project:
    """A Lake project that knows nothing of tiller."""
    project = Project(tmp_path / "new")
    project.write('name = "new"\n', "lakefile.toml")
    project.check("lake", "update")
    return project


@pytest.fixture
def folder(tmp_path: Path) -> Project:
    """A folder in no Lake project, where files get plain Lean."""
    (tmp_path / "folder").mkdir()
    return Project(tmp_path / "folder")


@pytest.fixture
def connect() -> Iterator[Callable[..., Client]]:
    """Starts `tiller lsp`. Keyword arguments are the editor's settings."""
    clients: list[Client] = []

    def start(**settings: Any) -> Client:
        clients.append(Client(settings))
        return clients[-1]

    yield start
    for client in clients:
        client.stop()


@pytest.fixture
def client(connect: Callable[..., Client]) -> Client:
    return connect()


@pytest.fixture
def model_server(config_file: Path) -> Iterator[ModelServer]:
    """A scripted model on loopback, which the configuration file names."""
    with ModelServer() as server:
        config_file.write_text(f'[model]\nname = "scripted"\nserver = "{server.url}"\n')
        yield server
