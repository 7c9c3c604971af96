"""The server answers before the engine has loaded, so that the browser loads its own code meanwhile."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from types import ModuleType

import streamlit as st


def frame() -> ModuleType:
    """Every thread enters through this one import and waits on its lock. Two at once would race inside pandas."""
    return importlib.import_module(".navigation", __package__)


async def _load_and_tend() -> None:
    await asyncio.to_thread(frame)
    from . import server

    await server.tend()


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    tending = asyncio.create_task(_load_and_tend())
    yield
    tending.cancel()
