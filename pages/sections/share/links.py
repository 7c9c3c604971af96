"""The addresses that open and revoke a link."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from engine.errors import InputError
from pages.common import session
from pages.common.store import Store, configured_store

STORED, INLINE, REVOKE = "link", "analysis", "revoke"


def address(parameter: str, value: str) -> str:
    """The open page as this user's browser reaches it, so that a proxy's name and sub-path are kept."""
    return f"{st.context.url or session.analysis().page}?{parameter}={value}"


@contextmanager
def store(failure: str) -> Iterator[Store]:
    """The link store. If it fails, the user reads `failure`, and the log has the details."""
    try:
        yield configured_store()
    except InputError:
        raise
    # Each fsspec back end has exceptions of its own.
    except Exception as error:
        logging.getLogger(__name__).exception("The link store failed.")
        raise InputError(failure) from error
