"""One worker for many files: what it shares, what it keeps across edits, and where it runs."""

import json
import os
import time

import psutil

from goals import SWAP
from lsp_client import eventually
from processes import workers_of


def test_files_with_the_same_imports_share_a_worker_but_not_their_options(project, client):
    with (project.root / "lakefile.toml").open("a") as lakefile:
        lakefile.write('[[lean_lib]]\nname = "Strict"\nleanOptions = { autoImplicit = false }\n')
    text = "private theorem bound : n + 0 = n := by\n  sorry\n"
    loose, strict = (client.open(project.write(text, f"{n}.lean")) for n in ["Loose", "Strict"])
    for buffer in [loose, strict]:
        buffer.run("search")
    assert ("sorry" in loose.text, "sorry" in strict.text) == (False, True)
    client.told("the statement has an error")
    assert len(workers_of(client.process.pid)) == 1


def test_an_edit_above_reaches_all_that_depends_on_it(folder, client):
    text = """\
def k := 1
def twice := k + k
@[simp] theorem rule : twice = 2 := by decide
namespace N
protected theorem kept (n : Nat) : n + 0 = n := by simp
theorem later : twice = 2 := by simp
end N
attribute [irreducible] twice
example : twice = 2 := by
  sorry
"""
    buffer = client.open(folder.write(text))

    def is_proved_with(old, new):
        buffer.edit(0, len(buffer.text), text.replace(old, new))
        buffer.run("search")
        is_proved = buffer.text != text.replace(old, new)
        assert not is_proved or folder.lean(buffer.text).returncode == 0, buffer.text
        return is_proved

    client.notify(
        "workspace/didChangeConfiguration", {"settings": {"tiller": {"search": {"timeout": 3}}}}
    )
    assert is_proved_with("", "")
    assert is_proved_with("def k", "theorem first : True := by trivial\ndef k")
    assert not is_proved_with("k := 1", "k := 2")
    assert is_proved_with("by decide", "by rfl")


def test_a_cancelled_request_behind_a_slow_command_spares_the_worker(folder, client):
    buffer = client.open(folder.write(f"import Lean\n{SWAP}"))
    buffer.run("search")
    [worker] = workers_of(client.process.pid)
    buffer.edit(0, len(buffer.text), f"import Lean\nrun_cmd IO.sleep 11000\n{SWAP}")
    for _ in range(2):
        search = buffer.start("search")
        time.sleep(0.5)
        client.cancel(search)
    buffer.run("search")
    assert "sorry" not in buffer.text
    assert workers_of(client.process.pid) == [worker]


def test_mapped_files_do_not_count_as_memory(folder, connect):
    client = connect(lean={"memory_mb": 300})
    buffer = client.open(folder.write("import Lean\nexample : 1 = 1 := by\n  sorry\n"))
    buffer.run("search")
    [worker] = workers_of(client.process.pid)
    assert "sorry" not in buffer.text
    assert psutil.Process(worker.pid).memory_info().rss > 300e6


def test_a_rebuild_is_seen_under_the_artifact_cache(project, connect, monkeypatch, tmp_path):
    monkeypatch.setenv("LAKE_CACHE_DIR", str(tmp_path / "artifacts"))
    lakefile = project.root / "lakefile.toml"
    lakefile.write_text("enableArtifactCache = true\n" + lakefile.read_text())
    project.add_library("L", {"A": "def k := 1\n"})
    goal = "import L.A\nexample : k = 1 := by\n  sorry\n"
    buffer = connect(search={"timeout": 2}).open(project.write(goal))
    buffer.run("search")
    assert "sorry" not in buffer.text
    project.write("def k := 2\n", "L/A.lean")
    project.check("lake", "build", "L")
    buffer.edit(0, len(buffer.text), goal)
    buffer.run("search")
    assert buffer.text == goal


def test_a_module_can_import_all_beside_a_meta_import(project):
    files = {"A": "module\npublic def k := 1\n", "B": "module\npublic import L.A\n"}
    goal = "module\nmeta import L.B\nimport all L.A\nexample : k = 1 := by\n  sorry\n"
    project.add_library("L", files | {"C": goal})
    assert [answer["status"] for answer in project.prove("L/C.lean")] == ["proved"]


def test_a_missing_dependency_is_never_cloned(folder, new_project):
    for command in ["init", "add .", "-c user.name=t -c user.email=t@localhost commit -m first"]:
        new_project.check("git", *command.split())
    url = json.dumps(new_project.root.as_uri())
    folder.write(f'name = "a"\n[[require]]\nname = "new"\ngit = {url}\n', "lakefile.toml")
    folder.check("lake", "update")
    assert folder.prove(folder.write(SWAP))[0]["status"] == "proved"
    folder.check("rm", "-rf", ".lake")
    assert "`new` is not checked out" in folder.tiller("prove", "Example.lean").stderr
    assert not (folder.root / ".lake/packages").exists()


def lean_that_claims(version, folder, monkeypatch):
    """A `lean` on the PATH that gives this version, and refuses every file."""
    script = folder.write(
        f"""#!/bin/sh
case $1 in
--version) echo "Lean (version {version}, x86_64, commit 0, Release)" ;;
--print-prefix) echo "{folder.root}" ;;
*) echo "$*" >>"{folder.root}/calls"; echo "Worker/Compat.lean:1:0: error: unknown"; exit 1 ;;
esac
""",
        "bin/lean",
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(script.parent), prepend=os.pathsep)
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder.root / "cache"))


def test_an_old_lean_is_refused_before_anything_is_edited(folder, new_project, monkeypatch):
    lean_that_claims("4.30.0", folder, monkeypatch)
    for ran in [new_project.tiller("init"), folder.tiller("prove", folder.write(SWAP))]:
        assert "needs Lean 4.31 or later, and this is Lean 4.30.0" in ran.stderr
    assert "tiller" not in (new_project.root / "lakefile.toml").read_text()
    assert not (new_project.root / "vendor").exists()


def test_a_failed_compile_is_remembered_until_the_doctor_comes(folder, monkeypatch):
    lean_that_claims("4.99.0-rc1", folder, monkeypatch)
    calls = folder.root / "calls"
    for command, compiles in [("prove", True), ("prove", False), ("doctor", True)]:
        calls.unlink(missing_ok=True)
        ran = folder.tiller(command, folder.write(SWAP) if command == "prove" else ".")
        assert "does not compile on Lean 4.99.0-rc1" in ran.stdout + ran.stderr
        assert calls.exists() == compiles


def test_the_editor_hears_that_the_worker_is_being_compiled(folder, connect, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder.root / "cache"))
    client = connect()
    client.open(folder.write(SWAP)).actions("sorry")
    eventually(lambda: any("compiling" in step.get("message", "") for step in client.progress))


def test_only_changed_modules_are_indexed_again(project):
    fact = "opaque P : Nat → Prop\naxiom base : ∀ n, P n\ntheorem {} (n) : P (n + 7) := base _\n"
    project.add_library("L", {"A": fact.format("old"), "B": "import L.A\n"})
    file = project.write("import L.B\nexample : P (1 + 7) := by\n  sorry\n")

    def built():
        log = project.tiller("--log", "debug", "prove", "--timeout", "1", file).stderr
        return int(log.split(" modules built")[0].split()[-1])

    assert built() >= 2
    assert built() == 0
    project.write("import L.A\ntheorem new : True := trivial\n", "L/B.lean")
    project.check("lake", "build", "L")
    assert built() == 1
