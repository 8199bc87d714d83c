"""Exact dependency-tree decoders, and one better parse from several parsers."""

from ._core import simd as simd
from ._core import simd_available as simd_available
from ._dpst import dpst as dpst
from ._eisner import eisner as eisner
from ._include import get_include as get_include
from ._kbest import kbest as kbest
from ._marginals import log_partition as log_partition
from ._marginals import marginals as marginals
from ._mst import mst as mst
from ._version import __version__ as __version__
from .corpus import *  # noqa: F403
from .ensemble import *  # noqa: F403
from .errors import InputError as InputError
from .errors import InputWarning as InputWarning
from .errors import NoTreeError as NoTreeError
from .metrics import *  # noqa: F403
