"""The parsers' files, or one folder of files per parser, with gold and the base to match."""

import copy
import io
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ..corpus import Aligned, Corpus, align, short_names
from ..corpus.alignment.aligned import base_index
from ..corpus.alignment.streaming import map_aligned
from ..corpus.alignment.stretches import ParsedText
from ..corpus.folders import is_folder, matched
from ..corpus.formats.source import PathOrFile, identity
from ..corpus.inputs import check_parser_count
from ..corpus.names import path_name
from ..corpus.notices import without_warnings
from ..corpus.reading import Reader, joined
from ..errors import InputError, warn

Path = str | os.PathLike[str]
_Result = TypeVar("_Result")


class Absent(io.BytesIO):
    """Stands for a file that a folder lacks: like an empty one, it misses every sentence."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name


@dataclass
class Document:
    """One text, with each parser's file of it. `Inputs.documents` makes these.

    It keeps what it has read, so that each file is read, and the parses are aligned, only once.
    """

    name: str
    """The path within each folder; empty if the job was given files."""
    files: Sequence[str | Absent]
    gold_file: str | None
    base: int | str
    """The parser, by index, or the other file that gives the words."""
    reader: Reader
    _gold: Corpus | None = field(default=None, init=False)
    _aligned: Aligned | None = field(default=None, init=False)

    @property
    def base_file(self) -> str:
        return str(self.files[self.base]) if isinstance(self.base, int) else self.base

    @property
    def sources(self) -> Sequence[PathOrFile | Corpus]:
        """For each parser, its parse if that is in memory, and else its file."""
        return [file if (held := self.reader.held(file)) is None else held for file in self.files]

    def read(self, parser: int) -> Corpus:
        """One parser's parse. Unlike `parses`, this does not keep it."""
        return self.reader.read(self.files[parser])

    def parses(self, parsers: Iterable[int] | None = None) -> list[Corpus]:
        """The parses of these parsers, or of all."""
        files = self.files if parsers is None else [self.files[k] for k in parsers]
        return [self.reader.read(file, keep=True) for file in files]

    def gold(self) -> Corpus:
        """The correct parse."""
        if self.gold_file is None:
            raise InputError("this job needs the correct parses: add `gold=`")
        if self._gold is None:
            self._gold = self.reader.read(self.gold_file, gold=True)
        return self._gold

    def words(self) -> Corpus:
        """The base."""
        if isinstance(self.base, int):
            return self.parses([self.base])[0]
        return self.gold() if self.base == self.gold_file else self.reader.read_words(self.base)

    def aligned(self, single_root: bool = True) -> Aligned:
        """The votes on the whole text."""
        if self._aligned is None:
            base = self.base if isinstance(self.base, int) else self.words()
            self._aligned = align(self.parses(), base=base, single_root=single_root)
        return self._aligned

    @property
    def is_streamed(self) -> bool:
        """Whether `map` streams. It does unless a parse is in memory already."""
        return not any(isinstance(source, Corpus) for source in self.sources)

    def map(
        self, function: Callable[[Aligned], _Result], threads: int = 1, single_root: bool = True
    ) -> Generator[_Result, None, None]:
        """A function of the votes on each run of sentences, in order. It runs on the threads."""
        if self.is_streamed:
            yield from map_aligned(
                function, self.files, self.reader, self.base, single_root, threads
            )
        else:
            yield function(self.aligned(single_root))


class Inputs:
    """What a job reads.

    Parameters
    ----------
    paths
        One file per parser, or one folder per parser. Folders' files are matched by relative
        path. One that a parser lacks is an error or, if the reader is lenient, a warning.
    gold
        The correct parses: a file, or a folder if the parsers have folders.
    base
        What gives the tokens and sentences: a parser's index, its path or the end of that, or
        another file or folder. By default the first parser.
    reader
        How to read.

    Examples
    --------
    >>> inputs = Inputs([f"examples/sample/parser_{name}.conllu" for name in "ab"])
    >>> inputs.names, inputs.aligned().heads.shape
    (('parser_a.conllu', 'parser_b.conllu'), (2, 151))
    """

    def __init__(
        self,
        paths: Iterable[Path],
        *,
        gold: Path | None = None,
        base: int | Path | None = None,
        reader: Reader | None = None,
    ) -> None:
        if isinstance(paths, (str, os.PathLike)):
            raise InputError("expected a list of files or folders, one per parser, found one path")
        self.paths = [path_name(path) for path in paths]
        check_parser_count(len(self.paths))
        self.gold_path = None if gold is None else path_name(gold)
        self.reader = reader or Reader()
        self.has_folders = any(map(is_folder, self.paths))
        if self.has_folders:
            self.paths = [os.path.normpath(path) for path in self.paths]
        self.names = short_names(["<stdin>" if path == "-" else path for path in self.paths])
        """A distinct name for each parser."""
        self.has_base = base is not None
        """Whether the caller chose the base."""
        self.base = self._find_base(base)
        """A parser's index, or a path."""
        self.warn_if_a_parser(self.gold_path)
        self._listings = self._list_folders()
        self._relative_paths = self._match_folders()
        self._only = Document("", self.paths, self.gold_path, self.base, self.reader)

    def __len__(self) -> int:
        """The number of documents."""
        return len(self._relative_paths) or 1

    @property
    def all_paths(self) -> list[str]:
        """The files or folders of the parsers, of gold and of the base."""
        others = [self.gold_path, self.base]
        return [*self.paths, *(path for path in others if isinstance(path, str))]

    def all_files(self) -> list[str]:
        """Every file that is read."""
        listed = [file for files in self._listings.values() for file in files.values()]
        return listed or self.all_paths

    def with_base(self, base: int) -> "Inputs":
        """The same inputs on another parser's words."""
        other = copy.copy(self)
        other.base = base
        other._only = Document("", self.paths, self.gold_path, base, self.reader)
        return other

    def documents(self) -> Iterator[Document]:
        """Each text in turn. Those of folders are not kept, so memory holds one at a time."""
        if not self.has_folders:
            yield self._only
        for name in self._relative_paths:
            files = [
                self._listings[folder].get(name) or Absent(os.path.join(folder, name))
                for folder in self.paths
            ]
            base = self.base
            if isinstance(base, str):
                base = self._listings[base][name]
            elif isinstance(files[base], Absent):
                base = next((k for k, file in enumerate(files) if isinstance(file, str)), base)
            gold = None if self.gold_path is None else self._listings[self.gold_path][name]
            yield Document(name, files, gold, base, replace(self.reader))

    def texts(self, single_root: bool = True) -> list[ParsedText]:
        """The documents as `ensdep.combine` reads them, which has a base only if one was chosen."""
        return [
            ParsedText(
                each.files,
                each.reader,
                each.base if self.has_base else None,
                single_root,
                each.name,
            )
            for each in self.documents()
        ]

    def parses(self) -> list[Corpus]:
        """Each parser's parse of all the documents together."""
        if not self.has_folders:
            return self._only.parses()
        by_document = []
        for document in self.documents():
            by_document.append(document.parses())
            if not self.reader.lenient:
                # Once the files are joined, a difference in the text could not name its file.
                align(document.parses(), warn=False)
        by_parser = zip(self.paths, *by_document, strict=True)
        return [joined(list(corpora), name) for name, *corpora in by_parser]

    def gold(self) -> Corpus:
        """The correct parse of all the documents together."""
        golds = [document.gold() for document in self.documents()]
        gold = joined(golds, str(self.gold_path)) if self.has_folders else golds[0]
        if not len(gold.heads):
            raise InputError(f"{gold.name} has no words to score against")
        return gold

    def aligned(self, single_root: bool = True) -> Aligned:
        """The votes on all the documents together."""
        if not self.has_folders:
            return self._only.aligned(single_root)
        return align(self.parses(), base=self.words(), single_root=single_root)

    def words(self) -> int | Corpus:
        """The base of all the documents together, as `ensdep.align` takes it."""
        if isinstance(self.base, int):
            return self.base
        bases = [document.words() for document in self.documents()]
        return joined(bases, self.base) if self.has_folders else bases[0]

    def _find_base(self, base: int | Path | None) -> int | str:
        if base is None or isinstance(base, int):
            return base_index(base or 0, len(self.paths))
        name = path_name(base)
        if (key := identity(name)) is not None:
            keys = [identity(path) for path in self.paths]
            return keys.index(key) if key in keys else name
        ending = "/" + name.replace("\\", "/").rstrip("/")
        matches = {path for path in self.paths if path.replace("\\", "/").endswith(ending)}
        if len(matches) > 1:
            raise InputError(f"`base=` {name} fits {len(matches)} files; give more of its path")
        return self.paths.index(matches.pop()) if matches else name

    def warn_if_a_parser(self, gold: Path | None) -> None:
        """Warn if gold is among the parsers, as it easily is under ``dev/*.conllu``."""
        key = None if gold is None else identity(gold)
        if key is not None and key in map(identity, self.paths):
            warn(f"{gold} is gold and also counts as one of the parsers")

    def _list_folders(self) -> dict[str, dict[str, str]]:
        folders = [path for path in self.all_paths if is_folder(path)]
        for path in self.all_paths:
            if folders and not is_folder(path):
                if path != "-" and not os.path.exists(path):
                    raise InputError(f"cannot read {path}: No such file or directory")
                raise InputError(
                    f"{folders[0]} is a folder, but {path} is not; give all files or all folders"
                )
        return matched(dict.fromkeys(folders))

    def _match_folders(self) -> list[str]:
        names = sorted({name for files in self._listings.values() for name in files})
        for folder, files in self._listings.items():
            if missing := [name for name in names if name not in files]:
                owner = next(each for each, held in self._listings.items() if missing[0] in held)
                more = f" and {len(missing) - 5:,} more files" if len(missing) > 5 else ""
                fault = f"{folder} lacks {', '.join(missing[:5])}{more}, unlike {owner}"
                if folder in (self.gold_path, self.base):
                    raise InputError(fault)
                if not self.reader.lenient:
                    raise InputError(f"{fault}; `lenient=True` goes on without")
                warn(f"{fault}; it loses those sentences")
        for name in names if self.reader.lenient else ():
            self._pass_over_unreadable(name)
        return names

    def _pass_over_unreadable(self, name: str) -> None:
        """A file that cannot be read counts as one that its folder lacks."""
        folders = [each for each in dict.fromkeys(self.paths) if name in self._listings[each]]
        errors = {}
        for folder in folders:
            try:
                with without_warnings():
                    runs = map_aligned(id, [self._listings[folder][name]], self.reader, 0, False, 1)
                    deque(runs, 0)
            except InputError as error:
                errors[folder] = error
        for folder, cause in errors.items():
            if len(errors) == len(folders) or folder == self.gold_path:
                raise cause
            warn(f"{cause}; {folder} abstains on that file")
            del self._listings[folder][name]
