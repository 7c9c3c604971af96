"""Elsewise's entry point: `streamlit run app.py`."""

import os

# One thread a computation: users share the cores, and numbers do not depend on how many there are.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import streamlit as st
from starlette.middleware import Middleware

from pages.common.hosts import LocalNamesOnly
from pages.common.startup import frame, lifespan


def main() -> None:
    frame().run_page()


# A callable, because with a `pages/` folder a deep link to a cold server would skip a plain script.
app = st.App(
    main,
    lifespan=lifespan,
    middleware=[Middleware(LocalNamesOnly)],
    on_script_error=lambda error: frame().apologise(error),
)
