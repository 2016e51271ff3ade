"""Two small English models that read a passage beside a question. Neither writes a word.

One says how well the passage bears on the question. The other looks for the words in it that
answer, and was taught with questions whose passages have none.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from brainmail.errors import BrainmailError
from brainmail.models.encoder import CHECKPOINT, GRAPH, Encoder, to_onnx
from brainmail.models.runtime import download, on_all_cores

RELEVANCE_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
ANSWER_MODEL = "deepset/tinyroberta-squad2"
_MODELS = (RELEVANCE_MODEL, ANSWER_MODEL)
_QUESTION_TOKENS = 80
_TITLE_TOKENS = 50
_PASSAGE_TOKENS = 300
_ANSWER_TOKENS = 40

Titled = tuple[str, str]  # a title, and a passage that stands under it


class RerankerUnavailable(BrainmailError):
    """The models cannot be used now. Passages are chosen by their words."""


@dataclass(frozen=True)
class Pick:
    words: str  # those of a passage that come nearest to an answer
    margin: float  # the log odds that they are one, against there being none


class Reranker:
    """Nothing is loaded until it is used, and only `fetch` downloads."""

    @property
    def is_here(self) -> bool:
        return not _missing()

    def fetch(self) -> None:
        for name in _missing():
            try:
                to_onnx(download(name, CHECKPOINT), _folder(name))
            except Exception as error:  # the hub's errors share no base class
                raise RerankerUnavailable(
                    f"The reranker {name} could not be downloaded ({type(error).__name__}). Run "
                    '"brainmail process" when online, or set reranker = "none" under [search].'
                ) from error

    def relevance(self, question: str, passages: Sequence[Titled]) -> list[float]:
        """Return log odds, from about -11 for another subject to 11."""
        model = self._relevance
        asked = model.tokens(question, _QUESTION_TOKENS)

        def score(passage: Titled) -> float:
            read = model.tokens(". ".join(passage), _PASSAGE_TOKENS)[1:]
            return float(model.run(asked + read, [0] * len(asked) + [1] * len(read))[0, 0])

        return on_all_cores(score, passages)

    def picks(self, question: str, passages: Sequence[Titled]) -> list[Pick]:
        model = self._answers
        asked = model.tokens(question, _QUESTION_TOKENS)

        def pick(passage: Titled) -> Pick:
            before = [*asked, asked[-1], *model.tokens(f"{passage[0]}.", _TITLE_TOKENS)[1:-1]]
            tokens = before + model.tokens(f" {passage[1]}", _PASSAGE_TOKENS)[1:]
            starts, ends = model.run(tokens, [0] * len(tokens)).T
            inside = slice(len(before), -1)
            odds = starts[inside, None] + ends[None, inside] - starts[0] - ends[0]
            possible = np.triu(np.tri(len(odds), k=_ANSWER_TOKENS, dtype=bool))
            first, last = divmod(int(np.where(possible, odds, -np.inf).argmax()), len(odds))
            return Pick(model.text(tokens[inside][first : last + 1]), float(odds[first, last]))

        return on_all_cores(pick, passages)

    @cached_property
    def _relevance(self) -> Encoder:
        return _load(RELEVANCE_MODEL)

    @cached_property
    def _answers(self) -> Encoder:
        return _load(ANSWER_MODEL)


def _folder(name: str) -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE, "brainmail", name)


def _missing() -> list[str]:
    return [name for name in _MODELS if not (_folder(name) / GRAPH).is_file()]


def _load(name: str) -> Encoder:
    try:
        return Encoder(_folder(name))
    except Exception as error:  # onnxruntime's and tokenizers' errors share no base class
        raise RerankerUnavailable(
            f"The reranker in {_folder(name)} could not be loaded ({error}). "
            'Delete that folder and run "brainmail process".'
        ) from error
