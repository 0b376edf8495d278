import asyncio
import platform
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from jobmuster.sandbox import binaries
from jobmuster.sandbox.binaries import PROGRAMS, find_binaries
from jobmuster.sandbox.errors import SandboxError


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("JOBMUSTER_BIN_DIR", raising=False)


@pytest.fixture
def fetches(monkeypatch):
    """Replaces the download, and lists the calls to it."""
    calls = []

    async def fetch(prefix, packages):
        calls.append(prefix)
        await asyncio.to_thread(fill, prefix / "bin")

    monkeypatch.setattr(binaries, "_fetch", fetch)
    return calls


def fill(folder):
    folder.mkdir(parents=True)
    for name in PROGRAMS:
        (folder / name).touch(mode=0o755)
    return folder


def test_a_named_folder_is_used_and_nothing_is_fetched(tmp_path, monkeypatch, fetches):
    monkeypatch.setenv("JOBMUSTER_BIN_DIR", str(fill(tmp_path / "variable")))
    assert find_binaries() == tmp_path / "variable"
    assert find_binaries(fill(tmp_path / "flag")) == tmp_path / "flag"
    assert fetches == []


def test_what_a_named_folder_lacks_is_listed(tmp_path):
    folder = fill(tmp_path / "bin")
    (folder / "etcd").unlink()
    (folder / "kubectl").chmod(0o644)
    with pytest.raises(SandboxError, match=r"no executable named etcd, kubectl$"):
        find_binaries(folder)


def test_concurrent_starts_fetch_once(fetches):
    with ThreadPoolExecutor(8) as pool:
        folders = set(pool.map(find_binaries, [None] * 8))
    assert len(folders) == len(fetches) == 1


def test_an_interrupted_fetch_is_done_again(monkeypatch, fetches):
    async def interrupted(prefix, packages):
        fill(prefix / "bin")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(binaries, "_fetch", interrupted)
        with pytest.raises(KeyboardInterrupt):
            find_binaries()
    assert find_binaries() == fetches[0] / "bin"


def test_a_damaged_cache_is_fetched_again(fetches):
    (find_binaries() / "etcd").unlink()
    assert (find_binaries() / "etcd").exists()


def test_an_unsupported_machine_is_named_with_the_way_out(monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "riscv64")
    with pytest.raises(SandboxError, match=r"on riscv64.*--bin-dir"):
        find_binaries()


def test_an_unreachable_channel_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        channel = f"http://127.0.0.1:{refusing.getsockname()[1]}/channel"
        monkeypatch.setattr(binaries, "_CHANNEL", channel)
        with pytest.raises(SandboxError, match=r"needs network access.*--bin-dir"):
            find_binaries()
