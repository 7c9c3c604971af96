"""The one way to download. The file travels over its owner's own connection, and has no address.

Streamlit's download button serves files to anyone under /media/, by a name that hashes only samples of a large one.
"""

import json
import uuid
from pathlib import Path

import streamlit as st

_SOURCE = (Path(__file__).parent / "download.js").read_text(encoding="utf-8")
#: Streamlit refuses a message of over 200 MB.
PART_BYTES = 8_000_000


def send_file(name: str, content: bytes) -> None:
    """The browser saves it as soon as it has every part."""
    component, delivery = st.components.v2.component("download", js=_SOURCE), uuid.uuid4().hex
    starts = range(0, len(content) or 1, PART_BYTES)
    for place, start in enumerate(starts):
        label = json.dumps({"delivery": delivery, "name": name, "place": place, "parts": len(starts)})
        component(key=f"download-{delivery}-{place}", data=f"{label}\n".encode() + content[start : start + PART_BYTES])
