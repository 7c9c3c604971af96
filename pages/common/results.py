"""Results kept for one user, within a limit in bytes that all users share."""

import operator
import threading
import weakref
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

import cloudpickle
from cachetools import LRUCache

from engine.topics.common.call_keys import key_of

from . import settings

R = TypeVar("R")

DATASETS_KEPT = 8
# A key and Python's own objects take room that a pickle does not show.
_LEAST_BYTES = 20_000

_lock = threading.Lock()
_everyone: weakref.WeakSet["Results"] = weakref.WeakSet()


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
