"""The one question that would narrow an answer most, with a button for each reply."""

import streamlit as st

from engine.graph.doubt import OpenQuestion, answered

from . import session
from .display import literal, text

_REPLIES = "replies about the graph"


def ask_about_graph(question: OpenQuestion, key: str) -> None:
    with st.container(border=True, gap="xsmall"):
        text(question.text, "heading")
        text("The data cannot tell, and your answer may narrow the result. It is kept with the graph.", "note")
        with st.container(horizontal=True, gap="xsmall"):
            for place, reply in enumerate([*question.options, None]):
                named = reply is not None and question.kind == "order"
                label = f"{literal(reply)} came first" if named else (reply or "I don't know").capitalize()
                if st.button(label, key=f"{key}:{question}:{place}"):
                    before = session.analysis().graph
                    session.update(graph=answered(before, question, reply))
                    said = f"{question.text} You said: {reply or 'I do not know'}."
                    st.session_state.setdefault(_REPLIES, []).append((said, before, session.analysis().graph))
                    st.rerun()  # The whole page, even from within a fragment.


def offer_to_take_back() -> None:
    """The last reply, for as long as the graph is what it made."""
    # Always there, so that what follows keeps its place.
    place = st.container(horizontal=True, vertical_alignment="center")
    replies = st.session_state.get(_REPLIES)
    if replies and replies[-1][2] == session.analysis().graph:
        with place:
            text(replies[-1][0], "note")
            if st.button("Take it back", icon=":material/undo:", type="tertiary"):
                session.update(graph=replies.pop()[1])
                st.rerun()
