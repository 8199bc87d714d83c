"""An annotation as a corpus: CoNLL-U lines of its own, or a parse of the words that all share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....corpus import Corpus
from ....corpus._text import scan_columns
from ....corpus.arrays import Int32, Int64, Mask, frozen
from ....corpus.formats.layouts import CONLLU
from ....corpus.parts import Parts
from .._loops import parents_of
from ..annotation import Annotation
from ..lines import Coded, Strings, join
from ..matching import Match, Matcher
from ..passage import TAGS, Passage, Source, Words
from ..status import CELLS, CHECKED, PARTLY_CHECKED, STATUS, with_checksums
from .carrying import Carrier, Carriers, all_in_sentence
from .comments import vote_comments
from .graphs import Tree, carry_graphs
from .ids import Proposed, SentenceIds, propose_ids
from .misc import vote_misc, vote_range_features
from .spacing import vote_spacing

# The other lines before a word, in their order.
_EMPTY_AFTER, _BREAK, _COMMENT, _EMPTY_BEFORE, _RANGE = range(5)
_SPARE = Strings.of(["X", "_"])  # what the codes -2 and -1 stand for


class Written(NamedTuple):
    data: bytes
    trees: Corpus
    """Only the heads, and the confidence."""
    has_answers: bool

    def read(self) -> Corpus:
        parts = Parts.from_columns(CONLLU, scan_columns(self.data, CONLLU))
        result = Corpus(replace(parts, confidence=self.trees.parts.confidence))
        return with_checksums(result) if self.has_answers else result


class Draft(NamedTuple):
    """All but the ids, which depend on the sentences before. Any thread can make one."""

    words: Strings
    """The lines of the words before each of the `others`."""
    others: Strings
    id_of: Int32
    """The sentence whose id ends each of the `others`, or -1."""
    ids: Proposed
    trees: Corpus
    has_answers: bool

    def finish(self, ids: SentenceIds) -> Written:
        endings = Coded(Strings.concatenate([ids(self.ids), Strings.whole(b"")]), self.id_of)
        data = join(self.words, self.others, endings, end="\n").data
        return Written(data, self.trees, self.has_answers)


def _label_names(passage: Passage) -> tuple[str, ...]:
    """The passage's labels, and last the one for a word on which no parser has a label to give."""
    return (*passage.names["deprel"], "dep" if passage.root >= 0 else "_")


def as_parse(passage: Passage, annotation: Annotation) -> Corpus:
    """For parses without word forms."""
    parse, words, base = annotation.parse, annotation.words, passage.sources[0].placed.corpus
    if len(base.heads) != len(parse.heads):  # each parser lost a sentence
        base = Corpus.from_heads(np.split(parse.heads, words.offsets[1:-1]))
    elif (parts := base.parts).text and parts.leaves_tags:
        base = Corpus(replace(parts, pos=parts.text.tags, leaves_tags=False))
    names = _label_names(passage)
    labels = parse.labels % len(names) if len(names) > 1 else None
    return base.with_parse(parse.heads, labels, names, confidence=parse.confidence)


def as_conllu(
    passage: Passage,
    annotation: Annotation,
    characters: bytes,
    ranking: Sequence[int],
    lost: Counter[str],
    *,
    runner_up_below: float,
    needs_graph: bool,
    is_whole_text: bool,
) -> Draft:
    """`ranking` lists the parsers, by their given places, in the order in which they win a tie.

    What cannot be carried over is counted in `lost`, by kind.
    """
    parse, offsets = annotation.parse, annotation.words.offsets
    lengths = np.diff(offsets)
    words = replace(annotation.words, parents=parents_of(parse.heads, offsets))
    carriers = _carriers(passage, annotation, words, ranking)
    lost["cells in columns without a name"] += max(c.lines.n_unnamed_cells for c in carriers.all)
    numbers = Strings.of_numbers(np.arange(lengths.max() + 1))
    labels = Strings.of(_label_names(passage))
    tree = Tree(words, parse.heads, parse.labels, labels, numbers)
    graph = carry_graphs(
        carriers, tree, is_wanted=needs_graph, is_whole_text=is_whole_text, lost=lost
    )
    is_unspaced = vote_spacing(passage, carriers, words, characters)
    has_empty_nodes = np.bincount(graph.sentences, minlength=len(lengths)) > 0
    misc = vote_misc(carriers, words, is_unspaced, has_empty_nodes, lost)
    forms, tokens = _forms(passage, words, characters)

    ids, word_misc = _ids(offsets), Coded(misc, np.arange(1, len(misc), 2, dtype=np.int32))
    if runner_up_below > 0:
        longer = _with_runners_up(misc[1::2], annotation, runner_up_below, numbers, labels)
        word_misc = Coded(longer, word_misc.codes // 2)
    cells = Coded(numbers, ids), forms, *_tags(passage, carriers, words)
    arcs = Coded(numbers, parse.heads), Coded(labels, parse.labels)
    deps = "_" if graph.cells is None else graph.cells
    word_lines = join(*cells, *arcs, deps, word_misc, between="\t", end="\n")

    texts = _texts(words, tokens, is_unspaced)
    comments, sentences, is_id = vote_comments(carriers, words, texts, lost)
    lines = [(comments, offsets[sentences], _COMMENT)]
    if len(ranges := np.flatnonzero(words.opens_token & words.multiword)):
        lasts = np.searchsorted(words.starts, words.starts[ranges], side="right") - 1
        spelled = join(numbers[ids[ranges]], "-", numbers[ids[lasts]])
        features = vote_range_features(carriers, words)[ranges]
        token = Coded(tokens.strings, tokens.codes[ranges])
        fields = spelled, token, "_\t_\t_", features, "_\t_\t_", misc[2 * ranges]
        lines.append((join(*fields, between="\t"), ranges, _RANGE))
    is_first, at = graph.words_before == 0, offsets[graph.sentences] + graph.words_before
    lines.append((graph.empty_nodes[is_first], at[is_first], _EMPTY_BEFORE))
    lines.append((graph.empty_nodes[~is_first], at[~is_first], _EMPTY_AFTER))
    lines.append((Strings.repeated("", len(lengths)), offsets[1:], _BREAK))
    if carriers.gold:
        statuses, checked = _statuses(carriers.gold)
        lines.append((statuses, offsets[checked], _COMMENT))

    places = np.concatenate([8 * at + kind for _, at, kind in lines])
    order = np.argsort(places, kind="stable")
    cuts = word_lines.starts.take(places[order] >> 3, mode="clip")
    cuts[places[order] >> 3 == offsets[-1]] = len(word_lines.data)
    id_of = np.append(np.where(is_id, sentences, -1), -1).take(order, mode="clip")
    confidence = frozen(parse.confidence.astype(np.float64))
    return Draft(
        Strings.between(word_lines.data, np.append(0, cuts[:-1]), cuts),
        Strings.concatenate([strings for strings, _, _ in lines])[order],
        id_of.astype(np.int32),
        propose_ids(carriers, words, lost),
        Corpus(Parts(parse.heads, offsets, confidence=confidence)),
        has_answers=bool(carriers.gold and not carriers.gold.source.is_whole.all()),
    )


def _ids(offsets: Int64) -> Int32:
    steps = np.ones(offsets[-1], np.int32)
    steps[offsets[1:-1]] = 1 - np.diff(offsets[:-1])
    return np.cumsum(steps, dtype=np.int32)


def _carriers(
    passage: Passage, annotation: Annotation, words: Words, ranking: Sequence[int]
) -> Carriers:
    def carrier(source: Source | None, match: Match | None) -> Carrier | None:
        if not (source and source.lines):
            return None
        return Carrier(source, match or Matcher(passage, words)(source.words), words)

    places = passage.given_order[list(ranking)]
    parsers = [carrier(passage.sources[k], annotation.matches[k]) for k in places]
    base, gold = carrier(passage.base_source, None), carrier(passage.gold_source, annotation.gold)
    return Carriers([each for each in parsers if each], base, gold)


def _forms(passage: Passage, words: Words, characters: bytes) -> tuple[Coded, Coded]:
    """Each word's form, and its token's."""
    names, forms, tokens = passage.spelled("form"), words.columns["form"], words.columns["token"]
    # What a correction left of a token is spelled as the text is.
    if len(left := np.flatnonzero(forms < 0)):
        forms, tokens = forms.copy(), tokens.copy()
        forms[left] = tokens[left] = len(names) + np.arange(len(left))
    spelled = Strings.between(characters, words.starts[left], words.ends[left])
    names = Strings.concatenate([names, spelled, _SPARE])
    return Coded(names, forms), Coded(names, tokens)


def _tags(passage: Passage, carriers: Carriers, words: Words) -> list[Coded]:
    """LEMMA, UPOS, XPOS and FEATS."""
    base, gold, columns = carriers.base, carriers.gold, []
    # UD needs a tag even on a word that no tagger has.
    needs_tag = passage.root >= 0 and any((p.columns["upos"] >= 0).any() for p in passage.parses)
    for name in "lemma", "upos", "xpos", "feats":
        names, codes = Strings.concatenate([passage.spelled(name), _SPARE]), words.columns[name]
        if base:
            codes = np.where(codes >= 0, codes, _own_codes(base, name))
        if name == "upos" and needs_tag:
            codes = np.where(codes >= 0, codes, -2)
        if gold:
            is_written = gold.in_result(gold.source.is_written(name))
            codes = np.where(
                is_written.repeat(np.diff(words.offsets)), _own_codes(gold, name), codes
            )
        columns.append(Coded(names, codes.astype(np.int32, copy=False)))
    return columns


def _own_codes(carrier: Carrier, name: str) -> Int32:
    match = carrier.match
    return np.where(match.exact, match.carry(carrier.source.words.columns[name]), np.int32(-1))


def _texts(words: Words, tokens: Coded, is_unspaced: Mask) -> Strings:
    """The text of each sentence."""
    opens = np.flatnonzero(words.opens_token)
    spaces = Coded(Strings.of([" ", ""]), is_unspaced[opens].astype(np.int32))
    spelled = join(Coded(tokens.strings, tokens.codes[opens]), spaces)
    firsts = spelled.starts[np.searchsorted(opens, words.offsets[:-1])]
    edges = np.append(firsts, len(spelled.data))
    return Strings.between(spelled.data, edges[:-1], edges[1:]).strip(" ")


def _with_runners_up(
    misc: Strings, annotation: Annotation, below: float, numbers: Strings, labels: Strings
) -> Strings:
    rival = annotation.runner_up
    is_doubtful = (annotation.parse.confidence < below) & (rival.heads >= 0)
    for key, names, codes in ("Head", numbers, rival.heads), ("Deprel", labels, rival.labels):
        rows = np.flatnonzero(is_doubtful & (codes >= 0))
        longer = join(misc[rows], f"|RunnerUp{key}=", names[codes[rows]])
        starts = longer.starts + len("_|") * misc[rows].equals("_")
        misc = misc.replaced(rows, Strings.between(longer.data, starts, longer.stops))
    return misc


def _statuses(gold: Carrier) -> tuple[Strings, Int64]:
    """The comments that say what a person has checked, and their sentences."""
    source, words = gold.source, gold.source.words
    is_whole, lengths = source.is_whole, np.diff(words.offsets)
    statuses = Strings.of(f"# {STATUS} = {each}" for each in (PARTLY_CHECKED, CHECKED))
    is_filled = {name.upper(): words.columns[name] >= 0 for name in sorted(TAGS)}
    is_filled |= {"HEAD": words.parents > -2, "DEPREL": words.columns["deprel"] >= 0}
    cells, columns = np.nonzero(
        np.stack([*is_filled.values()], 1) & ~is_whole.repeat(lengths)[:, None]
    )
    filled, owners = np.unique(cells, return_inverse=True)
    sentences = np.searchsorted(words.offsets, filled, side="right") - 1
    ids = Strings.of_numbers(filled - words.offsets[sentences] + 1)
    listed = join(ids, ":", Strings.of(is_filled)[columns].grouped(owners, len(filled), ","))
    partial = np.unique(sentences)
    lists = join(f"# {CELLS} = ", listed.grouped(sentences, len(lengths), " ")[partial])
    has_heads = all_in_sentence(is_filled["HEAD"], words.offsets)
    lines = Strings.concatenate([statuses[has_heads.view(np.uint8)], lists])
    return lines, np.append(gold.sentence_at, gold.sentence_at[partial])
