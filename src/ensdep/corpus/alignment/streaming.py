"""Aligns files of any size in bounded memory.

The base is read a block at a time. From every other file we take the whole sentences that
cover the block's characters, and keep one that runs past its end for the next block too. So
the files need never agree on a sentence break, and each is read once, as a pipe must be.

With threads, the workers read and scan each file a block ahead, and pair the words of each run.
The caller's thread only cuts the runs.
"""

from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from typing import NamedTuple, TypeVar

import numpy as np

from ..arrays import piece_of
from ..core import Corpus
from ..formats.layouts import ReadOptions
from ..formats.scanning import read_pieces
from ..formats.source import may_stall, source_name
from ..inputs import Parse, Parses, as_corpus, is_file, key_of, listed
from ..notices import IllFormed, no_heads, warn_of_repeats
from ..parts import Parts
from ..threads import Workers, workers
from .aligned import Aligned, assemble, find_base, parser_names
from .cursor import Cursor
from .following import Cover, Follower
from .pairing import pair_cover

_Result = TypeVar("_Result")

_ALL_BLOCKS_BYTES = 1 << 23
_BLOCK_BYTES = (1 << 15, 1 << 21)  # at least, at most
# A block of a head list has as many words as dozens of blocks of CoNLL-U, so runs are cut by words.
_BYTES_PER_WORD = 16


def stream_aligned(
    paths: Parses,
    *,
    base: int | Parse = 0,
    format: str | None = None,
    columns: str | Sequence[str] | None = None,
    encoding: str | None = None,
    lenient: bool = False,
    single_root: bool = True,
    threads: int = 1,
) -> Generator[Aligned, None, None]:
    """Read and :func:`align` files together, a run of the base's sentences at a time.

    Files that do not match raise an error when the difference is reached.

    Parameters
    ----------
    paths
        One path or open file per parser, in a list or as ``{name: path}``.
    base
        An index into ``paths``, or a file, which votes only if it is among them.
    format, columns, encoding, lenient, single_root
        As in :func:`align`.
    threads
        How many threads read and align. The runs do not depend on it.

    Yields
    ------
    Aligned
        The votes that ``align`` would give. Each run has its own ``label_names`` and
        ``pos_names``.

    Examples
    --------
    >>> import io
    >>> [run.heads.tolist() for run in stream_aligned([io.StringIO("2 0"), io.StringIO("[0, 1]")])]
    [[[2, 0], [0, 1]]]
    """
    return map_aligned(
        lambda run: run,
        paths,
        base=base,
        format=format,
        columns=columns,
        encoding=encoding,
        lenient=lenient,
        single_root=single_root,
        threads=threads,
    )


def map_aligned(
    function: Callable[[Aligned], _Result],
    paths: Parses,
    *,
    base: int | Parse = 0,
    format: str | None = None,
    columns: str | Sequence[str] | None = None,
    encoding: str | None = None,
    lenient: bool = False,
    single_root: bool = True,
    threads: int = 1,
) -> Generator[_Result, None, None]:
    """``function`` of each run of :func:`stream_aligned`, in order. It runs on the threads too."""
    options = ReadOptions(format, columns, encoding, lenient)
    # The workers stop before the files close.
    with ExitStack() as stack, workers(threads) as pool:
        inputs = Inputs(paths, base, options, stack, pool, single_root, needs_tags=False)

        def work(run: _Run) -> _Result:
            paired = {
                key: pair_cover(run.base, inputs.base.name, c) for key, c in run.covers.items()
            }
            parses = [run.covers[key].theirs if key in paired else run.base for key in inputs.keys]
            partners = [paired.get(key) for key in inputs.keys]
            return function(assemble(Corpus(run.base), parses, partners, inputs.names))

        yield from pool.map(work, _runs(inputs))
    inputs.warn()


class Inputs:
    """The parsers' inputs and the base, each opened once however often it is named."""

    def __init__(
        self,
        parses: Parses,
        base: int | Parse,
        options: ReadOptions,
        stack: ExitStack,
        pool: Workers,
        single_root: bool,
        *,
        needs_tags: bool,
    ) -> None:
        given, labels = listed(parses)
        index = find_base(base, given, labels)
        self._options, self._stack, self._pool = options, stack, pool
        self._block_bytes = int(np.clip(_ALL_BLOCKS_BYTES // len(given), *_BLOCK_BYTES))
        # glibc gives freed memory back to the system, to fault it in again for the next block,
        # until it has seen a larger allocation freed. This one is never touched.
        np.empty(15 * self._block_bytes, np.uint8)
        self._single_root = single_root
        self._ill_formed: list[IllFormed] = []
        self.keys = [key_of(each) for each in given]
        """Equal for the parsers that share an input."""
        own_names = [source_name(e) if is_file(e) else getattr(e, "name", None) for e in given]
        self.names = parser_names(own_names, labels)
        warn_of_repeats(self.names, self.keys)
        base_key = None if index is None else self.keys[index]
        # All are set going before any is waited for.
        pieces: dict[Hashable, tuple[Iterator[Parts], str]] = {}
        for each, key, name, own in zip(given, self.keys, self.names, own_names, strict=True):
            if key not in pieces:
                pieces[key] = self._pieces(each, name, needs_tags or key == base_key), own or name
        self.cursors = {key: Cursor(*each) for key, each in pieces.items()}
        if index is None:
            self.base = Cursor(self._pieces(base, None, True))
        else:
            self.base = self.cursors[base_key]

    def _pieces(self, given: Parse, name: str | None, needs_tags: bool) -> Iterator[Parts]:
        """Those of a parser, or of a base that does not vote and has no name among them."""
        if is_file(given):
            read = read_pieces(
                given,
                self._options,
                self._block_bytes,
                needs_heads=bool(name),
                needs_tags=needs_tags,
            )
            pieces: Iterator[Parts] = self._stack.enter_context(closing(read))
        else:
            pieces = self._slices(as_corpus(given, name or "base", **asdict(self._options)).parts)
        if name:
            self._ill_formed.append(IllFormed(single_root=self._single_root))
            pieces = _watched(pieces, name, self._ill_formed[-1])
        # Ctrl-C could not stop a worker that waits on a pipe.
        return pieces if may_stall(given) else self._pool.ahead(pieces)

    def _slices(self, parts: Parts) -> Iterator[Parts]:
        first = 0
        while True:
            last = self.run_end(parts, first)
            yield replace(parts.between(first, last), unreadable=() if first else parts.unreadable)
            if (first := last) == len(parts.lengths):
                return

    def run_end(self, parts: Parts, first: int = 0) -> int:
        """Where a run from this sentence ends: after a block's words, or after one sentence."""
        last = piece_of(parts.offsets, parts.offsets[first] + self._block_bytes // _BYTES_PER_WORD)
        return max(last, min(first + 1, len(parts.lengths)))

    def follow(self, ours: Cursor, theirs: Cursor) -> Follower:
        lenient = self._options.lenient or ours.held.is_lenient or theirs.held.is_lenient
        return Follower(ours, theirs, lenient=lenient)

    def warn(self) -> None:
        total = IllFormed(single_root=self._single_root)
        for each in self._ill_formed:
            total.extend(each)
        total.warn()


def _watched(pieces: Iterator[Parts], name: str, ill_formed: IllFormed) -> Iterator[Parts]:
    """A voter's pieces, with its ill-formed sentences counted."""
    has_words = has_heads = False
    for piece in pieces:
        ill_formed.add(name, Corpus(piece))
        has_words = has_words or len(piece.heads) > 0
        has_heads = has_heads or piece.is_edited or piece.heads.max(initial=-1) >= 0
        yield piece
    if has_words and not has_heads:
        raise no_heads(piece.name or name)


class _Run(NamedTuple):
    base: Parts
    covers: dict[Hashable, Cover]


def _runs(inputs: Inputs) -> Iterator[_Run]:
    """An empty base has one empty run."""
    base, is_first, goes_on = inputs.base, True, True
    followers = {
        key: inputs.follow(base, cursor)
        for key, cursor in inputs.cursors.items()
        if cursor is not base
    }
    while goes_on:
        n_sentences = inputs.run_end(base.held)
        ours = base.first(n_sentences)
        covers = {key: follower.cover(n_sentences) for key, follower in followers.items()}
        base.drop(n_sentences)
        # Report a file that is too long before the last run, which is often the only one.
        if not (goes_on := base.fill()):
            for follower in followers.values():
                follower.finish()
        yield _Run(
            ours if is_first or not _has_header(ours) else replace(ours, continues=True), covers
        )
        is_first = False


def _has_header(parts: Parts) -> bool:
    return parts.text is not None and parts.text.layout.header is not None
