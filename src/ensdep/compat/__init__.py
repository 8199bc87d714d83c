"""Stand-ins for other parsers' decoders, and a switch that puts them in place.

``enable("stanza")`` makes the installed stanza decode with ensdep until ``disable("stanza")``.
The stand-ins themselves are in one module a host, and can be imported without that host.
"""

from . import diaparser, hopsparser, stanza, supar, ufal
from ._hosts import HOSTS, Switch, disable, enable, enabled
from ._patching import HostError, HostWarning
from .stanza import chuliu_edmonds_one_root

__all__ = [
    "HOSTS",
    "HostError",
    "HostWarning",
    "Switch",
    "chuliu_edmonds_one_root",
    "diaparser",
    "disable",
    "enable",
    "enabled",
    "hopsparser",
    "stanza",
    "supar",
    "ufal",
]
