"""The editor's side of LSP: buffers that can be typed into, and what the server tells the user."""

import itertools
import json
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from lean_project import BINARY

Json = dict[str, Any]
T = TypeVar("T")
PATIENCE = 180
INVOKED, AUTOMATIC = 1, 2


def eventually(look: Callable[[], T | None], patience: float = PATIENCE) -> T:
    """The first true value of `look`."""
    deadline = time.monotonic() + patience
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


class ResponseError(Exception):
    pass


class Buffer:
    def __init__(self, client: "Client", uri: str, text: str) -> None:
        self.client, self.uri, self.text, self.version = client, uri, text, 0
        self.typed_version = 0
        self.diagnostics: list[Json] = []

    def position(self, offset: int) -> Json:
        *above, line = self.text[:offset].split("\n")
        return {"line": len(above), "character": len(line.encode("utf-16-le")) // 2}

    def offset(self, position: Json) -> int:
        lines = self.text.split("\n")
        head = lines[position["line"]].encode("utf-16-le")[: 2 * position["character"]]
        return sum(len(line) + 1 for line in lines[: position["line"]]) + len(
            head.decode("utf-16-le")
        )

    def at(self, where: int | str) -> Json:
        """The cursor at an offset, or at the end of the first `where` in the text."""
        offset = where if isinstance(where, int) else self.text.index(where) + len(where)
        return {"textDocument": {"uri": self.uri}, "position": self.position(offset)}

    def edit(self, start: int, end: int, text: str) -> None:
        with self.client.lock:
            span = {"start": self.position(start), "end": self.position(end)}
            self.text = self.text[:start] + text + self.text[end:]
            self.version = self.typed_version = self.version + 1
            document = {"uri": self.uri, "version": self.version}
            change = {"textDocument": document, "contentChanges": [{"range": span, "text": text}]}
            self.client.notify("textDocument/didChange", change)

    def replace(self, old: str, new: str) -> None:
        with self.client.lock:
            start = self.text.index(old)
            self.edit(start, start + len(old), new)

    def apply(self, span: Json, text: str) -> None:
        self.edit(self.offset(span["start"]), self.offset(span["end"]), text)

    def ask_actions(self, where: int | str, **context: Any) -> Future[Any]:
        cursor = self.at(where)
        position = cursor.pop("position")
        cursor |= {
            "range": {"start": position, "end": position},
            "context": {"diagnostics": []} | context,
        }
        return self.client.send("textDocument/codeAction", cursor)

    def actions(self, where: int | str, **context: Any) -> dict[str, Json]:
        """The commands on offer, by title."""
        actions = self.ask_actions(where, **context).result(PATIENCE) or []
        return {action["title"]: action["command"] for action in actions}

    def start(self, command: str, where: int | str = "sorry") -> Future[Any]:
        params = {"command": f"tiller.{command}", "arguments": [self.at(where)]}
        return self.client.send("workspace/executeCommand", params)

    def run(self, command: str, where: int | str = "sorry") -> None:
        self.start(command, where).result(PATIENCE)

    def ask_ghost_text(self, where: int | str, trigger: int = AUTOMATIC) -> Future[Any]:
        params = self.at(where) | {"context": {"triggerKind": trigger}}
        return self.client.send("textDocument/inlineCompletion", params)

    def ghost_text(self, where: int | str, trigger: int = AUTOMATIC) -> list[Json]:
        answer = self.ask_ghost_text(where, trigger).result(PATIENCE)
        return list(answer["items"]) if answer else []

    def close(self) -> None:
        self.client.notify("textDocument/didClose", {"textDocument": {"uri": self.uri}})


class Client:
    def __init__(self, settings: Json) -> None:
        self.process = subprocess.Popen(
            [BINARY, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.lock = threading.RLock()
        self.ids = itertools.count(1)
        self.pending: dict[int, Future[Any]] = {}
        self.buffers: dict[str, Buffer] = {}
        self.messages: list[str] = []
        self.questions: list[Json] = []
        self.progress: list[Json] = []
        self.improved: list[Json] = []
        self.edits: list[Json] = []
        # A question gets the first of its choices that has one of these in it, or else none.
        self.accepts: list[str] = []
        # Called before each of the server's edits, as if the user had typed just then.
        self.before_edit: Callable[[], None] = lambda: None
        self.on_edit: Callable[[Buffer, str], None] = lambda buffer, before: None
        threading.Thread(target=self.listen, daemon=True).start()
        capabilities = {"window": {"workDoneProgress": True}}
        self.request(
            "initialize", {"capabilities": capabilities, "initializationOptions": settings}
        )
        self.notify("initialized", {})

    def write(self, message: Json) -> None:
        if message.get("params", {}) is None:
            del message["params"]
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        assert self.process.stdin
        with self.lock:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self.process.stdin.flush()

    def notify(self, method: str, params: Json | None) -> None:
        self.write({"method": method, "params": params})

    def send(self, method: str, params: Json | None) -> Future[Any]:
        number, answer = next(self.ids), Future[Any]()
        self.pending[number] = answer
        self.write({"id": number, "method": method, "params": params})
        return answer

    def request(self, method: str, params: Json | None) -> Any:
        return self.send(method, params).result(PATIENCE)

    def cancel(self, answer: Future[Any]) -> None:
        for number, pending in list(self.pending.items()):
            if pending is answer:
                self.notify("$/cancelRequest", {"id": number})

    def open(self, file: Path) -> Buffer:
        buffer = Buffer(self, file.as_uri(), file.read_bytes().decode())
        self.buffers[buffer.uri] = buffer
        document = {"uri": buffer.uri, "languageId": "lean", "version": 0, "text": buffer.text}
        self.notify("textDocument/didOpen", {"textDocument": document})
        return buffer

    def told(self, words: str) -> str:
        """Waits for a message that has `words` in it."""
        try:
            return eventually(lambda: next((m for m in self.messages if words in m), None), 20)
        except AssertionError:
            raise AssertionError(f"{words!r} is not in {self.messages}") from None

    def apply_edit(self, edit: Json) -> bool:
        self.before_edit()
        [change] = edit["documentChanges"]
        buffer = self.buffers[change["textDocument"]["uri"]]
        with self.lock:
            # As in VS Code, where two edits for one version can both pass its check.
            if change["textDocument"]["version"] < buffer.typed_version:
                return False
            typed_version = buffer.typed_version
            before = buffer.text
            self.edits.append(change)
            for part in reversed(change["edits"]):
                buffer.apply(part["range"], part["newText"])
            buffer.typed_version = typed_version
            self.on_edit(buffer, before)
        return True

    def serve(self, method: str, params: Json) -> Any:
        match method:
            case "workspace/applyEdit":
                return {"applied": self.apply_edit(params["edit"])}
            case "window/showMessageRequest":
                self.questions.append(params)
                chosen = (
                    a for a in params["actions"] if any(w in a["title"] for w in self.accepts)
                )
                return next(chosen, None)
            case "window/showMessage":
                self.messages.append(params["message"])
            case "$/progress":
                self.progress.append({"token": params["token"]} | params["value"])
            case "textDocument/publishDiagnostics":
                self.buffers[params["uri"]].diagnostics = params["diagnostics"]
            case "tiller/completionsImproved":
                self.improved.append(params)
        return None

    def listen(self) -> None:
        output = self.process.stdout
        assert output
        with suppress(BrokenPipeError, ValueError):  # The test has ended.
            while header := output.readline():
                output.readline()
                message = json.loads(output.read(int(header.split(b":")[1])))
                if "method" in message:
                    result = self.serve(message["method"], message.get("params", {}))
                    if "id" in message:
                        self.write({"id": message["id"], "result": result})
                elif "error" in message:
                    self.pending.pop(message["id"]).set_exception(ResponseError(message["error"]))
                else:
                    self.pending.pop(message["id"]).set_result(message["result"])
        for answer in list(self.pending.values()):
            answer.set_exception(ResponseError("the server has ended"))

    def stop(self) -> None:
        assert self.process.stdin
        with self.lock, suppress(BrokenPipeError):
            self.process.stdin.close()
        self.process.wait(30)
