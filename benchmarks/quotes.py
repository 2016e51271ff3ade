"""With no chat model: how often the quoted answer holds the fact, and how often `ask` declines.

python -m benchmarks.quotes HOME --data DATA [--half tuning|held-out|fresh|last] [--reranker none]

HOME is a library that benchmarks.blogs built with --embeddings. A near miss asks for a fact that a
saved post on its subject lacks. A short question asks in other words than the post's, mostly about
a paragraph drawn by lot. A model wrote both kinds. Every second row of each set is held out,
and tuning_questions.jsonl has more of both to tune on. A refusal may show its closest passage: that
counts as declined, and has a figure of its own.

conversations.jsonl, also a model's, has turns that lean on those before. One is answered if the
quote has any of its `answers`, and one with none should be declined. The misses of "held-out"
and "fresh" have since been acted on, and those of "last" have not. HOME is left as it was.
"""

import shutil
import time
from collections import Counter
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

from benchmarks import blogs, data
from brainmail.brain import Brain
from brainmail.config import Config
from brainmail.recall.answers.quoting import NEAREST

MOST_WORDS = 150
DOUBTS = ("I could not find", "I found no sentence", "I looked only for")


def has(stems, text, fact):
    opening = " ".join(text.split()[:MOST_WORDS])
    return f" {' '.join(stems(fact))} " in f" {' '.join(stems(opening))} "


def closest(answer):
    """A refusal also names titles, which may hold the fact by chance."""
    return "" if answer.sources else answer.text.partition(NEAREST)[0].partition("\n\n")[2]


def outcome(stems, turn, answer):
    kind = "an answer" if "answers" in turn else "no answer"
    quoted = answer.text if answer.sources else closest(answer)
    is_right = any(has(stems, quoted, fact) for fact in turn.get("answers", ()))
    if not answer.sources:
        return f"{kind}: declined{', but shown' * is_right}"
    is_doubted = any(doubt in answer.text.partition("\n\n")[0] for doubt in DOUBTS)
    return f"{kind}: {'answered' if is_right else 'beside'}{', in doubt' * is_doubted}"


def turns(ask, conversations):
    for conversation in conversations:
        history = []
        for turn in conversation["turns"]:
            history.append(ask(turn["question"], history))
            yield turn, history[-1]


def figures(ask, stems, labels, near_misses, short):
    def holds(answer, fact):
        return bool(answer.sources) and has(stems, answer.text, fact)

    def others(answer, post):
        return sum(not item.url.endswith(post) for item in answer.sources)

    answers = [(ask(label["question"]), label) for label in labels]
    to_short = [(ask(row["question"]), row["answer"]) for row in short]
    to_misses = [ask(row["question"]) for row in near_misses]
    return {
        "fact in the answer": fmean(holds(answer, label["answer"]) for answer, label in answers),
        "wrongly declined": fmean(not answer.sources for answer, _ in answers),
        "words, median": median(len(a.text.split()) for a, _ in answers if a.sources),
        "other sources": fmean(others(answer, label["id"]) for answer, label in answers),
        "unanswerable declined": fmean(not ask(label["unanswerable"]).sources for label in labels),
        "near misses declined": fmean(not answer.sources for answer in to_misses),
        "  with a closest passage": fmean(bool(closest(answer)) for answer in to_misses),
        "short: fact in answer": fmean(holds(answer, fact) for answer, fact in to_short),
        "  in a closest passage": fmean(has(stems, closest(a), fact) for a, fact in to_short),
        "short: wrongly declined": fmean(not answer.sources for answer, _ in to_short),
    }


def copy(home, folder):
    return Path(shutil.copytree(home, Path(folder, "home")))


def main():
    parser = data.parser(__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument(
        "--half", choices=("tuning", "held-out", "fresh", "last"), default="held-out"
    )
    parser.add_argument("--reranker", choices=("auto", "none"), default="auto")
    parser.add_argument("--embeddings", choices=("auto", "none"), default="auto")
    options = parser.parse_args()
    half = slice(options.half != "tuning", None, 2)
    labels = sorted(data.rows(options.data, "blogs", "labels"), key=lambda row: row["id"])[half]
    near_misses, short = (blogs.written(name)[half] for name in ("near_misses", "short_questions"))
    for row in blogs.written("tuning_questions") if options.half == "tuning" else ():
        (short if "answer" in row else near_misses).append(row)
    search = {"embeddings": options.embeddings, "reranker": options.reranker}
    config = Config.model_validate(
        {"model": {"provider": "none"}, "fetch": {"pictures": False}, "search": search}
    )
    conversations = [row for row in blogs.written("conversations") if row["half"] == options.half]
    stems, seconds = data.scorer(options.data).stems, []

    with TemporaryDirectory() as folder, Brain(copy(options.home, folder), config) as brain:

        def ask(question, history=()):
            start = time.process_time()
            answer = brain.recall.ask(question, history=history)
            seconds.append(time.process_time() - start)
            return answer

        found = figures(ask, stems, labels, near_misses, short)
        outcomes = Counter(outcome(stems, *each) for each in turns(ask, conversations))
    for name, value in (found | {"CPU seconds, median": median(seconds)}).items():
        print(f"{name:26}{value:.2f}")
    for name, count in sorted(outcomes.items()):
        print(f"turns with {name:34}{count}")


if __name__ == "__main__":
    main()
