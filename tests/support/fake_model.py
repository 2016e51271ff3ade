"""A loopback stand-in for a model server, for faults and for scripted good answers.

It speaks the parts of Ollama's API and of the OpenAI API that brainmail uses.

    with FakeModel() as model:
        model.answer = {"summary": "...", "topics": ["..."]}  # or text, or a function of the prompt
        client = connect(model.settings())
"""

import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from brainmail import config

_PIECE = 7  # characters


class FakeModel:
    def __init__(self, answer="", tls=None):
        self.name = "fake:1b"
        self.answer = answer
        self.finish = "stop"  # None: the runner dies, and the reply is never done
        self.parameters = 10**9
        self.unsupported = ()  # options that the OpenAI API refuses, as its newer models do
        self.prompt_tokens = 10
        self.context_length = 8192
        self.installed = True
        self.seeing = ()  # the names of the models that take pictures
        # (status, body) for every chat request, or a function of the prompt that may return one.
        # Status 0 drops the connection.
        self.fault = None
        self.pause = None  # (words, event): a stream waits for the event before those words
        self.requests = []
        self.embedded = []
        self.headers = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.host = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]

    def settings(self, **changes):
        return config.Model(
            **{"provider": "ollama", "host": self.host, "name": self.name} | changes
        )

    def toml(self):
        """The [model] table of a config.toml."""
        return f'[model]\nprovider = "ollama"\nhost = "{self.host}"\nname = "{self.name}"\n'


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        model = self.server.model
        names = [model.name] if model.installed else []
        if self.path == "/api/tags":
            self._send(200, {"models": [{"model": name, "name": name} for name in names]})
        elif self.path == "/v1/models":
            listed = [{"id": name, "max_model_len": model.context_length} for name in names]
            self._send(200, {"data": listed})
        else:
            self._send(404, "not found")

    def do_POST(self):
        model = self.server.model
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not model.installed:
            self._send(404, {"error": "model not found"})
        elif self.path == "/api/show":
            facts = {"general.architecture": "fake", "fake.context_length": model.context_length}
            facts["general.parameter_count"] = model.parameters
            abilities = ["completion", *["vision"] * (request["model"] in model.seeing)]
            self._send(200, {"model_info": facts, "capabilities": abilities})
        elif self.path == "/api/embed":
            model.embedded += request["input"]
            self._send(200, {"embeddings": [_vector(text) for text in request["input"]]})
        else:
            self._chat(model, request)

    def _chat(self, model, request):
        model.requests.append(request)
        model.headers.append(self.headers)
        prompt = request["messages"][-1]["content"]
        if refused := next((name for name in model.unsupported if name in request), None):
            error = {"message": f"Unsupported parameter: '{refused}'", "param": refused}
            self._send(400, {"error": error})
            return
        if fault := (model.fault(prompt) if callable(model.fault) else model.fault):
            if fault[0]:
                self._send(*fault)
            return
        answer = model.answer(prompt) if callable(model.answer) else model.answer
        text = answer if isinstance(answer, str) else json.dumps(answer)
        write = _as_ollama if self.path == "/api/chat" else _as_openai
        body = write(model, text, request.get("stream"))
        if model.pause and request.get("stream"):
            words, event = model.pause
            lines = body.splitlines(keepends=True)[: text.index(words) // _PIECE]
            self._send(200, body, len("".join(lines)), event)
        else:
            self._send(200, body)

    def _send(self, status, body, at_once=0, go_on=None):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        try:
            self.send_response(status)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            if go_on:
                self.wfile.write(data[:at_once])
                go_on.wait(60)
            self.wfile.write(data[at_once:])
        except ConnectionError:
            pass  # The client has given up, as a test of timeouts wants it to.


def _vector(text):
    """Texts that share words are close."""
    vector = [0.0] * 64
    for word in text.lower().split():
        vector[zlib.crc32(word.encode()) % 64] += 1
    return vector


def _pieces(text):
    return [text[at : at + _PIECE] for at in range(0, len(text), _PIECE)]


def _as_ollama(model, text, stream):
    def line(content, **rest):
        return json.dumps({"message": {"role": "assistant", "content": content}, **rest})

    end = {
        "done": bool(model.finish),
        "done_reason": model.finish,
        "prompt_eval_count": model.prompt_tokens,
    }
    return "\n".join([*map(line, _pieces(text)), line("", **end)]) if stream else line(text, **end)


def _as_openai(model, text, stream):
    if not stream:
        choice = {"message": {"content": text}, "finish_reason": model.finish}
        return {"choices": [choice], "usage": {"prompt_tokens": model.prompt_tokens}}
    events = [json.dumps({"choices": [{"delta": {"content": each}}]}) for each in _pieces(text)]
    if model.finish:
        events += [
            json.dumps({"choices": [{"delta": {}, "finish_reason": model.finish}]}),
            "[DONE]",
        ]
    return "".join(f"data: {event}\n\n" for event in events)
