"""What Universal Dependencies allows: its `inventory`, its `rules`, and the `repair` of a tree."""

from .rules import ud_errors

__all__ = ["ud_errors"]
