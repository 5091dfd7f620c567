"""An OpenAI-compatible server on loopback, whose answers a test writes."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

THOUGHT = "This is what the script says."


class Handler(BaseHTTPRequestHandler):
    server: "ModelServer"

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        status, body = self.server.respond(request)
        with suppress(ConnectionError):  # tiller drops the requests that it no longer needs.
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class ModelServer(ThreadingHTTPServer):
    """Proposes `tactics`, one for each sample in turn. To misbehave, replace `respond`."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.tactics = ["skip"]
        self.thought = THOUGHT
        self.requests: list[dict[str, Any]] = []
        self.respond: Callable[[dict[str, Any]], tuple[int, bytes]] = self.propose
        # While it is clear, every answer waits.
        self.may_answer = threading.Event()
        self.may_answer.set()

    def propose(self, request: dict[str, Any]) -> tuple[int, bytes]:
        self.may_answer.wait()
        tactic = self.tactics[request["seed"] % len(self.tactics)]
        text = f" {self.thought}\n{tactic}" if request["prompt"].endswith("--") else tactic
        return 200, json.dumps({"choices": [{"text": text, "finish_reason": "stop"}]}).encode()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.may_answer.set()
        self.shutdown()
        self.server_close()
