"""A summary made of a text's own sentences, in the form that suits its genre.

An article gives its point, a thread its question and best answer, a repository what it is, and a
paper what it found.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, islice, takewhile

from brainmail.analysis.outline import body_sentences, marked_blocks, section_role
from brainmail.analysis.salience import Salience, all_stems
from brainmail.analysis.selection import SentenceChooser
from brainmail.analysis.threads import best_replies, posts_of
from brainmail.analysis.wording import cue, is_prose, plain
from brainmail.text.sentences import is_finished, language_of, sentences, word_count
from brainmail.text.shape import HEADINGS, PARAGRAPH, SPEAKER, TextBlock
from brainmail.text.stems import content_stems

MOST_WORDS = 70

_READ_CHARACTERS = 200_000
_MOST_SENTENCES = 400
_QUESTION_WORDS = 32
_LONG_QUESTION_WORDS = 42
_REPLIES_TRIED = 5
_FEWEST_SEQUELS = 2  # one more post by the asker is only an afterthought
_README_SENTENCES = 6
_ABSTRACT_SENTENCES = range(3, 16)
_OWN_WORDS = 0.75  # the share of a description's words that the text must have

_FEWEST_FOR_CONTENTS = 40  # sentences
_FEWEST_HEADINGS = 3
_HEADING_WORDS = 6
_HEADING_CHARACTERS = 50
_CONTENTS_WORDS = 16
_FEWEST_USES = 2  # of one of a heading's terms: the text seldom speaks of its "Introduction"
_NUMBER = re.compile(
    r"^(?:(?i:step|part|chapter|tip|lesson) #?\d+ ?[.:–—-]|(?:\d[\d.]*|[a-h])[.):]) "
)
_IN_QUOTES = re.compile('["“][^"“”]+["”]')


def summarise(
    title: str, text: str, shape: str = "", genre: str = "article", description: str = ""
) -> str:
    """Return a few whole sentences that say what the text says, or "" if it has none."""
    title, text, description = title[:300], text[:_READ_CHARACTERS], description.strip()
    parts = marked_blocks(text, shape)
    if genre == "thread":
        return _of_thread(title, parts)
    # What others said of the page comes after it.
    parts = list(takewhile(lambda part: part.mark != SPEAKER, parts)) or parts
    if genre == "repository":
        return _of_repository(title, parts, description)
    if genre == "paper" and (finding := _of_paper(title, marked_blocks(description, "") + parts)):
        return finding
    if _describes(description, title, text):
        parts = [TextBlock(PARAGRAPH, description, 0), *parts]
    return _of_article(title, parts)


def salience_of(title: str, parts: Sequence[TextBlock]) -> Salience:
    language = language_of(" ".join(islice((part.text for part in parts if part.is_prose), 30)))
    found = list(islice(body_sentences(title, parts, language), _MOST_SENTENCES))
    return Salience(title, parts, found, language)


def point_of(salience: Salience) -> str:
    """Return an article's best sentences and, if it is long, what it covers."""
    chooser, covers = SentenceChooser(salience), _contents(salience)
    if point := chooser.best(MOST_WORDS - word_count(covers)):
        return f"{point} {covers}".rstrip()
    return chooser.first(MOST_WORDS)


def _of_article(title: str, parts: Sequence[TextBlock]) -> str:
    return point_of(salience_of(title, parts))


def _describes(description: str, title: str, text: str) -> bool:
    """Tell a page's own description from its site's, and from an opening that was cut short."""
    if not is_finished(description) or description.endswith(("...", "…")):
        return False
    language, lowered = language_of(text), f"{title} {text}".lower()
    stems = content_stems(description, language)
    is_on_subject = not set(stems).isdisjoint(content_stems(title, language))
    return is_on_subject and sum(stem in lowered for stem in stems) >= _OWN_WORDS * len(stems)


def _of_paper(title: str, parts: Sequence[TextBlock]) -> str:
    """Return the abstract's sentences on what was done and found, without its background."""
    chooser = SentenceChooser(salience := salience_of(title, parts))
    paragraphs = groupby(enumerate(salience.sentences), lambda pair: pair[1].paragraph)
    opening = [[index for index, _ in run] for _, run in islice(paragraphs, 5)]
    if not (abstract := next((each for each in opening if len(each) in _ABSTRACT_SENTENCES), [])):
        return ""
    purposes = [index for index in abstract if "purpose" in salience.cues[index]]
    method, *later = abstract[abstract.index(purposes[0]) if purposes else len(abstract) // 3 :]
    results = [index for index in later if "verdict" in salience.cues[index]]
    room = MOST_WORDS - min(salience.sentences[method].words, MOST_WORDS // 2)
    found = chooser.best(room, results) or chooser.best(room, later)
    done = chooser.best(MOST_WORDS - word_count(found), [method])
    # What was found may lean on the method's sentence, and so have it already.
    return " ".join(dict.fromkeys(sentences(f"{done} {found}")))


def _of_repository(title: str, parts: Sequence[TextBlock], description: str) -> str:
    """Return the best of how its README opens, after its description if the title lacks that."""
    tagline = _with_stops([TextBlock(PARAGRAPH, description, 0)] if description else [])
    lines = _with_stops(parts) if description in title else [*tagline, *_with_stops(parts)]
    chooser = SentenceChooser(salience := salience_of(title, lines))
    opening = range(len(salience.sentences))[:_README_SENTENCES]
    return chooser.best(MOST_WORDS, opening, in_order=True) or _of_article("", tagline)


def _of_thread(title: str, parts: Sequence[TextBlock]) -> str:
    """Return what the opening post asks and the best reply, unless its writer just goes on."""
    opening, *replies = posts_of(_with_stops(parts))
    sequels = [*takewhile(lambda post: post.writer == opening.writer, replies)]
    if len(sequels) >= _FEWEST_SEQUELS and not any(post.is_accepted for post in replies):
        return _of_article(title, [part for post in (opening, *sequels) for part in post.parts])
    room = MOST_WORDS - word_count(question := _question(title, opening.parts)) - 1
    for post in best_replies(title, opening, replies)[:_REPLIES_TRIED]:
        chooser = SentenceChooser(salience := salience_of(title, post.parts))
        stated = (index for index, each in enumerate(salience.sentences) if not each.is_question)
        if answer := chooser.best(room, stated):
            return f"{question} Reply: {answer}".strip()
    own = [part for post in replies if post.writer == opening.writer for part in post.parts]
    return _of_article(title, [*opening.parts, *own])


def _question(title: str, post: Sequence[TextBlock]) -> str:
    """Return the post's own TL;DR, else what it asks about its subject, else its best."""
    chooser = SentenceChooser(salience := salience_of("", post))
    subject = set(content_stems(title, language_of(title)))
    asked = [
        index
        for index, sentence in enumerate(salience.sentences)
        if (sentence.is_question or cue("asking").search(plain(sentence.text)))
        and subject.intersection(salience.stems[index])
    ]
    short = (each for each in salience.sentences if each.words <= _LONG_QUESTION_WORDS)
    return (
        next((each.text for each in short if section_role(each.preamble) == "recap"), "")
        or chooser.best(_QUESTION_WORDS, asked)
        or chooser.best(_LONG_QUESTION_WORDS, asked)
        or chooser.best(_QUESTION_WORDS)
    )


def _with_stops(parts: Sequence[TextBlock]) -> list[TextBlock]:
    """End each paragraph with a full stop, which posts and taglines often leave out."""
    return [
        replace(part, text=f"{part.text.rstrip()}.")
        if part.mark == PARAGRAPH and part.text.rstrip()[-1].isalnum()
        else part
        for part in parts
    ]


def _contents(salience: Salience) -> str:
    """Return a line such as "Covers: Sharding; Failover; Backups; Costs.", or nothing.

    It is made of a long text's own headings: no two of a survey's sentences can tell that.
    """
    if len(salience.sentences) < _FEWEST_FOR_CONTENTS:
        return ""
    for level in HEADINGS:
        texts = dict.fromkeys(_heading_name(h.text) for h in salience.headings if h.mark == level)
        if len(chosen := _telling(salience, list(texts))) >= _FEWEST_HEADINGS:
            return f"Covers: {'; '.join(chosen)}."
    return ""


def _heading_name(heading: str) -> str:
    name = _NUMBER.sub("", heading).strip(" .:")
    name = name[1:-1] if _IN_QUOTES.fullmatch(name) else name
    return name[:1].upper() + name[1:] if name.split(" ")[0].isalpha() and name != heading else name


def _telling(salience: Salience, headings: list[str]) -> list[str]:
    """Return, in order, the headings that fit and whose subjects the text dwells on most."""
    uses = {heading: _uses(salience, heading) for heading in headings if _is_name(heading)}
    chosen, room = set(), _CONTENTS_WORDS
    for heading in sorted(uses, key=uses.__getitem__, reverse=True):
        if uses[heading] >= _FEWEST_USES and word_count(heading) <= room:
            chosen.add(heading)
            room -= word_count(heading)
    return [heading for heading in headings if heading in chosen]


def _is_name(heading: str) -> bool:
    is_short = len(heading) <= _HEADING_CHARACTERS and word_count(heading) <= _HEADING_WORDS
    is_plain = is_prose(heading) and not heading.endswith(("?", "!"))
    is_own = section_role(heading) == "body" and not cue("stock_heading").fullmatch(plain(heading))
    return is_short and is_plain and is_own


def _uses(salience: Salience, heading: str) -> int:
    terms = set(all_stems(heading, salience.language)) - salience.grammar - salience.title
    return max(map(salience.counts.__getitem__, terms), default=0)
