"""A folder of Lean files, the binary that works on it, and plain Lean as the judge."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("TILLER_BINARY", REPOSITORY / "target/release/tiller"))
Ran = subprocess.CompletedProcess[str]


@dataclass
class Project:
    root: Path

    @classmethod
    def requiring_library(cls, root: Path) -> "Project":
        project = cls(root)
        library = json.dumps(str(REPOSITORY / "lean-lib"))
        lakefile = f'name = "example"\n\n[[require]]\nname = "tiller"\npath = {library}\n'
        project.write(lakefile, "lakefile.toml")
        project.check("lake", "--keep-toolchain", "build", "Tiller")
        # This compiles the worker, which would otherwise count against some test's patience.
        project.tiller("doctor")
        return project

    def write(self, text: str, name: str = "Example.lean") -> Path:
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        return file

    def add_library(self, name: str, files: dict[str, str]) -> None:
        """Writes and builds the modules `name.KEY`."""
        with (self.root / "lakefile.toml").open("a") as lakefile:
            lakefile.write(f'\n[[lean_lib]]\nname = "{name}"\nglobs = ["{name}.+"]\n')
        for module, text in files.items():
            self.write(text, f"{name}/{module}.lean")
        self.check("lake", "build", name)

    def run(self, *command: str | Path, **options: Any) -> Ran:
        return subprocess.run(command, cwd=self.root, capture_output=True, text=True, **options)

    def check(self, *command: str | Path, **options: Any) -> str:
        ran = self.run(*command, **options)
        assert ran.returncode == 0, f"{command}\n{ran.stdout}{ran.stderr}"
        return ran.stdout

    def tiller(self, *arguments: str | Path, **options: Any) -> Ran:
        return self.run(BINARY, *arguments, **options)

    def prove(self, *arguments: str | Path) -> list[dict[str, Any]]:
        """The lines of `tiller prove --json`."""
        ran = self.tiller("prove", "--json", *arguments)
        assert ran.stdout, ran.stderr
        return [json.loads(line) for line in ran.stdout.splitlines()]

    def lean(self, text: str) -> Ran:
        file = self.write(text, "Judged.lean")
        has_lakefile = any(self.root.glob("lakefile.*"))
        ran = self.run(*(["lake", "env"] if has_lakefile else []), "lean", file)
        file.unlink()
        return ran

    def assert_accepted(self, text: str, sorries: int = 0) -> None:
        """Plain Lean finds no error in `text`, and just so many declarations that use `sorry`."""
        ran = self.lean(text)
        assert ran.returncode == 0, f"{text}\n{ran.stdout}{ran.stderr}"
        assert ran.stdout.count("declaration uses") == sorries, f"{text}\n{ran.stdout}"
