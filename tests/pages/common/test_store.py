import os
import signal
import subprocess
import sys
import time

import fsspec
import pytest

from engine.errors import InputError
from pages.common import settings
from pages.common.store import ShareLink, Store
from tests.conftest import ROOT
from tests.services import deny_deleting, s3_settings

DAY = 86_400


@pytest.fixture(params=["folder", "s3"])
def url(request, tmp_path, monkeypatch):
    if request.param == "folder":
        return str(tmp_path / "links")
    for name, value in s3_settings().items():
        monkeypatch.setenv(name, value)
    return os.environ["ELSEWISE_STORE"]


def opened(url, quota=10**6, days_later=0):
    return Store(url, quota, lambda: time.time() + days_later * DAY)


def files(url):
    system, root = fsspec.url_to_fs(url, use_listings_cache=False)
    return system.find(root)


def test_another_replica_reads_what_one_wrote(url):
    first, second = opened(url), opened(url)
    assert second.sweep() == 0
    link = first.put(b"rows", 30)
    assert second.get(link.token) == b"rows"
    assert second.sweep() == 4


def test_each_link_has_tokens_of_its_own_and_the_store_holds_neither(url):
    links = [opened(url).put(b"rows", None) for _ in range(2)]
    secrets = {token[10:] for link in links for token in (link.token, link.revoking_token)}
    assert len(secrets) == 4
    assert all(4 * len(secret) >= 128 for secret in secrets)
    assert not any(secret in name for secret in secrets for name in files(url))


def test_only_the_revoking_token_revokes_and_the_data_goes(url):
    store = opened(url)
    link, twin = store.put(b"rows", 30), store.put(b"rows", 30)
    with pytest.raises(InputError, match="nothing to revoke"):
        store.revoke(ShareLink(link.token))
    store.revoke(link)
    with pytest.raises(InputError, match="revoked"):
        store.get(link.token)
    assert store.get(twin.token) == b"rows"
    store.revoke(twin)
    assert files(url) == []


def test_a_link_expires_and_its_data_goes(url):
    month, forever = opened(url).put(b"month", 30), opened(url).put(b"forever", None)
    assert opened(url, days_later=29.9).get(month.token) == b"month"
    with pytest.raises(InputError, match=f"expired on {month.last_day}"):
        opened(url, days_later=30.1).get(month.token)
    assert len(files(url)) == 1
    assert opened(url, days_later=50_000).get(forever.token) == b"forever"


@pytest.mark.parametrize("url", ["s3"], indirect=True)
def test_a_store_that_denies_deletion_never_claims_it(url, caplog):
    link = opened(url).put(b"rows", 1)
    deny_deleting(url)
    with pytest.raises(InputError, match="not revoked, and it still opens"):
        opened(url).revoke(link)
    assert opened(url).get(link.token) == b"rows"
    with pytest.raises(InputError, match=r"expired .* refuses to delete"):
        opened(url, days_later=2).get(link.token)
    assert "cannot delete" in caplog.text
    opened(url, days_later=2).put(b"more", 1)
    assert len(files(url)) == 2 and opened(url, days_later=2).sweep() == 8


def test_editing_a_token_does_not_extend_a_link(url):
    link = opened(url).put(b"rows", 1)
    with pytest.raises(InputError, match="not known"):
        opened(url, days_later=2).get("f" * 10 + link.token[10:])


def test_the_quota_refuses_a_link_until_there_is_room(url):
    link = opened(url, quota=10).put(b"123456", 1)
    with pytest.raises(InputError, match="ELSEWISE_STORE_MB"):
        opened(url, quota=10).put(b"123456", 30)
    assert opened(url).get(link.token) == b"123456"
    opened(url, quota=10, days_later=2).put(b"123456", 30)
    assert len(files(url)) == 1


def test_cleaning_up_leaves_other_files_alone(url):
    opened(url).put(b"rows", 1)
    with fsspec.open(f"{url}/0000000000-notes.elsewise", "wb") as other:
        other.write(b"mine")
    assert opened(url, days_later=2).sweep() == 0
    assert [name.rpartition("/")[2] for name in files(url)] == ["0000000000-notes.elsewise"]


@pytest.mark.parametrize("token", ["", "../beside", "*", "f" * 49, "f" * 50 + "\n", "f" * 10 + "/.." * 13 + "/", "é"])
def test_a_token_never_becomes_a_path(tmp_path, token):
    (tmp_path / "beside").write_bytes(b"private")
    store = opened(str(tmp_path / "links"))
    for use in (store.get, lambda token: store.revoke(ShareLink(token))):
        with pytest.raises(InputError, match="damaged"):
            use(token)
    assert (tmp_path / "beside").exists()


def test_the_folder_is_private_and_outside_the_checkout(tmp_path, monkeypatch):
    opened(str(tmp_path / "links")).put(b"rows", 1)
    assert (tmp_path / "links").stat().st_mode & 0o077 == 0
    monkeypatch.delenv("ELSEWISE_STORE", raising=False)
    assert not settings.store_url().startswith(str(ROOT))


# The kernel stops this write at 1,000 bytes: with a fatal signal, or with an error as on a full disk.
_WRITE_PAST_THE_LIMIT = """
import resource, signal, sys
from pages.common.store import Store
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
Store(sys.argv[1], 10**6).put(bytes(100_000), None)
"""


def write_past_the_limit(folder, handling):
    command = [sys.executable, "-B", "-c", _WRITE_PAST_THE_LIMIT, folder, handling]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_a_process_killed_in_mid_write_leaves_earlier_links_whole(tmp_path):
    earlier = opened(str(tmp_path)).put(b"rows", None)
    assert write_past_the_limit(tmp_path, "SIG_DFL").returncode == -signal.SIGXFSZ
    assert sorted((path.suffix, path.stat().st_size) for path in tmp_path.iterdir()) == [
        (".elsewise", 4),
        (".part", 1000),
    ]
    assert opened(str(tmp_path), days_later=1).sweep() == 4
    assert opened(str(tmp_path)).get(earlier.token) == b"rows"


def test_a_disk_that_fills_in_mid_write_leaves_earlier_links_whole(tmp_path):
    earlier = opened(str(tmp_path)).put(b"rows", None)
    assert "OSError" in write_past_the_limit(tmp_path, "SIG_IGN").stderr
    assert len(list(tmp_path.iterdir())) == 1
    assert opened(str(tmp_path)).get(earlier.token) == b"rows"
