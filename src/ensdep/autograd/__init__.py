"""Training through the tree distribution with torch: its loss, marginals and entropy.

Importing this module imports torch; nothing else in ensdep does. It registers the operators under
``torch.ops.ensdep``, which exported graphs call. The kernels run on the CPU, and results return to
the device of the scores.
"""

try:
    import torch  # noqa: F401
except ModuleNotFoundError as error:
    if error.name != "torch":
        raise
    raise ModuleNotFoundError(
        "ensdep.autograd needs PyTorch: run `pip install torch`", name="torch"
    ) from error

from .grammars import dmv_log_partition, sibling_log_partition
from .trees import entropy, kl_divergence, log_partition, marginals, tree_crf_loss

__all__ = ["entropy", "kl_divergence", "log_partition", "marginals", "tree_crf_loss"]
__all__ += ["dmv_log_partition", "sibling_log_partition"]
