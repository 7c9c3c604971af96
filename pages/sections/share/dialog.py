"""The Share dialog: which columns go out, then a link or a download."""

from contextlib import suppress

import streamlit as st

from engine.errors import InputError
from engine.export import inline
from engine.export.snapshot import Snapshot
from engine.export.trimming import left_out, needed_columns, trimmed
from pages.common import drafts, headlines, session, sign_in
from pages.common.cache import CachedRunner
from pages.common.display import bullets, explained_errors
from pages.common.widgets import bound

from .downloads import offer_downloads
from .making import offer_stored_link, show_earlier_links, show_inline_link


# Only a run of the whole page interrupts a download or a link that is under way.
@st.dialog("Share this analysis", width="medium", on_dismiss="rerun")
def share_dialog() -> None:
    sign_in.guard_fragment()
    with explained_errors():
        snapshot = headlines.snapshot()
        packed = inline.pack(snapshot)
        if packed is None and snapshot.table is not None:
            snapshot = _with_chosen_columns(snapshot)
        with explained_errors():
            if packed is None:
                offer_stored_link(snapshot)
            else:
                show_inline_link(packed)
            show_earlier_links(snapshot)
        offer_downloads(snapshot)
    drafts.catch_up("share")


def _with_chosen_columns(snapshot: Snapshot) -> Snapshot:
    """If the choice cannot be honoured, this raises, and nothing is offered."""
    # Work whose preparation is refused can still be saved, unless it withholds columns.
    with suppress(InputError):
        _choose_columns()
    shared = trimmed(snapshot, CachedRunner())
    with st.container():
        if shared.remarks:
            bullets(shared.remarks)
    return shared.snapshot


def _choose_columns() -> None:
    analysis, study = session.analysis(), session.study()
    names = list(study.table.kinds)
    absent, needed = set(left_out(analysis, study.table)), tuple(needed_columns(analysis, study))

    def store(chosen: tuple[str, ...]) -> None:
        session.update(withheld=tuple(name for name in names if name not in chosen))

    with st.container(gap="xsmall"):
        chosen = tuple(name for name in names if name not in absent)
        bound(st.multiselect, "shared columns", chosen, store, "Columns that go out", names)
        st.button(
            "Keep only those that the graph and its questions need",
            on_click=store,
            args=(needed,),
            disabled=not needed,
            type="tertiary",
            icon=":material/filter_list:",
        )
