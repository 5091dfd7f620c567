"""`tiller model`, and a model's faults: of the hub, of a server and of its files."""

import json
import shutil
import struct

import pytest

from hub_server import SHARD, TINY
from lsp_client import INVOKED
from model_server import ModelServer

GOAL = "⊢ 1 + 1 = 2"


def refusal(folder, *arguments, **options):
    """The one line that the command fails with."""
    ran = folder.tiller("model", *arguments, **options)
    assert (ran.returncode, ran.stderr.count("\n")) == (2, 1), ran.stderr
    return ran.stderr


def succeeds(folder, *arguments):
    return folder.check("tiller", "model", *arguments)


def pull(folder):
    assert "tiny/llama: 2" in succeeds(folder, "pull", "tiny/llama")
    assert "agrees with" in succeeds(folder, "check")


def test_pull_sets_the_first_model_and_no_later_one(folder, hub, config_file):
    assert "tiller model pull tiny/llama" in refusal(folder, "--model", "tiny/llama", "check")
    assert hub.fetched == []
    pull(folder)
    config_file.write_text('[model]\nname = "another/one"\n')
    hub.fetched.clear()
    succeeds(folder, "pull", "tiny/llama")
    assert "another/one" in config_file.read_text()
    succeeds(folder, "pull", "tiny/llama", "--use")
    assert "tiny/llama" in config_file.read_text()
    assert hub.fetched == []
    assert "check the name" in refusal(folder, "pull", "tiny/other")


def test_a_cut_off_download_is_no_model_and_resumes(folder, hub):
    hub.spoil = lambda body, start: body[: 5000 - start]
    assert "pull again to resume" in refusal(folder, "pull", "tiny/llama")
    assert "is not on this machine" in refusal(folder, "--model", "tiny/llama", "check")
    hub.fetched.clear()
    hub.spoil = lambda body, start: body
    pull(folder)
    assert [start for name, start in hub.fetched if name == SHARD] == [5000]


def test_a_stalled_download_goes_on_by_itself(folder, hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1")
    hub.spoil, hub.stall = lambda body, start: body if start else body[:5000], 3600
    pull(folder)
    assert (SHARD, 5000) in hub.fetched


def test_a_download_that_is_wrong_is_not_kept(folder, hub):
    hub.spoil = lambda body, start: body[::-1]
    assert "does not match its checksum" in refusal(folder, "pull", "tiny/llama")
    hub.spoil = lambda body, start: body
    pull(folder)


def test_a_full_disk_is_named(folder, hub):
    ran = folder.run("bash", "-c", "trap '' XFSZ; ulimit -f 32; tiller model pull tiny/llama")
    assert f"{SHARD}.part" in ran.stderr
    assert "make room" in ran.stderr
    pull(folder)


def test_two_pulls_share_a_cache(folder, hub, config_file):
    config_file.write_text('[model]\nname = "tiny/llama"\n')
    hub.stall = 0.2
    folder.check("bash", "-ec", "tiller model pull & tiller model pull; wait $!")
    assert hub.fetched.count((SHARD, 0)) == 1
    pull(folder)


def test_pull_mends_a_damaged_model(folder, hub, tmp_path):
    pull(folder)
    [shard] = (tmp_path / "hub").rglob(SHARD)
    shard.write_bytes(bytes(shard.stat().st_size))
    assert SHARD in refusal(folder, "check")
    pull(folder)


def test_a_model_too_big_for_memory_is_refused_unread(folder, tmp_path):
    """Its one matrix is a hole of 2 TB in a sparse file."""
    model = shutil.copytree(TINY, tmp_path / "big", ignore=shutil.ignore_patterns("*safetensors*"))
    size = 2 << 40
    entry = {"dtype": "BF16", "shape": [size // 128, 64], "data_offsets": [0, size]}
    norm = {"dtype": "BF16", "shape": [64], "data_offsets": [size, size + 128]}
    header = json.dumps({"model.embed_tokens.weight": entry, "model.norm.weight": norm}).encode()
    with (model / "model.safetensors").open("wb") as file:
        file.write(struct.pack("<Q", len(header)) + header)
        file.truncate(8 + len(header) + size + 128)
    assert "choose a smaller model" in refusal(folder, "--model", model, "ask", GOAL)


def test_a_passing_fault_of_the_server_is_retried(folder, model_server):
    faults = [(503, b"loading"), (429, b"busy")]
    model_server.respond = lambda request: faults.pop() if faults else model_server.propose(request)
    assert succeeds(folder, "ask", "--samples", "1", GOAL) == "skip\n\n"
    assert len(model_server.requests) == 3


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (200, b"<html>", "not a completion"),
        (200, b'{"choices": []}', "not a completion"),
        (200, b'{"choices": [{"text": 7}]}', "not a completion"),
        (200, b"[" * 100_000, "not a completion"),
        (400, b"too\nlong \x1b[2J", "status 400: too long  [2J"),
        (307, b"", "status 307"),
    ],
    ids=range(6),
)
def test_nonsense_from_the_server_gets_one_line(folder, model_server, status, body, message):
    model_server.respond = lambda request: (status, body)
    assert message in refusal(folder, "ask", GOAL)


def test_absurd_log_probabilities_do_no_harm(folder, model_server):
    logprobs = {"tokens": ["rfl", None, "x" * 99], "token_logprobs": [1e300, "a", None]}
    body = json.dumps({"choices": [{"text": "rfl", "logprobs": logprobs}]}).encode()
    model_server.respond = lambda request: (200, body)
    assert json.loads(succeeds(folder, "ask", "--json", GOAL))["logprob"] == 0


def test_a_stalled_server_is_reported_and_the_next_request_works(
    folder, model_server, config_file, client
):
    config_file.write_text(config_file.read_text() + "timeout = 1\n")
    model_server.tactics = ["xact (fun kept => kept) h"]  # It continues what is typed.
    model_server.may_answer.clear()
    assert "no answer in time" in refusal(folder, "ask", GOAL)
    buffer = client.open(folder.write("example (p : Prop) (h : p) : p := by\n  \n"))
    assert buffer.ghost_text("by\n  ", INVOKED)
    client.told("no answer in time")
    model_server.may_answer.set()
    buffer.replace("by\n  ", "by\n  e")
    assert any("kept" in item["insertText"] for item in buffer.ghost_text("\n  e", INVOKED))


def test_the_key_is_never_shown(folder, model_server, config_file, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "sesame")
    config_file.write_text(config_file.read_text() + 'key_variable = "MODEL_KEY"\n')
    model_server.respond = lambda request: (400, b"sesame is not enough")
    ran = folder.tiller("--log", "trace", "model", "ask", GOAL)
    assert "is not enough" in ran.stderr
    assert "sesame" not in ran.stdout + ran.stderr


def test_goals_for_a_local_server_pass_no_proxy(folder, model_server, monkeypatch):
    with ModelServer() as proxy:
        for name in "ALL_PROXY", "HTTP_PROXY":
            monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
        for name in "NO_PROXY", "no_proxy":
            monkeypatch.delenv(name, raising=False)
        assert succeeds(folder, "ask", GOAL) == "skip\n\n"
        assert proxy.requests == []
