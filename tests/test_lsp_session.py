"""The server's life: its settings, its first run, its workers and its end."""

import time

import psutil
import pytest

from goals import HOPELESS, SQUARES, SWAP
from lsp_client import INVOKED, PATIENCE, eventually
from model_server import THOUGHT
from processes import have_ended, workers_of


def test_settings_apply_without_a_restart(client, folder, model_server, config_file):
    model_server.tactics = ["exact h.symm"]
    buffer = client.open(folder.write(SWAP.replace("sorry", "")))

    def has_thought():
        buffer.edit(0, 0, "\n")
        return THOUGHT in str(buffer.ghost_text("by\n  ", INVOKED))

    def set_in_editor(settings):
        client.notify("workspace/didChangeConfiguration", {"settings": {"tiller": settings}})

    assert has_thought()
    config_file.write_text(config_file.read_text() + "[search]\nthoughts = false\n")
    assert not has_thought()
    set_in_editor({"search": {"thoughts": True}})
    assert has_thought()
    set_in_editor({"search": {"thougts": False}})
    client.told("thougts")
    assert has_thought()


def test_declining_the_offers_leaves_all_working_and_they_are_not_repeated(connect, new_project):
    client = connect()
    file = new_project.write(SQUARES)
    buffer = client.open(file)
    eventually(lambda: len(client.questions) == 2)
    library, model = client.questions
    assert "vendor/tiller" in library["message"]
    assert "GB" in model["actions"][0]["title"]
    buffer.run("certificate")
    new_project.assert_accepted(buffer.text)
    assert not (new_project.root / "vendor").exists()

    later = connect()
    later.open(file).actions("sorry")
    assert not later.questions


def test_init_is_offered_neither_in_the_librarys_copy_nor_in_mathlib(client, project, folder):
    project.write('name = "tiller"\n', "vendor/tiller/lakefile.toml")
    folder.write('name = "mathlib"\n', "lakefile.toml")
    folder.check("lake", "update")
    for file in [project.write(SWAP, "vendor/tiller/Tiller/Tactic.lean"), folder.write(SWAP)]:
        client.open(file).actions("sorry")
    assert not any("tiller init" in str(question) for question in client.questions)
    assert "cache would stop working" in folder.tiller("init").stderr
    assert not (folder.root / "vendor").exists()


def test_several_projects_share_one_server_and_two_workers(client, project, new_project, folder):
    for place in [project, new_project, folder]:
        buffer = client.open(place.write(SQUARES))
        buffer.run("certificate")
        assert ("llm_ineq" in buffer.text) == (place is project)
        assert "sorry" not in buffer.text
    eventually(lambda: len(workers_of(client.process.pid)) == 2)
    for buffer in client.buffers.values():
        buffer.close()
    eventually(lambda: not workers_of(client.process.pid))


def test_an_idle_server_sleeps(client, folder):
    buffer = client.open(folder.write(SWAP))
    assert not workers_of(client.process.pid)
    buffer.run("search")
    server = psutil.Process(client.process.pid)

    def seconds():
        return sum(sum(each.cpu_times()[:2]) for each in [server, *server.children()])

    def sleeps():
        before = seconds()
        time.sleep(1)
        return seconds() == before

    eventually(sleeps, 20)


@pytest.mark.parametrize("way", ["exit", "end of input", "kill"])
def test_no_worker_outlives_the_server(connect, folder, way):
    client = connect(search={"timeout": 3600})
    client.open(folder.write(HOPELESS)).start("search")
    eventually(lambda: any("tried" in report.get("message", "") for report in client.progress))
    processes = [psutil.Process(client.process.pid), *workers_of(client.process.pid)]
    match way:
        case "exit":
            client.request("shutdown", None)
            client.notify("exit", None)
        case "end of input":
            client.stop()
        case "kill":
            client.process.kill()
    assert len(processes) == 2
    eventually(lambda: have_ended(processes), 20)


def test_the_editor_downloads_a_model_and_starts_on_its_vector(connect, folder, hub):
    client = connect(model={"name": "tiny/llama"})
    buffer = client.open(folder.write(SWAP))
    buffer.run("model")
    assert client.questions[0]["actions"][0]["title"].endswith("B)")
    assert not hub.fetched

    def reports():
        titles = {report.get("title"): report["token"] for report in list(client.progress)}
        building = titles.get("Build the steering vector")
        return [r for r in client.progress if r["token"] == building and r.get("message")]

    client.accepts = ["tiny/llama"]
    setting_up = buffer.start("model")
    eventually(reports)
    buffer.run("cancel")
    setting_up.result(PATIENCE)
    assert hub.fetched
    assert not client.messages
