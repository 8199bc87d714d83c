"""Sizes past which ensdep refuses its input, before it allocates anything for it."""

from typing import Final

MAX_WORDS: Final = 8192
"""Words in one sentence."""

MAX_PARSERS: Final = 4096
"""Parsers in one ensemble."""

MAX_LINE_BYTES: Final = 1 << 20
"""Bytes in one line of an input file."""

MAX_KBEST: Final = 100_000
"""Trees that one call of ``kbest`` returns."""

MAX_KBEST_HEADS: Final = 1 << 26
"""Heads in those trees together: k times the words of the sentence, ROOT included."""
