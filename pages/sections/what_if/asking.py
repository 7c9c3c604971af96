"""The page's question: reading it resolved, and changing it."""

from typing import Any

from engine.topics.common.study import Study
from engine.topics.what_if.question import Extra, WhatIfQuestion
from pages.common import session

NAME = "what_if"


def current() -> tuple[Study, WhatIfQuestion]:
    study = session.study()
    return study, session.analysis().what_if.resolved(study)


def ask(**changes: Any) -> None:
    session.ask(NAME, **changes)


def ask_about_outcome(field: str, outcome: str, value: Any) -> None:
    """For the fields that are kept by outcome. None clears the entry."""
    entries = {**getattr(session.analysis().what_if, field), outcome: value}
    ask(**{field: {name: entry for name, entry in entries.items() if entry is not None}})


def include(extra: Extra, included: bool = True) -> None:
    extras = {*session.analysis().what_if.extras, extra}
    ask(extras=tuple(sorted(extras if included else extras - {extra})))
