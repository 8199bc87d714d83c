"""The errors and warnings that ensdep raises about its input."""


class InputError(ValueError):
    """The input cannot be used. The message names the place and what was expected."""


class NoTreeError(InputError):
    """The scores, with any fixed arcs, admit no tree."""


class InputWarning(UserWarning):
    """The input was used, but is probably not what its author meant."""
