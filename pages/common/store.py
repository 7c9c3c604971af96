"""Where links keep their snapshots: one immutable file each, in a folder or under any fsspec URL.

A file's name holds its expiry and a hash of its token. So there is no index for replicas to agree on, cleaning up
needs only a listing, and a listing opens no link. The link's token is a hash of the token that revokes it.
"""

import hashlib
import logging
import re
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import fsspec
from fsspec.implementations.local import LocalFileSystem

from engine.errors import InputError
from engine.phrasing import number

from . import settings

# A token is ten hex digits of expiry, in seconds since 1970, and 160 random bits.
_TOKEN = re.compile(r"[0-9a-f]{50}")
_OUR_FILE = re.compile(r"([0-9a-f]{10})-[0-9a-f]{64}\.(elsewise|part)")
_NEVER = 16**10 - 1
_SECONDS_TO_WRITE = 3600
_DAY = 86_400
_one_writer = threading.Lock()


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _expiry(token: str) -> int:
    if not _TOKEN.fullmatch(token):
        raise InputError("This link is damaged: its token is not whole. Was it cut short when it was copied?")
    return int(token[:10], 16)


@dataclass(frozen=True)
class ShareLink:
    revoking_token: str

    @property
    def token(self) -> str:
        return f"{_expiry(self.revoking_token):010x}{_hash(f'link {self.revoking_token}')[:40]}"

    @property
    def last_day(self) -> str | None:
        return None if _expiry(self.token) == _NEVER else _day(_expiry(self.token))


def _day(moment: int) -> str:
    date = datetime.fromtimestamp(moment, UTC)
    return f"{date.day} {date:%B %Y}"


class Store:
    def __init__(self, url: str, quota: int, clock: Callable[[], float] = time.time) -> None:
        # Other replicas write here too, so no listing may be remembered.
        self._files, root = fsspec.url_to_fs(url, use_listings_cache=False)
        self._root, self._quota, self._clock = root.rstrip("/"), quota, clock

    def put(self, content: bytes, days: int | None) -> ShareLink:
        """`days` of None is for ever."""
        now = int(self._clock())
        link = ShareLink(f"{_NEVER if days is None else now + days * _DAY:010x}{secrets.token_hex(20)}")
        unfinished = f"{self._root}/{now + _SECONDS_TO_WRITE:010x}-{_hash(link.token)}.part"
        with _one_writer:
            if (used := self.sweep()) + len(content) > self._quota:
                raise InputError(
                    f"This link needs {number(len(content) / 1e6)} MB, and the link store has "
                    f"{number(max(self._quota - used, 0) / 1e6)} MB left. Leave out columns, revoke a link, "
                    "or ask whoever runs Elsewise to raise ELSEWISE_STORE_MB."
                )
            if isinstance(self._files, LocalFileSystem):
                Path(self._root).mkdir(mode=0o700, parents=True, exist_ok=True)
            self._files.makedirs(self._root, exist_ok=True)
            self._write(content, self._path(link.token), unfinished)
        return link

    def get(self, token: str) -> bytes:
        if (expiry := _expiry(token)) <= self._clock():
            self.sweep()
            kept = self._files.exists(self._path(token))
            fate = "but the store refuses to delete its data" if kept else "and its data was deleted"
            raise InputError(f"This link expired on {_day(expiry)}, {fate}. Ask for a new one.")
        try:
            return self._files.cat_file(self._path(token))
        except FileNotFoundError:
            raise InputError(
                "This link is not known here. It was revoked, mistyped, or made on another server. Ask for a new one."
            ) from None

    def revoke(self, link: ShareLink) -> None:
        if not self._files.exists(self._path(link.token)):
            raise InputError("There is nothing to revoke: this link is unknown, has expired or was revoked before.")
        if not self._delete(self._path(link.token)):
            raise InputError(
                "The link is not revoked, and it still opens: the store refuses to delete its data. "
                "Ask whoever runs Elsewise to allow that, and then revoke it again."
            )

    def sweep(self) -> int:
        """Delete what has expired, and nothing that is not ours. Returns the bytes still in use."""
        listing, used = [], 0
        with suppress(FileNotFoundError):
            listing = self._files.ls(self._root, detail=True)
        for entry in listing:
            ours = _OUR_FILE.fullmatch(entry["name"].rpartition("/")[2])
            if ours and (int(ours[1], 16) > self._clock() or not self._delete(entry["name"])):
                used += entry["size"]
        return used

    def _write(self, content: bytes, path: str, unfinished: str) -> None:
        """A write that is killed leaves only `unfinished`, which expires like any other file."""
        if "s3" in self._files.protocol:
            # An object appears whole or not at all, and a move would leave a copy wherever deleting is denied.
            self._files.pipe_file(path, content)
            return
        try:
            self._files.pipe_file(unfinished, content)
            self._files.mv(unfinished, path)
        except OSError:
            self._delete(unfinished)
            raise

    def _delete(self, path: str) -> bool:
        """Whether the file is gone. Not through `rm`, which on S3 hides a refusal."""
        try:
            with suppress(FileNotFoundError):
                self._files.rm_file(path)
        except OSError as error:
            logging.getLogger(__name__).error("The link store cannot delete %s: %s", path, error)
            return False
        return True

    def _path(self, token: str) -> str:
        return f"{self._root}/{_expiry(token):010x}-{_hash(token)}.elsewise"


def configured_store() -> Store:
    return Store(settings.store_url(), settings.store_bytes())
