"""A model hub on loopback, which can be made to misbehave."""

import hashlib
import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import pytest

from lean_project import REPOSITORY

TINY = REPOSITORY / "server/model/tests/references/llama"
SHARD = "model-00001-of-00002.safetensors"


class HubHandler(BaseHTTPRequestHandler):
    server: "Hub"

    def do_GET(self) -> None:
        files = {file.name: file.read_bytes() for file in TINY.iterdir()}
        status, name = 200, self.path.rsplit("/", 1)[1]
        if self.path == "/api/models/tiny/llama":
            body = b'{"sha": "abc"}'
        elif self.path == "/api/models/tiny/llama/tree/abc":
            entries = [
                {"path": name, "size": len(data), "lfs": {"oid": hashlib.sha256(data).hexdigest()}}
                for name, data in files.items()
            ]
            body = json.dumps(entries).encode()
        elif self.path.startswith("/tiny/llama/resolve/abc/"):
            start = int(self.headers.get("Range", "=0-").split("=")[1][:-1])
            status, body = 206 if start else 200, files[name][start:]
            self.server.fetched.append((name, start))
        else:
            status, body = 404, b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(self.server.spoil(body, start) if name == SHARD else body)
            time.sleep(self.server.stall if name == SHARD and start == 0 else 0)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Hub(ThreadingHTTPServer):
    """It has the one model `tiny/llama`."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), HubHandler)
        # Each file that was asked for, with the byte to start at.
        self.fetched: list[tuple[str, int]] = []
        # What is sent of SHARD, and for how many seconds its first transfer then stays open.
        self.spoil: Callable[[bytes, int], bytes] = lambda body, start: body
        self.stall = 0.0


@pytest.fixture
def hub(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Hub]:
    with Hub() as server:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_TOKEN", "none")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
