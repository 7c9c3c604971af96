"""What makes two calls the same call, for whoever remembers results."""

import hashlib
from collections.abc import Hashable, Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from typing import Any

from ...table.table import Table


def key_of(value: Any) -> Hashable:
    """Tables and bytes go by fingerprint. Objects without equality, such as fitted models, go by identity."""
    if isinstance(value, Table):
        # Two files with the same cells can have been read in different ways. The fingerprint does not say
        # whether it was the user who said that the rows are independent.
        return value.fingerprint, value.notes, value.roles_inferred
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
