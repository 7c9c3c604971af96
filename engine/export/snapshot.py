"""An analysis with its table and the figures that its author saw, and the versioned JSON of it."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import numpy as np

from ..analysis import Analysis
from ..errors import InputError
from ..phrasing import number
from ..table.table import Table
from ..topics.common.answer import Answer
from ..version import __version__
from .migrations import FORMAT, migrated

Figure = float | str
#: One page's figures, by the answer's title and then by their own names.
Figures = dict[str, dict[str, Figure]]


@dataclass(frozen=True)
class Snapshot:
    analysis: Analysis
    #: As it was read, before preparation. A typed model has none.
    table: Table | None = None
    #: By page.
    headlines: dict[str, Figures] = field(default_factory=dict)
    #: The version of Elsewise that computed the headlines.
    version: str = __version__

    def with_table(self, table: Table) -> "Snapshot":
        return replace(self, table=table, analysis=replace(self.analysis, fingerprint=table.fingerprint))

    def changes(self, page: str, answer: Answer) -> list[str]:
        """A sentence for each figure of this answer that is not what was shared."""
        now = figures_of(answer)
        return [
            f"{name}: {_contrast(then, now[name], self.version)}"
            for name, then in self.headlines.get(page, {}).get(answer.title, {}).items()
            if name in now and not _agree(then, now[name])
        ]


def figures_of(answer: Answer) -> dict[str, Figure]:
    """The answer's headline in JSON's types, which have no infinity and no NaN."""
    return {
        name: value if isinstance(value, str) else float(value) if math.isfinite(value) else number(value)
        for name, value in answer.headline.items()
    }


def _agree(then: Figure, now: Figure) -> bool:
    """Another processor or library build changes the last few digits."""
    if isinstance(then, str) or isinstance(now, str):
        return then == now
    return math.isclose(then, now, rel_tol=1e-6)


def _contrast(then: Figure, now: Figure, version: str) -> str:
    for digits in range(3, 9):
        old, new = (f"“{value}”" if isinstance(value, str) else number(value, digits) for value in (then, now))
        if old != new:
            break
    return f"{old} when it was shared (Elsewise {version}), {new} now (Elsewise {__version__})."


class _Versioned(msgspec.Struct):
    format: int


class _Document(_Versioned):
    version: str
    analysis: Analysis
    headlines: dict[str, Figures]


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(f"{type(value)} cannot be stored as JSON")


def to_json(snapshot: Snapshot) -> bytes:
    """All but the table. Defaults are written out, so that a later default does not change an old question."""
    document = _Document(FORMAT, snapshot.version, snapshot.analysis, snapshot.headlines)
    content = msgspec.json.encode(document, enc_hook=_plain)
    from_json(content)  # Fail now, rather than for whoever opens it.
    return content


def from_json(content: bytes) -> Snapshot:
    try:
        found = msgspec.json.decode(content, type=_Versioned).format
        if 1 <= found < FORMAT:
            content = msgspec.json.encode(migrated(msgspec.json.decode(content)))
        document = msgspec.json.decode(content, type=_Document) if 1 <= found <= FORMAT else None
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"This analysis is damaged: {error}") from error
    if document is None:
        raise InputError(
            f"This analysis is in format {found}, and Elsewise {__version__} reads formats 1 to {FORMAT}. "
            "Upgrade Elsewise to open it."
        )
    return Snapshot(document.analysis, None, document.headlines, document.version)
