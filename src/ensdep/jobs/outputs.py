"""Checks, before any long work, that a job's output can be written and will destroy nothing."""

import errno
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..corpus import atomic_output
from ..corpus.formats.source import identity
from ..corpus.names import path_name
from ..errors import InputError
from .inputs import Document, Inputs

Output = str | os.PathLike[str] | None


class _TrialOver(Exception):
    """Leaves `atomic_output` without putting its file in place."""


def check_output(
    output: Output,
    inputs: Inputs | None = None,
    others: Iterable[Output] = (),
    *,
    mirror: bool = True,
) -> None:
    """Raise `InputError` if ``output`` cannot be written, or would replace a file that is read.

    Parameters
    ----------
    output
        A path. None and ``"-"`` pass.
    inputs, others
        What the job reads: the parses, and any other files or folders.
    mirror
        Whether folders of parses give a folder as output. If not, it is one file, such as a model.

    Examples
    --------
    >>> check_output("no-such-folder/model.json")
    Traceback (most recent call last):
    ensdep.errors.InputError: cannot write no-such-folder/model.json: No such file or directory
    """
    if output is None or output == "-":
        return
    name = path_name(output)
    read = [path_name(path) for path in others if path is not None]
    targets = [name]
    if is_mirror := inputs is not None and inputs.has_folders and mirror:
        _check_apart(name, [*inputs.all_paths, *read])
        targets = [mirrored(name, document) for document in inputs.documents()]
        for folder in {name, *map(os.path.dirname, targets)}:
            check_folder(folder)
    existing = [path for path in targets if os.path.isfile(path)]
    if existing:
        keys = {*map(identity, [*read, *(inputs.all_files() if inputs else ())])} - {None}
        for path in existing:
            if identity(path) in keys:
                raise InputError(f"the output {path} is one of the input files; name a new file")
    for path in targets:
        # Opening a pipe would end it for its reader. A mirror's new files need only their folder.
        if os.path.isfile(path) or os.path.isdir(path) or not (is_mirror or os.path.exists(path)):
            with suppress(_TrialOver), atomic_output(path):
                raise _TrialOver


def check_folder(folder: str) -> None:
    """Raise `InputError` unless files can be written in this folder, once it has been made."""
    path = Path(folder).absolute()
    nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        cause = os.strerror(errno.EACCES if nearest.is_dir() else errno.ENOTDIR)
        raise InputError(f"cannot write in the folder {folder}: {cause}")


def make_folder(folder: str) -> None:
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None


def mirrored(folder: str, document: Document) -> str:
    """Where a document's result goes: under its base's name, and so compressed like that."""
    below = os.path.dirname(document.name)
    return os.path.normpath(os.path.join(folder, below, os.path.basename(document.base_file)))


def _check_apart(output: str, read: Iterable[str]) -> None:
    """Results inside an input folder would be read as parses the next time."""
    resolved = Path(os.path.realpath(output))
    for path in read:
        if os.path.isdir(path) and resolved.is_relative_to(os.path.realpath(path)):
            raise InputError(
                f"the output {output} is in the input folder {path}; name a new folder"
            )
