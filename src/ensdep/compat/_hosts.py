"""The switch, and the record of which hosts it is on for."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Final

from ..errors import warn
from . import diaparser, hanlp, hopsparser, ltp, stanza, supar, trankit, ufal
from ._patching import Host, HostError, HostWarning, patch

_KNOWN: Final[dict[str, Host]] = {
    module._HOST.name: module._HOST
    for module in (stanza, supar, hopsparser, diaparser, ufal, trankit, hanlp, ltp)
}

HOSTS: Final = tuple(_KNOWN)
"""The names that `enable` takes."""

_lock = threading.RLock()
_undo: dict[str, Callable[[], None]] = {}


class Switch:
    """What `enable` returns. As a context manager, it leaves the host as `enable` found it."""

    def __init__(self, host: str, *, was_enabled: bool) -> None:
        self.host = host
        self._was_enabled = was_enabled

    def __enter__(self) -> Switch:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._was_enabled:
            disable(self.host)

    def __repr__(self) -> str:
        return f"<ensdep in {self.host}: {'on' if self.host in _undo else 'off'}>"


def _known(host: str) -> Host:
    if not isinstance(host, str) or host not in _KNOWN:
        raise HostError(f"unknown host {host!r}: expected one of {', '.join(HOSTS)}")
    return _KNOWN[host]


def enable(host: str) -> Switch:
    """Make `host`, one of `HOSTS`, decode with ensdep in this process.

    Models that are already loaded switch too. A second call changes nothing. Use `disable` to
    switch back, or ``with enable(host):`` to switch for one block.

    An untested version is switched with a `HostWarning` if its decoder has the expected place and
    signature. Otherwise `HostError` is raised and the host is left as it was.

    Parameters
    ----------
    host : str
        The name by which the parser is imported.

    Returns
    -------
    Switch
        A context manager that leaves the host as this call found it.

    Examples
    --------
    >>> with enable("stanza"):  # doctest: +SKIP
    ...     document = pipeline("Dogs bark.")
    """
    known = _known(host)
    with _lock:
        if host in _undo:
            return Switch(host, was_enabled=True)
        undo = patch(known)
        try:
            if not known.is_tested():
                warn(
                    f"ensdep is tested with {host} {known.tested_versions()}, not "
                    f"{known.version()}. Its decoder has the expected place and signature, so it "
                    "was switched: check that your parses are unchanged",
                    HostWarning,
                )
        except BaseException:  # The caller's filters made the warning an error.
            undo()
            raise
        _undo[host] = undo
    return Switch(host, was_enabled=False)


def disable(host: str | None = None) -> None:
    """Give `host`, or by default every host, its own decoder back.

    Parameters
    ----------
    host : str, optional
        One of `HOSTS`. Nothing happens if it is not switched.

    Examples
    --------
    >>> disable("stanza")
    """
    with _lock:
        for name in list(_undo) if host is None else [_known(host).name]:
            if name in _undo:
                _undo.pop(name)()


def enabled() -> tuple[str, ...]:
    """The hosts that now decode with ensdep.

    Returns
    -------
    tuple of str
        Their names, in the order in which they were switched.

    Examples
    --------
    >>> enabled()
    ()
    """
    with _lock:
        return tuple(_undo)
