"""Texts as unit vectors, from a small local ONNX model or from Ollama."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from brainmail.config import Config, Model
from brainmail.errors import BrainmailError
from brainmail.models.client import ModelUnavailable
from brainmail.models.runtime import compiled, download, embeddings_lack, on_all_cores, open_session
from brainmail.models.servers import OllamaClient

Vectors = NDArray[np.float32]

LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"
OLLAMA_MODEL = "all-minilm"
_WEIGHTS = "onnx/model_quantized.onnx"
_VOCABULARY = "tokenizer.json"
_MAX_TOKENS = 256


class EmbeddingsUnavailable(BrainmailError):
    """The model cannot be used now. Search goes on by words."""


class Embedder(Protocol):
    name: str
    is_remote: bool  # the texts that it is given leave this machine

    def fetch(self) -> None:
        """Get whatever `embed` needs from the network."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return one row of length 1 for each text."""

    def knows(self, word: str) -> bool:
        """Return whether the model is known to have this very word, so that it is no typo."""


def embedder_for(settings: Config) -> Embedder | None:
    """Return the embedder that is asked for, if it can run. Nothing is loaded until it is used."""
    match settings.search.embeddings:
        case "auto" if not embeddings_lack():
            return LocalEmbedder(settings.search.model or LOCAL_MODEL)
        case "ollama":
            return OllamaEmbedder(settings.model, settings.search.model or OLLAMA_MODEL)
        case _:
            return None


class LocalEmbedder:
    """A mean-pooled sentence model: a Hugging Face repository, or a folder laid out like one."""

    is_remote = False

    def __init__(self, name: str) -> None:
        self.name = name

    def folder(self) -> Path | None:
        """Return where the model is, if all of it is on this machine."""
        # The cache's documented layout is read directly, since importing the hub's client
        # takes longer than a whole search.
        from huggingface_hub.constants import HF_HUB_CACHE

        cache = Path(HF_HUB_CACHE, "models--" + self.name.replace("/", "--"))
        folder = Path(self.name).expanduser()
        if (revision := cache / "refs" / "main").is_file():
            folder = cache / "snapshots" / revision.read_text().strip()
        return folder if all((folder / f).is_file() for f in (_WEIGHTS, _VOCABULARY)) else None

    def fetch(self) -> None:
        if self.folder():
            return
        try:
            download(self.name, (_VOCABULARY, _WEIGHTS))
        except Exception as error:  # the hub's errors share no base class
            raise EmbeddingsUnavailable(
                f"The embedding model {self.name} could not be downloaded "
                f'({type(error).__name__}). Run "brainmail process" when online, or set '
                'embeddings = "none" under [search].'
            ) from error

    def embed(self, texts: Sequence[str]) -> Vectors:
        if len(texts) == 1:
            return unit(self._model.pooled(texts[0])[None])
        # One text to a thread: a quantised model scales by the whole batch, so a text's vector
        # would depend on its neighbours, and on a CPU a batch is no faster.
        return unit(np.array(on_all_cores(self._model.pooled, texts)))

    def knows(self, word: str) -> bool:
        return self._model.is_one_token(word)

    @cached_property
    def _model(self) -> "_OnnxModel":
        if not (folder := self.folder()):
            raise EmbeddingsUnavailable(
                f'The embedding model {self.name} is not on this machine. Run "brainmail process".'
            )
        try:
            return _OnnxModel(folder)
        except Exception as error:  # onnxruntime's and tokenizers' errors share no base class
            raise EmbeddingsUnavailable(
                f"The embedding model in {folder} could not be loaded ({error}). "
                'Delete that folder and run "brainmail process".'
            ) from error


class _OnnxModel:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        cut = {"max_length": _MAX_TOKENS, "strategy": "LongestFirst", "stride": 0}
        stored = json.loads((folder / _VOCABULARY).read_bytes())
        limits = {"padding": None, "truncation": cut | {"direction": "Right"}}
        tokenizer: Any = Tokenizer.from_str(json.dumps(stored | limits))
        self._tokenizer = compiled(tokenizer)
        self._session = open_session(folder / _WEIGHTS)
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]

    def is_one_token(self, word: str) -> bool:
        return len(self._tokenizer.encode(word).ids) == len(self._tokenizer.encode("a").ids)

    def pooled(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        tokens = self._session.run(None, {name: known[name] for name in self._inputs})[0][0]
        return np.asarray(tokens.mean(axis=0), dtype=np.float32)


class OllamaEmbedder:
    def __init__(self, server: Model, model: str) -> None:
        self.name = f"ollama:{model}"
        self._client = OllamaClient(server.model_copy(update={"name": model}))
        self.is_remote = self._client.is_remote

    def fetch(self) -> None:
        """Do nothing: pulling a model into Ollama is left to its owner."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        try:
            rows = self._client.embed(texts)
            return unit(np.array(rows, dtype=np.float32).reshape(len(texts), -1))
        except (ModelUnavailable, ValueError) as error:
            raise EmbeddingsUnavailable(
                f"Ollama at {self._client.host} gave no embeddings. Start it and run "
                f'"ollama pull {self._client.name}".'
            ) from error

    def knows(self, word: str) -> bool:
        return False  # Ollama does not show its models' vocabularies


def unit(rows: Vectors) -> Vectors:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / np.maximum(lengths, 1e-9), dtype=np.float32)
