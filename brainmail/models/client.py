"""What every model server offers, and how asking one can fail."""

import ipaddress
import json
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import HttpUrl

from brainmail import config
from brainmail.errors import BrainmailError, UsageError
from brainmail.models.context import estimate_tokens
from brainmail.trust import system_trust

Schema = Mapping[str, Any]

PROBE_SECONDS = 5.0
# The server wraps a prompt in the model's chat template, which may hold a system message.
TEMPLATE_TOKENS = 96
_TOKENS_A_MESSAGE = 8
# Contexts for when the settings name none. Most models allow more than the memory does.
USUAL_CONTEXT = 8192
LARGE_CONTEXT = 16384
_SMALL_MODEL_PARAMETERS = 3e9
_PLANNING_PARAMETERS = 7e9


class ModelUnavailable(BrainmailError):
    """The model cannot answer now: it is down, missing, busy or too large for the memory."""


class RequestFailed(ModelUnavailable):
    """One request failed or timed out. Others may work, so it is no reason to stop asking."""


class TimedOut(RequestFailed):
    """The server took the request and said nothing. Asking again may only double the wait."""


class AnswerRejected(BrainmailError):
    """The model answered, and the answer must not be shown. The message says why."""


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str
    images: tuple[bytes, ...] = ()  # JPEGs


HELLO = (Message("user", "Hello"),)
# One request of the user's, or a whole chat.
Prompt = str | Sequence[Message]


@dataclass(frozen=True)
class Completion:
    text: str
    finished: bool
    prompt_tokens: int


class ModelClient(ABC):
    """One model on one server. Threads may share it; it connects only when asked something."""

    def __init__(self, settings: config.Model) -> None:
        self.settings = settings
        self.name = settings.name
        self.host = _server_url(settings.host)
        self._context_tokens: int | None = None
        self._parameters = 0  # unless the server tells
        self._lock = threading.Lock()

    @property
    def is_remote(self) -> bool:
        """Whether what it is asked leaves this machine. Ollama passes its cloud models' on."""
        is_cloud = self.name.strip().lower().removesuffix(":latest").endswith(("-cloud", ":cloud"))
        return is_cloud or not is_this_machine(self.host)

    @abstractmethod
    def probe(self) -> None:
        """Raise ModelUnavailable unless the server answers and has the model. Loads nothing."""

    @abstractmethod
    def sees(self) -> bool | None:
        """Whether the model takes pictures, or None if the server does not say. Loads nothing."""

    @property
    def context_tokens(self) -> int:
        """The context size, as set or as suits the model, within what the server allows."""
        with self._lock:
            if self._context_tokens is None:
                with _unavailable_if_it_fails():
                    self._context_tokens = self._context(self.settings.context_tokens)
            return self._context_tokens

    @property
    def is_small(self) -> bool:
        """Whether the server says that the model is too small to follow instructions."""
        return self._is_under(_SMALL_MODEL_PARAMETERS)

    @property
    def can_plan(self) -> bool:
        """A model of 3 billion parameters takes the steps, and chooses worse than search does."""
        return not self._is_under(_PLANNING_PARAMETERS)

    def _is_under(self, parameters: float) -> bool:
        _ = self.context_tokens  # which asks the server
        return 0 < self._parameters < parameters

    def room(self, max_tokens: int) -> int:
        """How long a prompt may be, by `prompt_tokens`, if the answer may take `max_tokens`."""
        return self.context_tokens - max_tokens - TEMPLATE_TOKENS

    def complete(self, prompt: Prompt, schema: Schema, max_tokens: int) -> dict[str, Any]:
        """Return the JSON object that the model writes under a JSON schema."""
        try:
            return self.complete_once(prompt, schema, max_tokens)
        except RequestFailed:
            # Tell a server that fails on everything from one that failed on one prompt.
            with _unavailable_if_it_fails():
                self._reply(HELLO, schema, 1)
            raise

    def complete_once(self, prompt: Prompt, schema: Schema, max_tokens: int) -> dict[str, Any]:
        """The same with one request only, for when someone is waiting."""
        reply = self._reply(self._sendable(prompt, max_tokens), schema, max_tokens)
        if reply.prompt_tokens >= self.context_tokens:
            raise AnswerRejected("the prompt filled the model's context and may have been cut")
        if not reply.finished:
            raise AnswerRejected("it is cut off")
        return _json_object(reply.text)

    def stream(self, prompt: Prompt, max_tokens: int) -> Generator[str, None, bool]:
        """Yield unchecked text as it is written, and return whether it ended within `max_tokens`.

        Raises RequestFailed, after what has come, if the server stops before it is done.
        """
        return (yield from self._pieces(self._sendable(prompt, max_tokens), max_tokens))

    def _sendable(self, prompt: Prompt, max_tokens: int) -> list[Message]:
        if prompt_tokens(prompt) > self.room(max_tokens):
            raise AnswerRejected(
                f"the prompt does not fit the model's context of {self.context_tokens} tokens"
            )
        # Servers read "<|im_end|>" and its kin as control tokens, even inside a message.
        return [
            replace(
                each, content=each.content.replace("<|", "<!").encode(errors="replace").decode()
            )
            for each in _messages(prompt)
        ]

    def _chat(self, messages: Sequence[Message], **options: object) -> dict[str, Any]:
        return {"model": self.name, "messages": list(map(self._written, messages)), **options}

    def _stopped_early(self) -> ModelUnavailable:
        return self._refused(0, "it stopped before its answer was done")

    def _http_options(self, seconds: float) -> dict[str, Any]:
        import httpx

        key = self._api_key()
        return {
            "headers": {"Authorization": f"Bearer {key}"} if key else {},
            "timeout": httpx.Timeout(seconds, connect=PROBE_SECONDS),
            # A proxy named in the environment must not see what is meant for this machine.
            "trust_env": not is_this_machine(self.host),
            "follow_redirects": False,
            "verify": _certificates(),
        }

    def _api_key(self) -> str | None:
        variable = self.settings.api_key_env
        if not variable:
            return None
        key = os.environ.get(variable, "").strip()
        if not key or not (key.isascii() and key.isprintable()):
            raise ModelUnavailable(f"Set the environment variable {variable} to the server's key.")
        return key

    @contextmanager
    def _explaining_errors(self, if_down: str) -> Iterator[None]:
        """Turn whatever goes wrong with a request into an error that names the cause and fix."""
        import httpx

        try:
            yield
        except httpx.HTTPStatusError as error:
            raise self._refused(error.response.status_code, error.response.text) from error
        except (ConnectionError, httpx.ConnectError, httpx.ConnectTimeout) as error:
            # Ollama's client hides the first error behind one of its own.
            if "certificate" in f"{error} {error.__context__}".lower():
                if_down = (
                    f"The certificate of {self.host} is not trusted. Add its authority to this "
                    "system's certificates, or name that in the variable SSL_CERT_FILE."
                )
            raise ModelUnavailable(if_down) from error
        except httpx.TimeoutException as error:
            raise TimedOut(
                f"{self.name} at {self.host} did not answer in time. Under [model] in config.toml, "
                "choose a smaller model or raise timeout_seconds."
            ) from error
        except httpx.HTTPError as error:
            raise self._refused(0, "the connection broke") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise RequestFailed(
                f"The answer from {self.host} is not what a model server sends. "
                "Check host and provider under [model] in config.toml."
            ) from error

    def _refused(self, status: int, detail: str) -> ModelUnavailable:
        """The error for an HTTP status that means the same on every server."""
        detail = " ".join(detail.split())[:200].rstrip(".")
        if status in (401, 403):
            return ModelUnavailable(
                f"{self.host} refused the request ({status}). Put its key in an environment "
                "variable, and name that as api_key_env under [model] in config.toml."
            )
        if status in (429, 503):
            return ModelUnavailable(
                f"{self.host} is busy. If it stays so, lower parallel under [model] in config.toml."
            )
        if "memory" in detail.lower():
            return ModelUnavailable(
                f"{self.name} does not fit in memory ({detail}). Under [model] in config.toml, "
                "choose a smaller model or lower context_tokens."
            )
        return RequestFailed(
            f"{self.host} could not run {self.name} ({detail or status}). See the server's log, "
            "and check the settings under [model] in config.toml."
        )

    @abstractmethod
    def _written(self, message: Message) -> dict[str, Any]:
        """Return a message as this server takes it."""

    @abstractmethod
    def _context(self, wanted: int | None) -> int:
        """Choose the context size, within what the server will give this model."""

    @abstractmethod
    def _reply(
        self, messages: Sequence[Message], schema: Schema, max_tokens: int
    ) -> Completion: ...

    @abstractmethod
    def _pieces(
        self, messages: Sequence[Message], max_tokens: int
    ) -> Generator[str, None, bool]: ...


def prompt_tokens(prompt: Prompt) -> int:
    """Estimate how much of a client's `room` a prompt takes."""
    messages = _messages(prompt)
    wrapping = _TOKENS_A_MESSAGE * (len(messages) - 1)
    return wrapping + sum(estimate_tokens(message.content) for message in messages)


def _messages(prompt: Prompt) -> Sequence[Message]:
    return [Message("user", prompt)] if isinstance(prompt, str) else prompt


@contextmanager
def _unavailable_if_it_fails() -> Iterator[None]:
    """Blame the server for the failure of a request that does not depend on any prompt."""
    try:
        yield
    except RequestFailed as error:
        raise ModelUnavailable(str(error)) from error


def is_this_machine(url: str) -> bool:
    """Tell whether a URL is local by its text alone: a name may lead elsewhere tomorrow."""
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".") == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


# Loaded once, as that takes longer than a probe does.
_certificates = cache(system_trust)


def _server_url(host: str) -> str:
    """Return the server's URL. A bare "host" or "host:port" will do, as it does for Ollama."""
    bare = "://" not in host
    try:
        url = HttpUrl(f"http://{host}" if bare else host)
    except ValueError:
        raise UsageError(
            'host under [model] in config.toml should be a URL, such as "http://127.0.0.1:11434".'
        ) from None
    if bare and ":" not in host.rpartition("]")[2]:
        return f"http://{url.host}:11434"
    return str(url).rstrip("/")


def _json_object(text: str) -> dict[str, Any]:
    """Read the object in a reply. A server that ignores schemas lets a model fence it, or chat."""
    answer = text.rpartition("</think>")[2] if text.lstrip().startswith("<think>") else text
    try:
        # Constrained decoding lets a model put raw line breaks inside strings.
        value, _ = json.JSONDecoder(strict=False).raw_decode(answer, answer.index("{"))
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise AnswerRejected("it is not the JSON object that was asked for")
    return value
