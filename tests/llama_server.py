"""A real llama-server on loopback."""

import json
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


def call(url: str, body: dict[str, Any] | None = None) -> Any:
    request = urllib.request.Request(url, json.dumps(body).encode() if body else None)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.loads(response.read().decode(errors="replace"))


@contextmanager
def llama_server(model: Path, *flags: str | Path) -> Iterator[str]:
    """Gives its URL once it has loaded the model."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = ["llama-server", "--model", model, "--port", str(port), "--log-disable", *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while True:
                assert server.poll() is None, f"{command} ended"
                with suppress(OSError):
                    call(f"{url}/health")
                    break
                time.sleep(0.05)
            yield url
        finally:
            server.kill()
