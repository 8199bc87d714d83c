"""Opens the parsers' inputs to be read together, a block at a time."""

from collections.abc import Hashable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

import numpy as np

from ..arrays import piece_of
from ..core import Corpus
from ..formats.layouts import ReadOptions
from ..formats.scanning import read_pieces
from ..formats.source import may_stall, source_name
from ..inputs import Parse, Parses, listed
from ..notices import IllFormed, no_heads, warn_of_repeats
from ..parts import Parts
from ..reading import Reader, is_file, key_of
from ..threads import Workers, workers
from .aligned import find_base, parser_names
from .cursor import Cursor

_ALL_BLOCKS_BYTES = 1 << 23
_BLOCK_BYTES = (1 << 15, 1 << 21)  # at least, at most
# A block of a head list has as many words as dozens of blocks of CoNLL-U, so runs are cut by words.
_BYTES_PER_WORD = 16


@contextmanager
def open_parses(
    parses: Parses,
    reader: Reader,
    base: int | Parse | None,
    single_root: bool,
    threads: int,
    *,
    needs_base: bool,
) -> Iterator["OpenParses"]:
    # The workers stop before the files close.
    with ExitStack() as files, workers(threads) as pool:
        yield OpenParses(parses, reader, base, single_root, files, pool, needs_base)


class OpenParses:
    """The parsers' inputs and any base, each opened once however often it is named."""

    def __init__(
        self,
        parses: Parses,
        reader: Reader,
        base: int | Parse | None,
        single_root: bool,
        files: ExitStack,
        pool: Workers,
        needs_base: bool,
    ) -> None:
        given, labels = listed(parses)
        self._reader, self._files, self.workers = reader, files, pool
        self._block_bytes = int(np.clip(_ALL_BLOCKS_BYTES // len(given), *_BLOCK_BYTES))
        # glibc gives freed memory back to the system, to fault it in again for the next block,
        # until it has seen a larger allocation freed. This one is never touched.
        np.empty(15 * self._block_bytes, np.uint8)
        self.keys = [key_of(each) for each in given]
        """Equal for the parsers that share an input."""
        own_names = [source_name(e) if is_file(e) else getattr(e, "name", None) for e in given]
        self.names = parser_names(own_names, labels)
        self.ill_formed = IllFormed(self.names, single_root=single_root)
        warn_of_repeats(self.names, self.keys)
        index = None if base is None and not needs_base else find_base(base, given, labels)
        base_key = None if index is None else self.keys[index]
        # All are set going before any is waited for.
        pieces: dict[Hashable, tuple[Iterator[Parts], str]] = {}
        for each, key, name, own in zip(given, self.keys, self.names, own_names, strict=True):
            if key not in pieces:
                pieces[key] = self._pieces(each, name, key == base_key), own or name
        self.cursors = {key: Cursor(*each) for key, each in pieces.items()}
        self.base = self.cursors.get(base_key)
        if index is None and base is not None:
            self.base = Cursor(self._pieces(base, None, True))

    def _pieces(self, given: Parse, name: str | None, needs_tags: bool) -> Iterator[Parts]:
        """Those of a parser, or of a base that does not vote and has no name among them."""
        reader, size = self._reader, self._block_bytes
        if is_file(given) and reader.held(given) is None:
            options = ReadOptions(**reader.keywords)
            read = read_pieces(given, options, size, needs_heads=bool(name), needs_tags=needs_tags)
            pieces: Iterator[Parts] = self._files.enter_context(closing(read))
        else:
            pieces = self._slices(reader.read(given, role=name or "base").parts)
        if name:
            pieces = self._watched(pieces, name)
        # Ctrl-C could not stop a worker that waits on a pipe.
        return pieces if may_stall(given) else self.workers.ahead(pieces)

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

    def _watched(self, pieces: Iterator[Parts], name: str) -> Iterator[Parts]:
        """A voter's pieces, with its ill-formed sentences counted."""
        has_words = has_heads = False
        for piece in pieces:
            self.ill_formed.add(name, Corpus(piece))
            has_words = has_words or len(piece.heads) > 0
            has_heads = has_heads or piece.is_edited or piece.heads.max(initial=-1) >= 0
            yield piece
        if has_words and not has_heads:
            raise no_heads(piece.name or name)
