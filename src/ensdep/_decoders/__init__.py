"""The decoders other than Eisner and DPST, and what all of them share."""

from ._algorithms import kbest, log_partition, marginals, mst, partition_and_marginals
from ._core import simd, simd_available
from .distributions import entropy, kl_divergence, sample
from .predicates import is_projective, is_tree

__all__ = ["kbest", "log_partition", "marginals", "mst", "simd", "simd_available"]
__all__ += ["entropy", "kl_divergence", "partition_and_marginals", "sample"]
__all__ += ["is_projective", "is_tree"]
