"""Corpora: reading and writing the file formats, and aligning parsers on one segmentation."""

from .alignment.aligned import Aligned, align
from .alignment.streaming import stream_aligned
from .columns import Column
from .core import Corpus
from .formats.layouts import FORMATS as FORMATS
from .formats.output import atomic_output as atomic_output
from .names import short_names as short_names
from .reading import read
from .tags import read_tags as read_tags

__all__ = ["Aligned", "Column", "Corpus", "align", "read", "stream_aligned"]
