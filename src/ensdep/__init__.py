"""Exact dependency-tree decoders, and one better parse from several parsers."""

from ._version import __version__ as __version__
from .corpus import *  # noqa: F403
from .ensemble import *  # noqa: F403
from .errors import InputError as InputError
from .errors import InputWarning as InputWarning
from .errors import NoTreeError as NoTreeError
from .metrics import *  # noqa: F403
