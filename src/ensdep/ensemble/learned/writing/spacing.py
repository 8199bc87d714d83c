"""Which tokens of the result have no space after them."""

from collections.abc import Sequence

import numpy as np

from ....corpus.arrays import Int64, Mask
from ..choices import Integers
from ..lines import Strings, join
from ..passage import Passage, Words
from .carrying import Carrier, Carriers

NO_SPACE = "SpaceAfter=No"


def vote_spacing(passage: Passage, carriers: Carriers, words: Words, characters: bytes) -> Mask:
    """Whether the text goes on without a space after each word's token.

    A correction decides, then the base, then the parsers that write ``SpaceAfter``. Where none of
    them ends a token, a parser's ``# text`` does, and failing that, a token that runs across.
    """
    ends = words.ends
    verdicts = np.zeros(len(ends), np.int64)  # above 0 for no space, and 0 while unknown

    def settle(said: Integers) -> None:
        np.copyto(verdicts, said, where=verdicts == 0)

    if gold := carriers.gold:
        settle(_by_misc(gold, passage.size)[ends])
        settle(_by_corrected_text(gold, passage.names["token"], characters)[ends])
    if base := carriers.base:
        settle(_by_misc(base, passage.size)[ends])
        settle(_by_text(base, characters)[ends])
    votes = np.zeros(passage.size + 1, np.int32)
    for parser in carriers.parsers:
        votes += _by_misc(parser, passage.size)
    settle(votes[ends])
    # No comment tells what follows a sentence.
    lasts = words.offsets[1:] - 1
    for parser in carriers.parsers:
        if np.count_nonzero(verdicts) - np.count_nonzero(verdicts[lasts]) < len(ends) - len(lasts):
            settle(_by_text(parser, characters)[ends])
    if len(unknown := np.flatnonzero(verdicts == 0)):
        verdicts[unknown] = _is_within_token(passage, ends[unknown])
    # UD has a space before each paragraph, so one input's mark overrules another's SpaceAfter.
    voters = [each for each in (carriers.gold, *carriers.voters) if each]
    has_mark = np.zeros((len(voters), passage.size + 1), bool)
    for row, each in zip(has_mark, voters, strict=True):
        row[each.source.marks] = True
    has_mark = has_mark.take(ends[lasts], axis=1)
    is_unspaced = verdicts > 0
    is_unspaced[lasts[has_mark.any(axis=0) & ~has_mark.all(axis=0)]] = False
    return is_unspaced


def _by_misc(carrier: Carrier, size: int) -> Integers:
    """An input's vote at each position. One for a space is a little stronger, to win a tie."""
    source, attributes = carrier.source, carrier.lines.attributes
    said = np.zeros(size + 1, np.int16)
    unspaced = attributes.words[attributes.entries.equals(NO_SPACE)]
    if len(unspaced):
        ends = source.words.ends
        if source.is_gold:  # a blank cell may be one that was not answered
            ends = ends[np.repeat(source.is_written("misc"), np.diff(source.words.offsets))]
        said[ends] = -1001
        said[source.ends[unspaced]] = 1000
    if len(source.kept) < len(source.starts):
        said[source.starts[source.starts == source.ends]] = -1001
    return said


def _by_text(carrier: Carrier, characters: bytes) -> Int64:
    comments = carrier.lines.comments
    own = comments.has_key("text")
    positions = carrier.source.sentence_spans[0][comments.sentences[own]]
    return comments.values[own].spacing(positions, characters)


def _by_corrected_text(gold: Carrier, names: Sequence[str], characters: bytes) -> Int64:
    """As `_by_text`, for tokens that may be spelled otherwise than the parsers' characters."""
    words, comments = gold.source.words, gold.lines.comments
    tokens = np.flatnonzero(words.opens_token)
    forms = Strings.of("".join(names[code].split()) for code in words.columns["token"][tokens])
    own, rows = join(forms), comments.has_key("text")
    firsts = np.searchsorted(tokens, words.offsets[comments.sentences[rows]])
    written = comments.values[rows].spacing(np.append(own.starts, -1)[firsts], own.data)[own.stops]
    # A word that was added stands on a part of its neighbour, and is not joined to it by that.
    spelled = Strings.between(characters, words.starts[tokens], words.ends[tokens])
    is_mended = ~spelled.equals(forms)
    written[(written == 0) & is_mended & np.append(is_mended[1:], False)] = -1
    said = np.zeros(len(characters) + 1, np.int64)
    said[words.ends[tokens]] = written
    return said


def _is_within_token(passage: Passage, positions: Int64) -> Mask:
    """Whether a token without spaces in it runs across each position."""
    found, names = np.zeros(len(positions), bool), passage.spelled("token")
    for parse in passage.parses:
        words = np.searchsorted(parse.starts, positions) - 1
        across = np.flatnonzero(words >= 0)
        across = across[parse.ends[words[across]] > positions[across]]
        across = across[parse.columns["token"][words[across]] >= 0]
        tokens = names[parse.columns["token"][words[across]]]
        found[across] |= tokens.field(" ", 0).sizes == tokens.sizes
    return found
