"""Results kept for one user, within a limit in bytes that all users share."""

import hashlib
import operator
import threading
import weakref
from collections.abc import Callable, Hashable, Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from typing import Any, TypeVar

import cloudpickle
from cachetools import LRUCache

from engine.table.table import Table

from . import settings

R = TypeVar("R")

DATASETS_KEPT = 8
# A key and Python's own objects take room that a pickle does not show.
_LEAST_BYTES = 20_000

_lock = threading.Lock()
_everyone: weakref.WeakSet["Results"] = weakref.WeakSet()


def key_of(value: Any) -> Hashable:
    """Tables and bytes go by fingerprint. Objects without equality, such as fitted models, go by identity."""
    if isinstance(value, Table):
        # Two files with the same cells can have been read in different ways.
        return value.fingerprint, value.notes
    if isinstance(value, partial):
        return key_of((value.func, value.args, value.keywords))
    if isinstance(value, bytes):
        return hashlib.sha256(value).digest()
    if isinstance(value, Mapping):
        return tuple((name, key_of(item)) for name, item in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(key_of, value))
    if isinstance(value, set):
        return frozenset(value)
    if is_dataclass(value) and not isinstance(value, type) and type(value).__eq__ is not object.__eq__:
        return key_of([type(value), *(getattr(value, field.name) for field in fields(value))])
    return value


def _size(result: object) -> int:
    arrays: list[Any] = []
    rest = cloudpickle.dumps(result, protocol=5, buffer_callback=arrays.append)
    return _LEAST_BYTES + len(rest) + sum(memoryview(array).nbytes for array in arrays)


class Results:
    """It lives in its user's session, so it is nobody else's to read, and it goes when they go."""

    def __init__(self) -> None:
        self._limit = settings.cache_bytes()
        self._kept: LRUCache[tuple[str, Hashable], tuple[Any, int]] = LRUCache(self._limit, lambda entry: entry[1])
        self._datasets = [""]
        with _lock:
            _everyone.add(self)

    @property
    def size(self) -> float:
        return self._kept.currsize

    def turn_to(self, fingerprint: str) -> None:
        """Results from now on belong to this dataset. Those of datasets long left behind are dropped."""
        with _lock:
            self._datasets = [*(name for name in self._datasets if name != fingerprint), fingerprint][-DATASETS_KEPT:]
            for key in [key for key in self._kept if key[0] not in self._datasets]:
                del self._kept[key]

    def of(self, call: partial[R], run: Callable[[partial[R]], R] = operator.call) -> R:
        """The result of this call, which is given to `run` unless it is remembered."""
        place = self._datasets[-1], key_of(call)
        with _lock:
            if place in self._kept:
                return self._kept[place][0]
        result = run(call)
        # One huge result is kept all the same, or every move of a slider would compute it again.
        size = min(_size(result), self._limit // 3)
        with _lock:
            self._kept[place] = result, size
            users = list(_everyone)
            while sum(user.size for user in users) > self._limit:
                max(users, key=lambda user: user.size)._kept.popitem()
        return result
