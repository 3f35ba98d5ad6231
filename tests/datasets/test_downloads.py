import gzip
import hashlib
import subprocess
import sys

import pytest

from dissim import InputError
from dissim.datasets import downloads
from dissim.datasets.downloads import cache_paths, fetch
from tests.datasets.archives import serve

CONTENT = bytes(range(256)) * 1000
MD5 = hashlib.md5(CONTENT).hexdigest()


@pytest.fixture
def origin(tmp_path, monkeypatch):
    """A folder to serve, an empty cache, and no built-in address left to reach."""
    (tmp_path / "origin/sd19").mkdir(parents=True)
    (tmp_path / "origin/sd19/by_class.zip").write_bytes(CONTENT)
    monkeypatch.setenv("DISSIM_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("DISSIM_MIRROR", raising=False)
    monkeypatch.setattr(downloads, "MIRRORS", {})
    monkeypatch.setattr(downloads, "WAITS", (0, 0, 0))
    return tmp_path / "origin"


@pytest.mark.parametrize("faults", [[], ["truncated"], ["corrupt", "busy"]])
def test_retries_and_then_needs_no_network(origin, monkeypatch, faults):
    with serve(origin, faults) as server:
        monkeypatch.setenv("DISSIM_MIRROR", server.url + "/")
        [path] = fetch("sd19", md5=MD5)
        assert fetch("sd19", md5=MD5) == [path] == cache_paths("sd19")
    assert path.read_bytes() == CONTENT
    assert server.requests == ["/sd19/by_class.zip"] * (len(faults) + 1)
    assert list(path.parent.iterdir()) == [path]


def test_falls_back_on_the_second_mirror(origin):
    with serve(origin) as server:
        downloads.MIRRORS["sd19"] = (f"{server.url}/gone", f"{server.url}/sd19")
        assert fetch("sd19", md5=MD5)[0].read_bytes() == CONTENT
    assert server.requests == ["/gone/by_class.zip", "/sd19/by_class.zip"]


@pytest.mark.parametrize(
    ("fault", "cause"), [("truncated", "broke off"), ("corrupt", "checksum"), ("busy", "503")]
)
def test_a_lasting_fault_says_where_to_put_the_file(origin, monkeypatch, fault, cause):
    with serve(origin, [fault] * 3) as server:
        monkeypatch.setenv("DISSIM_MIRROR", server.url)
        with pytest.raises(InputError, match=cause) as error:
            fetch("sd19", md5=MD5)
    folder = cache_paths("sd19")[0].parent
    assert f"by hand from {server.url}/sd19 and put it in {folder}" in str(error.value)
    assert not list(folder.iterdir())


def test_an_unreachable_server(origin, monkeypatch):
    with serve(origin) as server:
        monkeypatch.setenv("DISSIM_MIRROR", server.url)
    with pytest.raises(InputError, match=r"cannot be reached.*file_0001.mat to file_0050.mat"):
        fetch("nist")


def test_a_damaged_file_is_fetched_again(origin, monkeypatch):
    [path] = cache_paths("sd19")
    path.parent.mkdir(parents=True)
    path.write_bytes(CONTENT[:100])
    with serve(origin) as server:
        monkeypatch.setenv("DISSIM_MIRROR", server.url)
        fetch("sd19", md5=MD5)
    assert path.read_bytes() == CONTENT


def test_a_cache_that_cannot_be_written(origin, monkeypatch):
    (origin.parent / "cache").write_text("a file where the folder should be")
    with serve(origin) as server:
        monkeypatch.setenv("DISSIM_MIRROR", server.url)
        with pytest.raises(InputError, match="cache cannot be written"):
            fetch("sd19", md5=MD5)
    assert not server.requests


def test_a_gzip_file_counts_by_its_content(origin, monkeypatch):
    checksums = origin / "checksums.txt"
    checksums.write_text(f"mnist/a.gz sha256:{hashlib.sha256(CONTENT).hexdigest()}\n")
    monkeypatch.setattr(downloads, "CHECKSUMS_FILE", checksums)
    (origin / "mnist").mkdir()
    (origin / "mnist/a.gz").write_bytes(gzip.compress(CONTENT, 1))
    with serve(origin, ["corrupt"]) as server:
        monkeypatch.setenv("DISSIM_MIRROR", server.url)
        assert gzip.decompress(fetch("mnist")[0].read_bytes()) == CONTENT


def test_the_pinned_checksums_are_those_of_the_real_files(real_data, monkeypatch):
    monkeypatch.delenv("DISSIM_MIRROR", raising=False)
    monkeypatch.setattr(downloads, "MIRRORS", {})
    assert [len(fetch(name)) for name in ("nist", "mnist", "digits")] == [50, 4, 0]


def test_planning_imports_nothing_heavy():
    code = (
        "import sys, dissim.io.fingerprint, dissim.datasets.downloads as d;"
        "d.cache_paths('nist'); print({'pandas', 'pooch', 'PIL'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
