"""The one question that would narrow an answer most, with a button for each reply."""

import streamlit as st

from engine.graph.doubt import OpenQuestion, answered

from . import session
from .display import literal, text


def ask_about_graph(question: OpenQuestion, key: str) -> None:
    with st.container(border=True, gap="xsmall"):
        text(question.text, "heading")
        text("The data cannot tell, and your answer would narrow the result. It is kept with the graph.", "note")
        with st.container(horizontal=True, gap="xsmall"):
            for place, reply in enumerate([*question.options, None]):
                named = reply is not None and question.kind == "order"
                label = f"{literal(reply)} came first" if named else (reply or "I don't know").capitalize()
                if st.button(label, key=f"{key}:{question}:{place}"):
                    session.update(graph=answered(session.analysis().graph, question, reply))
                    st.rerun()  # The whole page, even from within a fragment.
