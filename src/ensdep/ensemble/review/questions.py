"""Questions in the two forms that a person gets them: CoNLL-U, and a page for the browser."""

import base64
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from ...corpus import Corpus
from ...corpus.arrays import Int64, Mask, word_indices
from ...corpus.columns import BLANK, Column
from .disputes import COLUMNS, Disputes

# UD's escapes for a value in MISC.
_ESCAPES = str.maketrans({"\\": r"\\", "|": r"\p", " ": r"\s"})
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def as_questions(sentences: Corpus, words: Int64, asked: Int64, disputes: Disputes) -> Corpus:
    """The sentences, which have these `words` of the parse, with nothing but the questions.

    A cell that came back filled would count as an answer, so even the tree is left out.
    """
    misc = np.full(len(words), BLANK, object)
    attributes = {
        name: misc.copy() for name in ("Ask", *(f"Ask{COLUMNS[c]}" for c in disputes.columns))
    }
    attributes["Ask"][np.isin(words, asked)] = "Yes"
    for column, is_open in disputes.open.items():
        for place in np.flatnonzero(np.isin(words, asked[is_open[asked]])):
            options = disputes.options(column, words[place])
            spelled = (each if isinstance(each, str) else "{}:{}".format(*each) for each in options)
            attributes[f"Ask{COLUMNS[column]}"][place] = ";".join(spelled).translate(_ESCAPES)
    given = sentences.column("misc")
    assert given
    spacing = tuple("SpaceAfter=No" if "SpaceAfter=No" in each else BLANK for each in given.names)
    blanks = dict.fromkeys(("lemma", "upos", "xpos", "feats", "deps"), misc.tolist())
    return (
        sentences.with_parse(np.full(len(words), -1))
        .with_columns(**blanks, misc=Column(given.codes, spacing))
        .with_misc({name: values.tolist() for name, values in attributes.items()})
    )


def page(
    disputes: Disputes,
    texts: Mapping[int, str],
    sentences: Int64,
    asked: Int64 | None,
    errors: Mapping[str, Mask],
) -> bytes:
    """The page that asks about some words or, with None, about the whole of each sentence."""
    offsets = disputes.parse.offsets
    if asked is not None:
        # Whoever stops early has still answered from all over the text.
        sentences = sentences[np.argsort(np.arange(len(sentences)) * _GOLDEN_RATIO % 1)]
    questions: list[dict[str, Any]] = []
    broken: dict[int, list[tuple[int, str]]] = {}
    for sentence in sentences.tolist():
        words = word_indices(offsets, np.array([sentence]))
        for word in (words if asked is None else np.intersect1d(words, asked)).tolist():
            cell = {"sentence": sentence, "word": word - int(offsets[sentence]) + 1}
            for column, is_open in disputes.open.items():
                if is_open[word]:
                    options = disputes.options(column, word).items()
                    listed = [{"value": value, "parsers": parsers} for value, parsers in options]
                    questions.append({**cell, "column": column, "options": listed})
            for rule in (rule for rule, breaks in errors.items() if breaks[word]):
                broken.setdefault(sentence, []).append((cell["word"], rule))
        if asked is None:
            questions.append({"sentence": sentence, "word": 0, "column": "tree", "options": []})
    values = {
        # Lemmas are too many to suggest.
        name: [] if name == "lemma" else sorted({*each.names} - {BLANK})
        for name, each in disputes.proposals.items()
    }
    data = {
        "sentences": texts,
        "questions": questions,
        "errors": broken,
        "parsers": disputes.names,
        "values": {"arc": disputes.parse.label_names, **values},
        "singleRoot": disputes.single_root,
    }
    # The browser keeps the answers under this, so another page never gets them.
    data["id"] = _digest(json.dumps(data))
    html, style, script = (
        Path(__file__).with_name(f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    return (
        Template(html)
        .substitute(
            # Only a `<` can end the element that holds the data.
            data=json.dumps(data, ensure_ascii=False).replace("<", r"\u003c"),
            style=style,
            style_hash=_digest(style),
            script=script,
            script_hash=_digest(script),
        )
        .encode()
    )


def _digest(text: str) -> str:
    """As a content security policy spells it."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
