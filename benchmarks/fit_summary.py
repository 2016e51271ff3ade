"""Fit the built-in summary's weights, and cross-validate them by blog.

python -m benchmarks.fit_summary --data DIR

Words are fitted to the reference summaries. Sentences are fitted to summary_points.jsonl, which is
model-labelled: for other posts of the blogs, the hashes of shortlisted sentences that give the
point, that help, that are mere details, and that lean on the text before. In news, the point is the
sentence closest to the references. A fold leaves out one blog and a ninth of the news.

The file's claims are the sentences that say what a post concludes, model-labelled from the whole
post and not a shortlist. They only measure: nothing is fitted to them.
"""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np

from benchmarks import blogs
from benchmarks.data import parser, rows, scorer
from brainmail.analysis.outline import marked_blocks
from brainmail.analysis.salience import Salience, all_stems
from brainmail.analysis.selection import can_open, context_signals, is_statement, is_usable
from brainmail.analysis.summary import point_of, salience_of
from brainmail.analysis.weights import ContextSignals, SentenceSignals, Weights, WordSignals
from brainmail.analysis.wording import untied
from brainmail.hashing import stable_id
from brainmail.media.values import Resource
from brainmail.media.webpage import read_html

NEWTON_STEPS = 7
PENALTY = 0.3  # on the square of each weight
NEWS_WEIGHT = 0.2  # of an article, beside a post
HELP_WEIGHT = 0.2  # of a sentence that helps, beside one that gives the point
LABELS = ("points", "helps", "details", "leans", "claims")


@dataclass
class Example:
    is_news: bool
    fold: int
    salience: Salience
    references: list[str]
    labels: dict[str, str]

    def __post_init__(self):
        self.word_signals = np.column_stack(self.salience.word_signals())
        self.wanted = [set(all_stems(reference, "en")) for reference in self.references]
        has = [[word in wanted for word in self.salience.counts] for wanted in self.wanted]
        self.word_targets = np.mean(has, 0) if has else None
        keys = [key(sentence.preamble + sentence.text) for sentence in self.salience.sentences]
        self.points, self.helps, self.details, self.leans, self.claims = (
            np.isin(keys, self.labels.get(name, "").split()) for name in LABELS
        )
        self.is_labelled = self.points | self.helps | self.details | self.leans
        # The risk is for sentences whose wording does not already rule them out.
        self.judged = [
            (context_signals(self.salience, index), self.leans[index])
            for index in np.flatnonzero(self.is_labelled).tolist()
            if all(test(self.salience, index) for test in (is_usable, is_statement, can_open))
        ]

    def sentence_targets(self):
        if not self.is_news:
            return self.points + HELP_WEIGHT * self.helps
        shared = [
            fmean(len(wanted.intersection(stems)) / (len(stems) + 15) for wanted in self.wanted)
            for stems in self.salience.stems
        ]
        return (np.array(shared) == max(shared)).astype(float)


def key(sentence):
    return stable_id(re.sub(r"\W|\d", "", sentence.lower())[:40])[:6]


def page_of(post):
    return read_html(Resource(blogs.address(post), 200, "text/html", post["html"].encode()))


def examples(data):
    lines = Path(__file__).with_name("summary_points.jsonl").read_text().splitlines()
    labels = {row["id"]: row for row in map(json.loads, lines)}
    references = {row["id"]: [row["summary"]] for row in rows(data, "blogs", "labels")}
    posts = [post for post in rows(data, "blogs") if post["id"] in labels | references]
    sites = sorted({post["site"] for post in posts})
    for post, page in zip(posts, map(page_of, posts), strict=True):
        salience = salience_of(page.title, marked_blocks(page.text, page.shape))
        known = references.get(post["id"], []), labels.get(post["id"], {})
        yield Example(False, sites.index(post["site"]), salience, *known)
    for number, row in enumerate(rows(data, "summaries")):
        salience = salience_of("", marked_blocks(row["text"], ""))
        yield Example(True, number % len(sites), salience, row["references"], {})


def fit_words(examples, of_reports):
    examples = [e for e in examples if e.references and e.salience.is_report == of_reports]
    signals = np.vstack([each.word_signals for each in examples])
    targets = np.concatenate([each.word_targets for each in examples])
    return WordSignals(*regression(signals, targets))


def fit_context(examples):
    signals, targets = zip(*(row for each in examples for row in each.judged), strict=True)
    return ContextSignals(*regression(np.array(signals, float), np.array(targets, float)))


def regression(signals, targets):
    """Logistic regression."""
    weights = np.zeros(signals.shape[1])
    for _ in range(NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-signals @ weights))
        curve = (signals.T * chances * (1 - chances)) @ signals + PENALTY * np.eye(len(weights))
        weights -= np.linalg.solve(curve, signals.T @ (chances - targets) + PENALTY * weights)
    return weights.round(2).tolist()


def fit_sentences(examples, word_weights):
    """A softmax over each text's sentences."""
    texts = []
    for each in examples:
        if (targets := each.sentence_targets()).any():
            odds = np.exp(each.word_signals @ word_weights[each.salience.is_report])
            signals = np.column_stack(each.salience.sentence_signals(odds))
            texts.append((signals, targets / targets.sum(), NEWS_WEIGHT if each.is_news else 1))
    weights = np.zeros(len(SentenceSignals._fields))
    for _ in range(NEWTON_STEPS):
        slope, curve = PENALTY * weights, PENALTY * np.eye(len(weights))
        for signals, targets, share in texts:
            chances = np.exp(signals @ weights)
            chances /= chances.sum()
            mean = chances @ signals
            slope += share * (mean - targets @ signals)
            curve += share * ((signals.T * chances) @ signals - np.outer(mean, mean))
        weights -= np.linalg.solve(curve, slope) * 0.7  # a whole step overshoots at first
    return SentenceSignals(*weights.round(2).tolist())


def fit(examples):
    words = [fit_words(examples, of_reports) for of_reports in (False, True)]
    return Weights(*words, fit_sentences(examples, words), fit_context(examples))


def fit_folds(examples):
    folds = {each.fold for each in examples}
    return {fold: fit([each for each in examples if each.fold != fold]) for fold in folds}


def _is_in(sentence, summary):
    return sentence in summary or untied(sentence) in summary


def figures(examples, weights_by_fold, score):
    found = defaultdict(list)
    for each in examples:
        with patch("brainmail.analysis.selection.WEIGHTS", weights_by_fold[each.fold]):
            summary = point_of(each.salience)
        if each.references:
            name = "ROUGE-1, news" if each.is_news else "ROUGE-1, blogs"
            found[name].append(score.rouge(each.references, summary)[0])
            continue
        sentences = each.salience.sentences
        said = [i for i, sentence in enumerate(sentences) if _is_in(sentence.text, summary)]
        opening = [i for i in said if not (sentences[i].follows_on and i - 1 in said)]
        found["words"].append(len(summary.split()))
        if each.claims.any():
            found["holds a labelled claim"].append(each.claims[said].any())
        if not each.is_labelled.any():
            continue
        found["holds a labelled point"].append(each.points[said].any())
        found["no run opens leaning"].append(not each.leans[opening].any())
        found["both"].append(each.points[said].any() and not each.leans[opening].any())
        found["openings that are labelled"] += list(each.is_labelled[opening])
    return {name: f"{fmean(values):.3f} of {len(values)}" for name, values in found.items()}


def main():
    data = parser(__doc__).parse_args().data
    found = list(examples(data))
    for name, figure in figures(found, fit_folds(found), scorer(data)).items():
        print(f"{name:28}{figure}")
    print(fit(found))


if __name__ == "__main__":
    main()
