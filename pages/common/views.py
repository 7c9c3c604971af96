"""Tabs that each hold several views of one question."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from . import session
from .display import explained_errors
from .widgets import bound, open_tab

#: By the label that links store: the words on its button, and what draws it.
Views = Mapping[str, tuple[str, Callable[[], None]]]


def open_view(name: str, tabs: Mapping[str, Views]) -> str:
    """The remembered one if it is on offer, or else the first."""
    labels = [label for views in tabs.values() for label in views]
    remembered = session.analysis().tabs.get(name)
    return remembered if remembered in labels else labels[0]


def tabs_of_views(name: str, tabs: Mapping[str, Views]) -> None:
    """Only the open view runs. A tab without views is left out, and a lone view has no button."""
    current, labels = open_view(name, tabs), [tab for tab, views in tabs.items() if views]
    opened = next(tab for tab in labels if current in tabs[tab])
    views = tabs[opened]

    def open_first(tab: str) -> None:
        open_tab(name, next(iter(tabs[tab])))

    containers = bound(st.tabs, f"tabs.{name}", opened, open_first, labels, default=opened)
    with containers[labels.index(opened)], explained_errors():
        if len(views) > 1:
            shown = {"format_func": lambda label: views[label][0], "required": True, "label_visibility": "collapsed"}
            bound(st.pills, f"views.{opened}", current, partial(open_tab, name), opened, list(views), **shown)
        views[current][1]()
