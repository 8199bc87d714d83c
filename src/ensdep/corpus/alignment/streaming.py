"""Aligns files of any size in bounded memory.

The base is read a block at a time. From every other file we take the whole sentences that
cover the block's characters, and keep one that runs past its end for the next block too. So
the files need never agree on a sentence break, and each is read once, as a pipe must be.

With threads, the workers read and scan each file a block ahead, and pair the words of each run.
The caller's thread only cuts the runs.
"""

from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from ..core import Corpus
from ..inputs import Parse, Parses
from ..parts import Parts
from ..reading import Reader
from .aligned import Aligned, assemble
from .cursor import Cursor
from .opening import OpenParses, open_parses
from .pairing import Cover, Follower, pair_cover

_Result = TypeVar("_Result")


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
    reader = Reader(format, None, columns, encoding, lenient)
    return map_aligned(lambda run: run, paths, reader, base, single_root, threads)


def map_aligned(
    function: Callable[[Aligned], _Result],
    paths: Parses,
    reader: Reader,
    base: int | Parse,
    single_root: bool,
    threads: int,
) -> Generator[_Result, None, None]:
    """``function`` of each run of :func:`stream_aligned`, in order. It runs on the threads too."""
    with open_parses(paths, reader, base, single_root, threads, needs_base=True) as inputs:
        first = inputs.base
        assert first is not None

        def work(run: _Run) -> _Result:
            paired = {key: pair_cover(run.base, first.name, c) for key, c in run.covers.items()}
            parses = [run.covers[key].theirs if key in paired else run.base for key in inputs.keys]
            partners = [paired.get(key) for key in inputs.keys]
            return function(assemble(Corpus(run.base), parses, partners, inputs.names))

        yield from inputs.workers.map(work, _runs(inputs, first, reader.lenient))
    inputs.ill_formed.warn()


class _Run(NamedTuple):
    base: Parts
    covers: dict[Hashable, Cover]


def _runs(inputs: OpenParses, base: Cursor, lenient: bool) -> Iterator[_Run]:
    """An empty base has one empty run."""
    is_first = goes_on = True
    followers = {
        key: Follower(base, cursor, "voting", lenient=lenient)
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
                follower.warn()
        has_header = ours.text is not None and ours.text.layout.header is not None
        yield _Run(replace(ours, continues=True) if has_header and not is_first else ours, covers)
        is_first = False
