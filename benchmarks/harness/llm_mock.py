"""A server on loopback that speaks the chat completions API."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A whole HTTP response, in place of an answer."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


def error(status, message="", **more):
    """As OpenAI's are shaped. It asks to be retried at once, so that no test waits."""
    return Raw(status, {"error": {"message": message, **more}}, {"retry-after-ms": "1"})


def completion(content, tokens_in=100, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return Raw(200, {"choices": [choice], "usage": {"prompt_tokens": tokens_in, "completion_tokens": 10}})


class MockLlm(ThreadingHTTPServer):
    """Set `answer` to a function from a request's body to a dict (the model's JSON), a string or a `Raw`."""

    def __init__(self, answer=lambda body: {}):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer, self.url = answer, f"http://127.0.0.1:{self.server_port}/v1"
        self.bodies, self.headers, self.paths = [], [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that gave up has closed its end."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        self.server.paths.append(self.path)
        said = self.server.answer(body)
        if not isinstance(said, Raw):
            said = completion(said if isinstance(said, str) else json.dumps(said))
        content = (said.body if isinstance(said.body, str) else json.dumps(said.body)).encode()
        self.send_response(said.status)
        for name, value in {"Content-Type": "application/json", **said.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
