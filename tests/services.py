"""Real servers on loopback for the tests of hosting. Outside CI, a test skips when its server is not installed."""

import importlib.util
import json
import os
import shutil
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import fsspec
import pytest

from tests.browser.driver import ROOT, free_port, wait_until_serving


def require(present, reason):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_package(name):
    require(importlib.util.find_spec(name), f"{name} is not installed; see requirements-dev.txt")


def s3_settings():
    """The environment for a new bucket on the server of `.ci/with-s3`, which shuts out the machine's AWS settings."""
    require_package("s3fs")
    port = os.environ.get("ELSEWISE_TEST_S3_PORT")
    require(port, "no S3 server: install SeaweedFS and run the tests through .ci/with-s3")
    return {
        "ELSEWISE_STORE": f"s3://test-{uuid.uuid4().hex}/links",
        "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{int(port)}",
        "AWS_ACCESS_KEY_ID": "elsewise-test",
        "AWS_SECRET_ACCESS_KEY": "elsewise-test-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }


def deny_deleting(url):
    """Give the bucket of this store a policy under which nothing in it can be deleted."""
    bucket = urlsplit(url).netloc
    rule = {"Effect": "Deny", "Principal": "*", "Action": "s3:DeleteObject", "Resource": f"arn:aws:s3:::{bucket}/*"}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [rule]})
    fsspec.url_to_fs(url, use_listings_cache=False)[0].call_s3("put_bucket_policy", Bucket=bucket, Policy=policy)


def documented(language):
    """The first block of this language in the hosting guide, so that the recipes are tested as they are written."""
    return (ROOT / "docs" / "hosting.md").read_text(encoding="utf-8").split(f"```{language}\n")[1].split("```")[0]


@contextmanager
def _serving(command, url):
    require(shutil.which(command[0]), f"no {command[0]} on PATH; .ci/run shows how to install it")
    with subprocess.Popen(command) as process:
        try:
            wait_until_serving(url, process)
            yield url
        finally:
            process.terminate()


def nginx(folder: Path, port, upstream_port):
    """The guide's reverse proxy. Yields the dashboard's address behind it."""
    location = documented("nginx").replace("127.0.0.1:8501", f"127.0.0.1:{upstream_port}")
    scratch = "".join(f"{use}_temp_path {folder};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}"
        f"http {{ access_log off; {scratch} server {{ listen 127.0.0.1:{port}; {location} }} }}"
    )
    return _serving(["nginx", "-e", "stderr", "-c", folder / "nginx.conf"], f"http://127.0.0.1:{port}/elsewise")


def identity_provider(*flags):
    """An OpenID Connect server that signs in any address. Yields the URL of its metadata."""
    port = free_port()
    command = ["oidc-provider-mock", "--host=127.0.0.1", f"--port={port}", *flags]
    return _serving(command, f"http://127.0.0.1:{port}/.well-known/openid-configuration")
