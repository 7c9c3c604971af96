"""Makes a tap on a chart select the point under the finger."""

from pathlib import Path

import streamlit as st

_SOURCE = (Path(__file__).parent / "taps.js").read_text(encoding="utf-8")


def follow_taps() -> None:
    with st.container(key="taps"):
        st.components.v2.component("taps", js=_SOURCE)(key="follower of taps")
