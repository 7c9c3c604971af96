"""What a host can set: environment variables, or top-level keys of Streamlit's `secrets.toml`."""

import os

from joblib import cpu_count
from platformdirs import user_data_path

from engine.errors import InputError


def _whole_number(name: str, default: int) -> int:
    value = os.environ.get(name) or str(default)
    if not value.isdecimal():
        raise InputError(f"The setting {name} must be a whole number, not {value!r}.")
    return int(value)


def store_url() -> str:
    return os.environ.get("ELSEWISE_STORE") or str(user_data_path("elsewise", appauthor=False) / "links")


def store_bytes() -> int:
    return _whole_number("ELSEWISE_STORE_MB", 5_000) * 10**6


def cache_bytes() -> int:
    return _whole_number("ELSEWISE_CACHE_MB", 2_000) * 10**6


def draft_bytes() -> int:
    return _whole_number("ELSEWISE_DRAFT_MB", 50) * 10**6


def workers() -> int:
    """Half the cores, so that the other half stays free for pages."""
    return _whole_number("ELSEWISE_WORKERS", min(4, max(1, cpu_count() // 2)))


def dask_address() -> str | None:
    return os.environ.get("ELSEWISE_DASK")


def _entries(name: str) -> list[str]:
    return os.environ.get(name, "").lower().replace(",", " ").split()


def allowed() -> list[str]:
    """The addresses and domains that may sign in."""
    return _entries("ELSEWISE_ALLOWED")


def assumed_verified() -> list[str]:
    """The addresses and domains that count as verified when the provider does not say, as Microsoft's does not."""
    return _entries("ELSEWISE_ASSUME_VERIFIED")
