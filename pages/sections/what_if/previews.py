"""Sending each slider's answers to the browser ahead of a drag."""

import json
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import streamlit as st

from engine.basics import Value
from engine.topics.common.study import Study
from engine.topics.what_if.question import WhatIfQuestion
from engine.topics.what_if.sliders import preview
from pages.common.cache import results
from pages.common.components.sliders import packed, send_preview

#: The first few go however long they take, and the others while time remains. The rest go when first moved.
_ALWAYS, _MOST, _SECONDS = 2, 12, 1.0
#: Whose previews are being computed. They take the GIL from everyone's answers, so users get them one at a time.
_being_served: list[object] = []


class _ServerBusy(Exception):
    pass


class Previews:
    def __init__(self, study: Study, question: WhatIfQuestion) -> None:
        self._run, self._changes = study.run, question.changes
        self._unit, self._measure = question.prepared_unit(study), (question.outcome(study), question.threshold(study))
        self._name = study.run(_new_name, self._unit, self._measure)

    def _others(self, name: str) -> dict[str, Value]:
        """A preview does not depend on where its own slider is."""
        return {other: self._changes[other] for other in sorted(self._changes) if other != name}

    def label(self, name: str) -> str:
        """Differs whenever the preview would, so that the browser never shows one that is out of date."""
        return json.dumps([self._name, self._others(name)])

    def send(self, names: Sequence[str], key: str) -> None:
        """One at a time, so that a new request interrupts them."""
        until = time.monotonic() + _SECONDS
        with st.container(key=key):
            for place, name in enumerate(names[:_MOST]):
                if place < _ALWAYS or time.monotonic() < until:
                    with suppress(_ServerBusy):
                        frames = self._run(_packed_preview, self._unit, self._others(name), name, *self._measure)
                        send_preview(name, self.label(name), frames, f"{key} {place}")


def _new_name(*remembered_by: object) -> str:
    return uuid.uuid4().hex


def _packed_preview(*asked: Any) -> str:
    user = results()
    if any(other is not user for other in _being_served):
        raise _ServerBusy
    _being_served.append(user)
    try:
        return packed(preview(*asked))
    finally:
        _being_served.remove(user)
