"""The corpus: the sentences of one parser or of a treebank, in a few flat arrays."""

import io
import operator
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._cached import cached_property
from .._decoders._core import INCOMPLETE, NON_PROJECTIVE
from ..errors import InputError
from . import checks, conversion, editing, pickling
from .arrays import Flags, Float64, Int32, Int64
from .columns import Column, label_column, tag_column
from .formats import writing
from .formats.layouts import ReadOptions
from .formats.scanning import read_parts
from .parts import Parts

Strings = Column | Iterable[str] | Iterable[Sequence[str]]


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Parsed sentences. Make one with :func:`read` or :meth:`from_heads`; it never changes.

    ``corpus[i]`` is the HEAD column of sentence ``i``: words count from 1, and 0 is ROOT.
    A slice of a corpus is a corpus, and so is ``corpus[mask]`` or ``corpus + other``.

    Examples
    --------
    >>> corpus = Corpus.from_heads([[2, 0], [0, 1, 1]])
    >>> len(corpus), corpus[1].tolist()
    (2, [0, 1, 1])
    >>> corpus.heads.tolist(), corpus.offsets.tolist()
    ([2, 0, 0, 1, 1], [0, 2, 5])
    """

    parts: Parts

    def __post_init__(self) -> None:
        if not isinstance(self.parts, Parts):
            raise InputError("make a Corpus with ensdep.read(path) or Corpus.from_heads(columns)")

    @classmethod
    def from_heads(
        cls,
        columns: Iterable[ArrayLike],
        *,
        labels: Iterable[Sequence[str]] | None = None,
        pos: Iterable[Sequence[str]] | None = None,
        name: str | None = None,
    ) -> "Corpus":
        """Make a corpus from one HEAD column per sentence.

        Parameters
        ----------
        columns
            Each sentence's heads. Words count from 1, and 0 is ROOT.
        labels, pos
            Each sentence's labels and tags, shaped like the heads.
        name
            What messages and reports call the parse.

        Returns
        -------
        Corpus

        Examples
        --------
        >>> Corpus.from_heads([[2, 0]], labels=[["nsubj", "root"]]).label_names
        ('nsubj', 'root')
        """
        heads, offsets = checks.flat_heads(columns)
        parts = Parts(heads, offsets, name=_checked_name(name))
        if labels is not None:
            parts = replace(parts, labels=label_column(*checks.coded(labels, offsets, "labels")))
        if pos is not None:
            parts = replace(parts, pos=tag_column(*checks.coded(pos, offsets, "pos")))
        return cls(parts)

    @classmethod
    def from_string(
        cls,
        text: str | bytes,
        *,
        format: str | None = None,
        columns: str | Sequence[str] | None = None,
        lenient: bool = False,
        name: str | None = None,
    ) -> "Corpus":
        """Make a corpus from the text of a file.

        Parameters
        ----------
        text
            A string, or bytes as a file would hold them.
        format, columns, lenient
            As in :func:`read`.
        name
            What messages and reports call the parse.

        Returns
        -------
        Corpus

        Examples
        --------
        >>> Corpus.from_string("1 Dogs _ _ _ _ 2 _ _ _\\n2 bark _ _ _ _ 0 _ _ _").forms(0)
        ['Dogs', 'bark']
        """
        if not isinstance(text, (str, bytes)):
            raise InputError(f"expected the text of a file, found {type(text).__name__}")
        file = io.BytesIO(text.encode("utf-8", "surrogatepass") if isinstance(text, str) else text)
        file.name = _checked_name(name) or "<string>"
        parts = read_parts(file, ReadOptions(format, columns, None, lenient))
        return cls(replace(parts, name=name))

    @classmethod
    def from_conllu(cls, token_lists: Any, *, name: str | None = None) -> "Corpus":
        """Make a corpus from the ``conllu`` package's sentences.

        Parameters
        ----------
        token_lists
            A ``TokenList``, or any iterable of them.
        name
            What messages and reports call the parse.

        Returns
        -------
        Corpus

        Examples
        --------
        >>> Corpus.from_conllu(conllu.parse(text))  # doctest: +SKIP
        """
        return cls.from_string(conversion.conllu_text(token_lists), format="conllu", name=name)

    @classmethod
    def from_spacy(cls, docs: Any, *, name: str | None = None) -> "Corpus":
        """Make a corpus from parsed spaCy documents.

        Parameters
        ----------
        docs
            A ``Doc``, or any iterable of them.
        name
            What messages and reports call the parse.

        Returns
        -------
        Corpus

        Examples
        --------
        >>> Corpus.from_spacy(nlp.pipe(texts))  # doctest: +SKIP
        """
        return cls.from_string(conversion.spacy_text(docs), format="conllu", name=name)

    @classmethod
    def from_stanza(cls, docs: Any, *, name: str | None = None) -> "Corpus":
        """Make a corpus from parsed stanza documents.

        Parameters
        ----------
        docs
            A ``Document``, or any iterable of them.
        name
            What messages and reports call the parse.

        Returns
        -------
        Corpus

        Examples
        --------
        >>> Corpus.from_stanza(nlp(text))  # doctest: +SKIP
        """
        return cls.from_string(conversion.stanza_text(docs), format="conllu", name=name)

    @classmethod
    def from_frame(cls, frame: Any, *, name: str | None = None) -> "Corpus":
        """Make a corpus from a pandas frame.

        Parameters
        ----------
        frame
            One row per word, with CoNLL-U's names for its columns.
        name
            What messages and reports call the parse.

        Returns
        -------
        Corpus

        Examples
        --------
        >>> Corpus.from_frame(pandas.read_parquet(path))  # doctest: +SKIP
        """
        return cls.from_string(conversion.frame_text(frame), format="conllu", name=name)

    def to_frame(self) -> Any:
        """Make a pandas frame with one row per word, which :meth:`from_frame` reads back.

        Returns
        -------
        pandas.DataFrame
            ``sentence``, counted from 0, ``id``, ``head``, and the other columns that there are.

        Examples
        --------
        >>> Corpus.from_heads([[2, 0]]).to_frame()  # doctest: +SKIP
           sentence  id  head
        0         0   1     2
        1         0   2     0
        """
        return conversion.to_frame(self)

    @classmethod
    def concatenate(cls, corpora: Iterable["Corpus"]) -> "Corpus":
        """Join corpora end to end.

        Parameters
        ----------
        corpora
            Those of different layouts are converted to CoNLL-U.

        Returns
        -------
        Corpus

        Examples
        --------
        >>> len(Corpus.concatenate([Corpus.from_heads([[0]]), Corpus.from_heads([[2, 0]])]))
        2
        """
        is_list = isinstance(corpora, Iterable) and not isinstance(corpora, Corpus)
        listed = list(corpora) if is_list else [None]
        if not all(isinstance(corpus, Corpus) for corpus in listed):
            raise InputError("expected a list of corpora to join")
        pieces = [corpus.parts for corpus in listed if corpus is not None]
        return cls(editing.concatenate(pieces)) if pieces else cls.from_heads([])

    @property
    def heads(self) -> Int32:
        """Every word's HEAD, sentence after sentence; -1 where a head was dropped."""
        return self.parts.heads

    @property
    def offsets(self) -> Int64:
        """Sentence ``i`` has the words from ``offsets[i]`` up to ``offsets[i + 1]``."""
        return self.parts.offsets

    @property
    def lengths(self) -> Int64:
        """The words in each sentence."""
        return self.parts.lengths

    @property
    def labels(self) -> Int32 | None:
        """Every word's index into ``label_names``, -1 for ``_``; None if no word has a label."""
        return self.parts.labels.codes if self.parts.labels else None

    @property
    def label_names(self) -> tuple[str, ...]:
        return self.parts.labels.names if self.parts.labels else ()

    @property
    def pos(self) -> Int32 | None:
        """Every word's index into ``pos_names``; None if no word has a tag."""
        return self.parts.pos.codes if self.parts.pos else None

    @property
    def pos_names(self) -> tuple[str, ...]:
        return self.parts.pos.names if self.parts.pos else ()

    @property
    def confidence(self) -> Float64 | None:
        """Every word's confidence, from an ensemble or from ``Confidence=`` in MISC.

        It is NaN for a word that has none, and None if no word has.
        """
        return self.parts.shares

    @property
    def name(self) -> str | None:
        """The path that the parse was read from, or the name that it was given."""
        return self.parts.name

    @property
    def format(self) -> str:
        """The format that :meth:`write` uses by default: the one that was read."""
        return self.parts.format

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, sentence: int) -> Int32: ...

    @overload
    def __getitem__(self, sentence: slice | Sequence[int] | NDArray[Any]) -> "Corpus": ...

    def __getitem__(self, sentence: Any) -> "Int32 | Corpus":
        if not isinstance(sentence, (int, np.integer)) and getattr(sentence, "ndim", None) != 0:
            return self.take(sentence)
        sentence = self._index(sentence)
        return self.heads[self.offsets[sentence] : self.offsets[sentence + 1]]

    def __iter__(self) -> Iterator[Int32]:
        return (self[sentence] for sentence in range(len(self)))

    def __add__(self, other: "Corpus") -> "Corpus":
        return Corpus.concatenate([self, other]) if isinstance(other, Corpus) else NotImplemented

    def __repr__(self) -> str:
        name = "" if self.name is None else f" {self.name!r}"
        return f"<Corpus{name}: {len(self):,} sentences, {len(self.heads):,} words>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (pickling.dump(self.parts),)

    def forms(self, sentence: int) -> list[str] | None:
        """The words of a sentence, or None if the corpus has only heads."""
        sentence, text = self._index(sentence), self.parts.text
        return text.sentence_forms(sentence, int(self.lengths[sentence])) if text else None

    @property
    def column_names(self) -> tuple[str, ...]:
        """The columns of the file that :meth:`column` reads: all but ID, HEAD and DEPREL."""
        return self.parts.text.column_names if self.parts.text else ()

    def column(self, name: str) -> Column | None:
        """Read one more column of the file. No time is spent on one until it is asked for.

        Parameters
        ----------
        name
            One of :attr:`column_names`, such as ``lemma``; or ``sent_id``, which has one entry
            per sentence; or ``token`` or ``token_misc``, which are FORM and MISC of a word's
            multiword token, if it is in one, and else its own.

        Returns
        -------
        Column or None
            None if the layout has no such column. ``_`` is a string like any other.

        Examples
        --------
        >>> Corpus.from_string("1 Dogs dog NOUN _ _ 0 root _ _").column("lemma").tolist()
        ['dog']
        """
        return self.columns(name)[0]

    def columns(self, *names: str) -> tuple[Column | None, ...]:
        """As :meth:`column` for each of the names, in one pass over the lines."""
        if not all(isinstance(name, str) for name in names):
            raise InputError("expected the names of columns as strings")
        text = self.parts.text
        return tuple(text.columns([n.lower() for n in names])) if text else (None,) * len(names)

    def comment(self, key: str) -> Column | None:
        """Each sentence's ``# key = value``, or ``_``. None if the corpus has only heads."""
        return self.parts.text.comment(key) if self.parts.text else None

    def with_columns(self, **columns: Strings) -> "Corpus":
        """The same parse with other values in some columns, which are then written.

        Parameters
        ----------
        **columns
            For any of :attr:`column_names` and for ``sent_id``: a :class:`Column`, one string per
            word, or one list of strings per sentence. A corpus without lines becomes CoNLL-U.

        Returns
        -------
        Corpus

        Examples
        --------
        >>> Corpus.from_heads([[2, 0]]).with_columns(form=["Dogs", "bark"]).forms(0)
        ['Dogs', 'bark']
        """
        return Corpus(editing.with_columns(self.parts, columns))

    def with_misc(self, attributes: Mapping[str, Strings | None]) -> "Corpus":
        """The same with each ``key=value`` set in MISC. ``_`` or None removes one.

        >>> Corpus.from_heads([[2, 0]]).with_misc({"Seen": ["Yes", "_"]}).column("misc").tolist()
        ['Seen=Yes', '_']
        """
        return Corpus(editing.with_misc(self.parts, attributes))

    def with_comments(self, comments: Mapping[str, Strings | None]) -> "Corpus":
        """The same with each sentence's ``# key = value`` set. ``_`` or None removes one.

        >>> Corpus.from_heads([[0]]).with_comments({"genre": ["news"]}).comment("genre").tolist()
        ['news']
        """
        return Corpus(editing.with_comments(self.parts, comments))

    def take(self, sentences: ArrayLike | slice) -> "Corpus":
        """The sentences picked by indices, a mask or a slice, with their lines.

        >>> Corpus.from_heads([[0], [2, 0], [0, 1]]).take([2, 0]).heads.tolist()
        [0, 1, 0]
        """
        return Corpus(self.parts.take(checks.sentence_indices(sentences, len(self))))

    def with_parse(
        self,
        heads: ArrayLike,
        labels: ArrayLike | None = None,
        label_names: Sequence[str] | None = None,
        *,
        confidence: ArrayLike | None = None,
        name: str | None = None,
    ) -> "Corpus":
        """The same words with other heads and labels, each flat like :attr:`heads`.

        ``labels`` index ``label_names`` (by default this corpus's). Without them the result
        has no labels: those of another tree would not fit.

        >>> Corpus.from_heads([[2, 0]]).with_parse([0, 1])[0].tolist()
        [0, 1]
        """
        edited = self.with_decoded(heads, labels, label_names, confidence=confidence, name=name)
        return Corpus(replace(edited.parts, is_voted=self.parts.is_voted))

    def with_decoded(
        self,
        heads: ArrayLike,
        labels: ArrayLike | None = None,
        label_names: Sequence[str] | None = None,
        *,
        confidence: ArrayLike | None = None,
        name: str | None = None,
    ) -> "Corpus":
        """As ``with_parse``, for a vote, which outdates every ``Confidence=`` in the lines."""
        checked = checks.heads_within(heads, self.offsets, self._word_limits)
        parts = editing.with_vote(self.parts, checked, labels, label_names, confidence)
        return Corpus(replace(parts, name=_checked_name(name)))

    def with_pos(self, tags: Iterable[Sequence[str]]) -> "Corpus":
        """The same parse with other tags, one sequence per sentence. Its lines stay as they are.

        >>> Corpus.from_heads([[2, 0]]).with_pos([["NOUN", "VERB"]]).pos_names
        ('NOUN', 'VERB')
        """
        pos = tag_column(*checks.coded(tags, self.offsets, "tags"))
        return Corpus(replace(self.parts, pos=pos))

    def write(
        self,
        path: str | os.PathLike[str] | IO[bytes] | IO[str],
        *,
        format: str | None = None,
        confidence: bool = False,
    ) -> None:
        """Write to a path, to ``"-"`` (standard output) or to an open file.

        A file appears whole or not at all, compressed if its name ends in ``.gz``, ``.bz2`` or
        ``.xz``. ``format`` converts to ``conllu``, ``heads`` or ``numbered-heads``.
        ``confidence`` puts :attr:`confidence` in the MISC column of CoNLL-U.
        """
        writing.write(self.to_bytes(format=format, confidence=confidence), path)

    def to_bytes(self, *, format: str | None = None, confidence: bool = False) -> bytes:
        """What :meth:`write` writes, in UTF-8.

        >>> Corpus.from_heads([[2, 0]]).to_bytes(format="heads")
        b'2 0\\n'
        """
        return writing.render(self.parts, format, confidence)

    def _index(self, sentence: int) -> int:
        sentence = operator.index(sentence)
        if not -len(self) <= sentence < len(self):
            raise IndexError(f"no sentence {sentence} in a corpus of {len(self)}")
        return sentence % len(self)

    @cached_property
    def _word_limits(self) -> Int32:
        """The length of each word's sentence."""
        return np.repeat(self.lengths.astype(np.int32), self.lengths)

    @cached_property
    def parents(self) -> Int64:
        """Each word's head as an index into the flat arrays: -1 for ROOT, -2 for none."""
        starts = np.repeat(self.offsets[:-1], self.lengths)
        return np.add(np.where(self.heads > 0, starts, 0), self.heads - 1, dtype=np.int64)

    @property
    def faults(self) -> Flags:
        """Each sentence's ``tree_faults``."""
        return self.parts.faults

    @cached_property
    def ill_formed(self) -> Int64:
        """The sentences that have all their heads, yet are not single-rooted trees."""
        is_broken = (self.faults | NON_PROJECTIVE) != NON_PROJECTIVE
        return np.flatnonzero(is_broken & (self.faults & INCOMPLETE == 0) & (self.lengths > 0))

    @cached_property
    def n_heads(self) -> int:
        return int(np.count_nonzero(self.heads >= 0))


def _checked_name(name: object) -> str | None:
    if name is None or isinstance(name, str):
        return name
    raise InputError(f"name: expected a string, found {type(name).__name__}")


def _unpickle(state: dict[str, Any]) -> Corpus:
    """Saved pickles name this function, so it keeps its name and its module."""
    return Corpus(pickling.load(state))
