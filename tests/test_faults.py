"""Workers that die, hang or grow, caches that are spoilt, and goals past the limits."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from goals import HOPELESS, SWAP
from lean_project import BINARY
from lsp_client import eventually
from processes import have_ended, workers_of


def prove_anew(buffer):
    buffer.edit(0, len(buffer.text), buffer.text.split("theorem")[0] + SWAP)
    buffer.run("search")
    assert "sorry" not in buffer.text


def test_a_killed_worker_is_replaced(folder, client):
    buffer = client.open(folder.write(SWAP))
    prove_anew(buffer)
    [worker] = workers_of(client.process.pid)
    worker.kill()
    prove_anew(buffer)


def test_a_hung_worker_is_killed(folder, client):
    buffer = client.open(folder.write(HOPELESS))
    search = buffer.start("search")
    eventually(lambda: any("tactics tried" in step.get("message", "") for step in client.progress))
    [worker] = workers_of(client.process.pid)
    worker.suspend()
    client.cancel(search)
    eventually(lambda: have_ended([worker]))
    prove_anew(buffer)


def test_a_worker_that_outgrows_its_memory_is_stopped(folder, config_file):
    config_file.write_text("[lean]\nmemory_mb = 900\n")
    glutton = (
        "run_cmd do\n  let mut all := #[]\n  repeat all := all.push (2 ^ (4000000 + all.size))\n"
    )
    greedy = folder.write(f"import Lean\n\n{glutton}\n{SWAP}", "Greedy.lean")
    stopped, proved = folder.prove("--timeout", "0.5", greedy) + folder.prove(folder.write(SWAP))
    assert "more than 900 MB" in stopped["message"]
    assert proved["status"] == "proved"


def test_rebuilt_imports_are_seen(project, client):
    with (project.root / "lakefile.toml").open("a") as lakefile:
        lakefile.write('\n[[lean_lib]]\nname = "Base"\n')
    goal = "theorem value : base = {} := by\n  sorry\n"
    buffer = client.open(project.write("import Base\n"))
    for value in [1, 2]:
        project.write(f"def base := {value}\n", "Base.lean")
        project.check("lake", "build", "Base")
        buffer.edit(0, len(buffer.text), "import Base\n" + goal.format(value))
        buffer.run("search")
        assert "sorry" not in buffer.text


def test_workers_are_few_and_close_when_idle(folder, connect):
    client = connect(lean={"workers": 1, "idle_seconds": 3})
    for name in "AB":
        prove_anew(client.open(folder.write(SWAP, f"{name}.lean")))
    eventually(lambda: len(workers_of(client.process.pid)) <= 1)
    eventually(lambda: not workers_of(client.process.pid))


def outlives_sigkill(folder, text, is_busy, **variables):
    """Kills tiller once `is_busy` holds of one of its descendants, and waits for all of them."""
    command = [BINARY, "prove", "--only", "search", "--timeout", "600", folder.write(text)]
    with subprocess.Popen(command, env=os.environ | variables) as process:
        tiller = psutil.Process(process.pid)

        def family():
            found = tiller.children(recursive=True)
            try:
                return any(map(is_busy, found)) and found
            except psutil.NoSuchProcess:
                return None

        descendants = eventually(family)
        for child in descendants:  # Not even one that would soon end by itself may be left.
            if child.is_running() and is_busy(child) and child.name() == "lean":
                child.suspend()
        process.send_signal(signal.SIGKILL)
    eventually(lambda: have_ended(descendants), 20)


def test_no_worker_outlives_tiller(folder):
    outlives_sigkill(
        folder, HOPELESS, lambda child: "worker-" in child.name() and child.cpu_times().user > 1
    )


def test_no_compiler_outlives_tiller(folder, tmp_path):
    def compiles(child):
        return child.name() == "lean" and child.cmdline()[-1:] == ["Worker/Header.lean"]

    outlives_sigkill(folder, SWAP, compiles, XDG_CACHE_HOME=str(tmp_path / "cache"))


def test_two_tillers_mend_a_corrupt_cache_together(folder, tmp_path, monkeypatch):
    logged = folder.tiller("--log", "debug", "prove", folder.write(SWAP)).stderr
    program = Path(re.search("the worker is (.*)", logged)[1])
    spoilt = tmp_path / "cache/tiller/workers" / program.name
    spoilt.parent.mkdir(parents=True)
    shutil.copy(program, spoilt)
    os.truncate(spoilt, 10_000)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    command = [BINARY, "prove", folder.write(SWAP)]
    both = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    told = [process.communicate()[1] for process in both]
    assert [process.returncode for process in both] == [0, 0], told
    assert "".join(told).count("compiling the worker") == 1


def test_a_full_disk_loses_nothing(folder):
    file = folder.write(SWAP + "-- Padding.\n" * 1000)
    before = file.read_text()
    ran = folder.run("sh", "-c", 'trap "" XFSZ; ulimit -f 4; exec tiller prove --write "$0"', file)
    assert ran.returncode == 2
    assert "cannot write" in ran.stderr
    assert (file.read_text(), os.listdir(folder.root)) == (before, [file.name])
    assert folder.tiller("prove", "--write", file).returncode == 0


@pytest.mark.parametrize("only", [[], ["--only", "sos"]])
def test_a_goal_past_the_limits_is_refused(project, config_file, only):
    config_file.write_text("[lean]\nmemory_mb = 2000\n")
    claims = ["1 ≤ (a + b + c)^1000 + a", "a ≤ a^(10^9) + b^2 + 1", "(a + b + c + 1)^90 ≥ a - 1"]
    goals = "".join(f"example (a b c : Rat) : {claim} := by sorry\n" for claim in claims)
    answers = project.prove(*only, "--timeout", "10", project.write(f"import Tiller\n{goals}"))
    assert [("too large" in answer["message"]) for answer in answers] == [True] * 3, answers
