"""The page's question: reading it resolved, and changing it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from engine.topics.common.study import Study
from engine.topics.what_if.question import WhatIfExtra, WhatIfQuestion
from pages.common import session

NAME = "what_if"


def current() -> tuple[Study, WhatIfQuestion]:
    study = session.study()
    return study, session.analysis().what_if.resolved(study)


def up_to_date(question: WhatIfQuestion) -> Callable[[], WhatIfQuestion]:
    """For a callback: the question as it was drawn, with what other callbacks have changed since.

    A callback cannot use `current`, whose fit draws on the page.
    """
    drawn = vars(session.analysis().what_if)

    def latest() -> WhatIfQuestion:
        stored = vars(session.analysis().what_if)
        return replace(question, **{name: value for name, value in stored.items() if value is not drawn[name]})

    return latest


def ask(**changes: Any) -> None:
    session.ask(NAME, **changes)


def ask_about_outcome(field: str, outcome: str, value: Any) -> None:
    """For the fields that are kept by outcome. None clears the entry."""
    entries = {**getattr(session.analysis().what_if, field), outcome: value}
    ask(**{field: {name: entry for name, entry in entries.items() if entry is not None}})


def include(extra: WhatIfExtra, included: bool = True) -> None:
    extras = {*session.analysis().what_if.extras, extra}
    ask(extras=tuple(sorted(extras if included else extras - {extra})))
