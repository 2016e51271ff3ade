"""What a model is asked to write: a summary, topics, a few lines of prose. All come back checked.

Every prompt puts the text first and the task last. An article's two prompts then start alike, and
the server reads the article once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from brainmail.hashing import stable_id
from brainmail.models.checks import checked_prose, checked_topics, checked_translation
from brainmail.models.client import (
    AnswerRejected,
    ModelClient,
    ModelUnavailable,
    Schema,
    prompt_tokens,
)
from brainmail.models.context import estimate_tokens, fit
from brainmail.templating import render
from brainmail.text.sentences import language_of
from brainmail.text.shape import CODE, TABLE_ROW, TextBlock, blocks

Written = TypeVar("Written", covariant=True)

SUMMARY_WORDS = 60

# English needs under two; the rest is for scripts that tokenizers know less well.
_TOKENS_A_WORD = 4
_TOPICS_TOKENS = 80
# Models count words badly, so an answer may run this far over before sentences are dropped.
_LEEWAY = 1.4
_TITLE_TOKENS = 60
_AUTHOR_TOKENS = 30
# Kept free for the longer of the two tasks, so that both get the same selection of the article.
_TASK_TOKENS = 250
_REASON_TOKENS = 40
_RETRY = "Your last try was refused, as {}. Write it anew, and add or work out nothing yourself."
_MOST_ASIDE_TOKENS = 300
# The lines of each listing or table that are sent: as many as lets the whole article fit.
_LISTING_LINES = (30, 4, 0)

# The first name is the one that prompts use.
_LANGUAGES = {
    "de": ("German", "Deutsch"),
    "en": ("English",),
    "es": ("Spanish", "Español"),
    "fr": ("French", "Français"),
    "it": ("Italian", "Italiano"),
    "ja": ("Japanese", "日本語"),
    "ko": ("Korean", "한국어"),
    "nl": ("Dutch", "Nederlands"),
    "pl": ("Polish", "Polski"),
    "pt": ("Portuguese", "Português"),
    "ru": ("Russian", "Русский"),
    "zh": ("Chinese", "中文"),
}


@dataclass(frozen=True)
class Article:
    title: str
    text: str
    note: str = ""
    shape: str = ""
    genre: str = ""
    author: str = ""


@dataclass(frozen=True)
class Task(Generic[Written]):
    """A prompt, and the check that turns the model's answer into a result."""

    prompt: str
    schema: Schema
    max_tokens: int
    check: Callable[[dict[str, Any]], Written]
    may_retry: bool = False

    @property
    def prompt_hash(self) -> str:
        return stable_id(self.prompt)

    def ask(self, client: ModelClient) -> Written:
        """Return the checked answer, or raise AnswerRejected or ModelUnavailable."""
        answer = client.complete(self.prompt, self.schema, self.max_tokens)
        try:
            return self.check(answer)
        except AnswerRejected as error:
            # A good model mostly fails by adding what it knows, and can leave that out if told.
            prompt = f"{self.prompt}\n{_RETRY.format(fit(str(error), _REASON_TOKENS))}"
            if not self.may_retry or prompt_tokens(prompt) > client.room(self.max_tokens):
                raise
        return self.check(client.complete(prompt, self.schema, self.max_tokens))


def summary_task(client: ModelClient, article: Article) -> Task[str]:
    seen = excerpt(client, article)
    note = " ".join(fit(article.note, _aside_tokens(client)).split())
    return _prose_task(
        client, "summary", seen, SUMMARY_WORDS, article=seen, note=note, genre=article.genre
    )


def topics_task(
    client: ModelClient, article: Article, own: Sequence[str] = (), nearby: Sequence[str] = ()
) -> Task[list[str]]:
    """The model is offered the topics that the item has now, then the library's nearest."""
    seen = excerpt(client, article)
    offered = [*own, *nearby]
    while estimate_tokens("; ".join(offered)) > _aside_tokens(client):
        offered.pop()
    topics = {"type": "array", "items": {"type": "string"}, "minItems": 1, "maxItems": 4}
    return Task(
        render("prompts/topics.j2", article=seen, offered=offered),
        object_schema(topics=topics),
        _TOPICS_TOKENS,
        lambda answer: checked_topics(answer.get("topics"), seen, own, nearby),
    )


def write_prose(client: ModelClient, task: str, text: str, max_words: int) -> str | None:
    """Have the model do `task` from the text alone, in `max_words` at most.

    Returns None if the model cannot answer or its answer fails the checks.
    """
    words = int(max_words / _LEEWAY)
    try:
        room = client.room(_answer_tokens(client, words)) - _TASK_TOKENS - estimate_tokens(task)
        if not (seen := fit(text.strip(), room)):
            return None
        return _prose_task(client, "prose", seen, words, text=seen, task=task).ask(client)
    except (AnswerRejected, ModelUnavailable):
        return None


def excerpt(client: ModelClient, article: Article) -> str:
    """The title, the author and as much of the text as the model's context holds.

    Code and tables give way first. If the prose is still too long, it is sampled to its end.
    """
    title = " ".join(fit(article.title, _TITLE_TOKENS).split())
    author = " ".join(fit(article.author, _AUTHOR_TOKENS).split())
    room = client.room(_answer_tokens(client, SUMMARY_WORDS)) - _TASK_TOKENS
    room -= _aside_tokens(client) + estimate_tokens(f"{title} {author}")
    parts = blocks(article.text, article.shape)
    for lines in _LISTING_LINES:
        text = "\n".join(filter(None, (_clipped(block, lines) for block in parts)))
        if estimate_tokens(text) <= room:
            break
    body = fit(text or article.text, room, focus=article.note)
    heading = ("" if body.startswith(title) else title, author and f"By {author}", body)
    return "\n\n".join(filter(None, heading))


def _clipped(block: TextBlock, lines: int) -> str:
    is_listing = block.mark in (CODE, TABLE_ROW)
    return "\n".join(block.text.split("\n")[:lines]) if is_listing else block.text


def _prose_task(
    client: ModelClient, template: str, source: str, words: int, **values: object
) -> Task[str]:
    """Make a task for prose. A translation is a second field, as it cannot be fully checked."""
    target = _translation_wanted(client, source)
    fields = ["summary", "translation"] if target else ["summary"]

    def check(answer: dict[str, Any]) -> str:
        most = round(words * _LEEWAY)
        text = checked_prose(answer.get("summary"), source, most, is_small=client.is_small)
        if target:
            return checked_translation(answer.get("translation"), text, _language_code(target))
        return text

    language = _language_name(language_of(source))
    prompt = render(
        f"prompts/{template}.j2", words=words, language=language, translation=target, **values
    )
    schema = object_schema(**{field: {"type": "string"} for field in fields})
    return Task(prompt, schema, words * _TOKENS_A_WORD * len(fields), check, not client.is_small)


def _aside_tokens(client: ModelClient) -> int:
    """The room beside the article, for the reader's note or for the topics on offer."""
    return min(_MOST_ASIDE_TOKENS, client.context_tokens // 20)


def _answer_tokens(client: ModelClient, words: int) -> int:
    return words * _TOKENS_A_WORD * (2 if client.settings.language else 1)


def object_schema(**properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _translation_wanted(client: ModelClient, source: str) -> str:
    """The name of the language in the settings, or "" if the source is in it already."""
    code = _language_code(client.settings.language or "")
    return "" if code and code == language_of(source) else language_wanted(client)


def language_wanted(client: ModelClient) -> str:
    """The name of the language in the settings, which may give its code, or ""."""
    setting = client.settings.language or ""
    return _language_name(_language_code(setting)) or setting


def _language_code(name: str) -> str:
    """The code for "de", "de-CH", "German" or "Deutsch"; "" for a language not listed here."""
    wanted = name.lower().replace("_", "-").partition("-")[0]
    listed = (
        code for code, names in _LANGUAGES.items() if wanted in (code, *map(str.lower, names))
    )
    return next(listed, "")


def _language_name(code: str) -> str:
    return _LANGUAGES.get(code, ("",))[0]
