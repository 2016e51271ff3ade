"""Fit the block classifier, and score it on sites that it was not fitted to. Needs lightgbm.

    python -m benchmarks.fit_extraction --data DIR [--write]

The sites are dealt into five folds. The rates of words, and the first forest's opinions, that a
page is given come from the other folds. The table is that of `benchmarks.extraction`, with each
page read by a classifier that was fitted without its site.
"""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import lightgbm
import numpy as np

from benchmarks import extraction
from benchmarks.block_labels import FOLDS, Example, Row, examples, fold_of
from benchmarks.data import parser
from brainmail.media.html import classifier
from brainmail.media.html.classifier import Classifier, Columns, Forest, context, features, table_of
from brainmail.media.html.outline import Numbers

Stored = dict[str, Any]

DEPTH = 5
TREES = {"first": 80, "second": 140}
SETTINGS = {
    "objective": "binary",
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "learning_rate": 0.11,
    "max_bin": 63,
    "feature_fraction": 0.2,
    "min_data_in_leaf": 60,
    "lambda_l2": 30,
    "num_threads": 1,
    "verbose": -1,
}
PAGE_WEIGHTS = {"extract-wcxb": 1, "extract-zyte": 3, "blogs": 0.3, "grafts": 1}
SNIPPET_WEIGHT = 0.12
SAMPLED_BELOW = 0.015
# A word is rated only if this many sites use it, so that no rate is about one site.
FEWEST_SITES = {"names": 8, "words": 25}


def kept_shares(example: Example) -> dict[str, dict[str, float]]:
    """Return for each name and word of a page how much of the text that has it is content."""
    outline, is_known = example.outline, ~np.isnan(example.labels)
    labels, sizes = np.nan_to_num(example.labels), np.minimum(outline.own["size"], 200) * is_known
    groups = {
        "names": (outline.names, outline.totals(sizes * labels), outline.totals(sizes)),
        "words": (outline.words, labels, is_known),
    }
    shares = {}
    for kind, (tokens, kept, whole) in groups.items():
        sums: dict[str, list[float]] = defaultdict(lambda: [0, 0])
        for group, part, size in zip(tokens, kept.tolist(), whole.tolist(), strict=True):
            for token in group if size else ():
                sums[token][0] += part
                sums[token][1] += size
        shares[kind] = {token: part / size for token, (part, size) in sums.items()}
    return shares


def rates(sites: Sequence[dict[str, dict[str, float]]], kind: str) -> dict[str, float]:
    """Return each token's log odds beside the usual, drawn towards none if few sites have it."""
    seen = defaultdict(list)
    for site in sites:
        for token, share in site[kind].items():
            seen[token].append(share)
    common = {token: each for token, each in seen.items() if len(each) >= FEWEST_SITES[kind]}
    usual = fmean(share for each in common.values() for share in each)
    means = {token: (sum(each) + 4 * usual) / (len(each) + 4) for token, each in common.items()}
    return {
        token: round(math.log(mean / (1 - mean) * (1 - usual) / usual), 1)
        for token, mean in sorted(means.items())
    }


def weights(example: Example) -> Numbers:
    """Weigh blocks as the scores do: by their length, beside that of the page's content."""
    is_known = ~np.isnan(example.labels)
    if example.source not in PAGE_WEIGHTS:
        return is_known * SNIPPET_WEIGHT
    sizes = np.minimum(example.outline.own["size"] + 30, 1000) * is_known
    shares = sizes / max(np.nansum(sizes * example.labels), 1000)
    # Threads have a reader of their own, and here would teach that comments are content.
    weight = 0.3 if example.row.get("kind") == "forum" else PAGE_WEIGHTS[example.source]
    return np.asarray(weight * shares / max(1, shares.sum() / 5))


def forests(pages: list[Example], columns: list[Columns], trees: int) -> list[Stored]:
    """Return a forest that leaves out each fold, and last one that leaves out none."""
    weight = np.concatenate([weights(page) for page in pages])
    used = np.random.default_rng(0).random(len(weight)) < weight / SAMPLED_BELOW
    counts = (len(page.labels) for page in pages)
    tables = map(table_of, (list(each.values()) for each in columns), counts)
    table = np.vstack([each.T.astype("f4") for each in tables])[used]
    labels = np.concatenate([page.labels for page in pages])[used]
    folds = np.concatenate([np.full(len(page.labels), page.fold) for page in pages])[used]
    weight = np.maximum(weight[used], SAMPLED_BELOW)
    whole = lightgbm.Dataset(table, labels, weight=weight / weight.mean(), params=SETTINGS)
    parts = (whole.subset(np.flatnonzero(folds != fold).tolist()) for fold in range(FOLDS + 1))
    dumps = (lightgbm.train(SETTINGS, part, trees).dump_model()["tree_info"] for part in parts)
    return [
        {"columns": list(columns[0]), "trees": [flat(tree["tree_structure"]) for tree in dump]}
        for dump in dumps
    ]


def flat(root: Stored) -> list[list[float]]:
    """Lay a tree out level by level. A leaf that comes early is copied down to the last."""
    level, asks, limits = [root], [], []
    for _ in range(DEPTH):
        asks += [node.get("split_feature", 0) for node in level]
        limits += [float(f"{node.get('threshold', 0):.4g}") for node in level]
        level = [node.get(side, node) for node in level for side in ("left_child", "right_child")]
    return [asks, limits, [round(node["leaf_value"], 3) for node in level]]


def fit(pages: list[Example]) -> list[Stored]:
    """Return a classifier that leaves out each fold, and last one that leaves out none."""
    sites = {page.site: page for page in pages if page.source.startswith("extract")}
    shares = [(page.fold, kept_shares(page)) for page in sites.values()]
    models: list[Stored] = [
        {kind: rates([each for at, each in shares if at != fold], kind) for kind in FEWEST_SITES}
        for fold in range(FOLDS + 1)
    ]
    columns = [features(p.outline, models[p.fold]["names"], models[p.fold]["words"]) for p in pages]
    firsts = forests(pages, columns, TREES["first"])
    judges = [Forest(first) for first in firsts]
    widened = [
        {**each, **context(page.outline, judges[page.fold].chances(each, len(page.labels)))}
        for page, each in zip(pages, columns, strict=True)
    ]
    seconds = forests(pages, widened, TREES["second"])
    return [
        model | {"first": first, "second": second}
        for model, first, second in zip(models, firsts, seconds, strict=True)
    ]


def report(data: Path, models: list[Stored]) -> None:
    unseen = [Classifier.of(model) for model in models]

    def read(row: Row) -> extraction.Page:
        with patch.object(classifier, "fitted", lambda: unseen[fold_of(row)]):
            return extraction.with_brainmail(row)

    extraction.report(data, {"brainmail, on unseen sites": read})


def write(model: Stored) -> None:
    path = Path(classifier.__file__).with_name(classifier.FILE_NAME)
    text = json.dumps(model, ensure_ascii=False, separators=(",", ":"))
    path.write_text(text.replace("]],", "]],\n") + "\n", encoding="utf-8")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--write", action="store_true", help="replace the product's classifier")
    arguments = options.parse_args()
    models = fit(list(examples(arguments.data)))
    if arguments.write:
        write(models[-1])
    report(arguments.data, models)


if __name__ == "__main__":
    main()
