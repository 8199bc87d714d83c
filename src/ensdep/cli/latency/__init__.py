"""What ``ensdep bench`` measures, and how."""

from .contenders import DECODERS, N_LABELS, PEERS, Contender, load_peer, ours
from .machine import cpu_name, describe_machine
from .scores import Batch, Matrices, batches_of, made_up, read_scores
from .timing import ENOUGH_CALLS, Timing, measure, other_work

__all__ = ["DECODERS", "N_LABELS", "PEERS", "Contender", "load_peer", "ours"]
__all__ += ["Batch", "Matrices", "batches_of", "made_up", "read_scores"]
__all__ += ["ENOUGH_CALLS", "Timing", "cpu_name", "describe_machine", "measure", "other_work"]
