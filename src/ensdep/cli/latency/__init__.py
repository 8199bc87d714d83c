"""What ``ensdep bench`` measures, and how."""

from .contenders import DECODERS, PEERS, Contender, load_peer, ours
from .machine import cpu_name, describe_machine
from .timing import ENOUGH_CALLS, Timing, measure, random_batches

__all__ = [
    "DECODERS",
    "ENOUGH_CALLS",
    "PEERS",
    "Contender",
    "Timing",
    "cpu_name",
    "describe_machine",
    "load_peer",
    "measure",
    "ours",
    "random_batches",
]
