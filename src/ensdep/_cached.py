"""A cached property that takes no lock.

Before Python 3.12, ``functools.cached_property`` holds one lock for all instances of a class.
Threads queue for it, and a child that is forked while it is held waits for ever. Without it, two
threads may compute the same value, which is harmless for the immutable objects here.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property:
        def __init__(self, function: Callable[[Any], Any]) -> None:
            self._function = function
            self.__doc__ = function.__doc__

        def __set_name__(self, owner: type, name: str) -> None:
            self._name = name

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self._name, self._function(instance))


_Instance = TypeVar("_Instance")


def cached(instance: object, name: str) -> Any:
    """A property's value if it has been computed, and else None."""
    return vars(instance).get(name)


def with_cached(instance: _Instance, **values: Any) -> _Instance:
    """Hand a new object the values that are known from its source, where they are not None."""
    vars(instance).update({name: value for name, value in values.items() if value is not None})
    return instance


__all__ = ["cached", "cached_property", "with_cached"]
