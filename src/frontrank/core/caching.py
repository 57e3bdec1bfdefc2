"""A `cached_property` that threads can share.

Python 3.11's has one lock for all instances, whose holder may need the waiting threads' cores for
tasks of its own. Later ones may give two threads different objects.
"""
# ruff: noqa: TID251

import functools
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))
