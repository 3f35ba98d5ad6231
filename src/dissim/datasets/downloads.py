"""The download cache: files are verified where they are there, and fetched where they are not."""

import gzip
import hashlib
import os
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path

from dissim.base.errors import InputError
from dissim.base.files import SCRATCH, atomic

CHECKSUMS_FILE = Path(__file__).with_name("shipped") / "checksums.txt"
FOLDERS = {"digits": None, "nist": "delft-nist", "mnist": "mnist", "sd19": "sd19"}
MIRRORS = {
    "nist": (
        "https://raw.githubusercontent.com/live-wire/digits/"
        "946b6e193ebbcc7816683d02507d33318682af3f/nisttrain_cell",
        "https://raw.githubusercontent.com/Rommelzuiger/pattern-recognition/"
        "4b134ddfa8e4e6bb270bcecc3bf7bc113d150910/datasets/nisttrain_cell",
    ),
    "mnist": (
        "https://ossci-datasets.s3.amazonaws.com/mnist",
        "https://storage.googleapis.com/cvdf-datasets/mnist",
    ),
    "sd19": ("https://s3.amazonaws.com/nist-srd/SD19",),
}
# Seconds before each round of attempts over the mirrors.
WAITS = (0, 1, 3)
# A partial download that has not grown for this many seconds was left by a killed run.
ABANDONED = 600


def pinned(name: str, md5: str | None = None) -> dict[str, str]:
    """The files of a data set, by their path in the cache, each with `algorithm:checksum`."""
    if name not in FOLDERS:
        raise InputError(f"There is no built-in data set {name!r}: choose {', '.join(FOLDERS)}")
    if md5 is not None and name != "sd19":
        raise InputError(f"The option md5 is for sd19, not for {name}")
    entries = (line.split() for line in CHECKSUMS_FILE.read_text().splitlines())
    return {
        file: checksum if md5 is None else f"md5:{md5}".lower()
        for file, checksum in entries
        if file.split("/")[0] == FOLDERS[name]
    }


def cache_paths(name: str) -> list[Path]:
    """Where a data set's files belong, whether or not they are there. `digits` has none."""
    if os.environ.get("DISSIM_DATA"):
        cache = Path(os.environ["DISSIM_DATA"]).expanduser().absolute()
    else:
        from platformdirs import user_cache_path

        cache = user_cache_path("dissim")
    return [cache / file for file in pinned(name)]


def fetch(name: str, *, md5: str | None = None) -> list[Path]:
    """Return the verified files of a data set, downloading those that are missing or damaged.

    Sound files are only read. `DISSIM_DATA` names the cache. `DISSIM_MIRROR` is the address of a
    server laid out like the cache, and replaces the built-in addresses.

    Parameters
    ----------
    name : {"digits", "nist", "mnist", "sd19"}
    md5 : str, optional
        For `sd19`, the checksum of an archive other than NIST's.
    """
    paths = cache_paths(name)
    for path, checksum in zip(paths, pinned(name, md5).values(), strict=True):
        if not _is_sound(path, checksum):
            own = os.environ.get("DISSIM_MIRROR", "").rstrip("/")
            mirrors = (f"{own}/{FOLDERS[name]}",) if own else MIRRORS[name]
            cause = _download(path, checksum, mirrors)
            if cause:
                state = "is damaged" if os.path.exists(path) else "is missing"  # noqa: PTH110
                files = f"{paths[0].name} to {paths[-1].name}" if name == "nist" else None
                raise InputError(
                    f"{path} {state} and could not be downloaded: {cause}. Get "
                    f"{files or ', '.join(file.name for file in paths)} by hand from "
                    f"{' or '.join(mirrors)} and put {'them' if paths[1:] else 'it'} in "
                    f"{path.parent}, or set DISSIM_DATA to a folder that has {FOLDERS[name]}/."
                )
    return paths


def _is_sound(path: Path, checksum: str) -> bool:
    algorithm, expected = checksum.split(":", 1)
    # Copies of MNIST differ in how they were compressed, so their content is what counts.
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            return hashlib.file_digest(file, algorithm).hexdigest() == expected
    except (OSError, EOFError, zlib.error):
        return False


def _download(path: Path, checksum: str, mirrors: tuple[str, ...]) -> str | None:
    """Try each mirror in rounds. Return None on success, else the cause of the last failure."""
    import pooch
    import requests

    with suppress(OSError):
        for partial in path.parent.glob(SCRATCH):
            if partial.stat().st_mtime < time.time() - ABANDONED:
                partial.unlink()
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), chunk_size=1 << 16)
    for wait in WAITS:
        time.sleep(wait)
        for mirror in mirrors:
            try:
                with atomic(path) as scratch:
                    downloader(f"{mirror}/{path.name}", str(scratch), None)
                    if not _is_sound(scratch, checksum):
                        raise InputError("what arrived is corrupt or partial (wrong checksum)")
                return None
            except InputError as error:
                cause = str(error)
            except requests.HTTPError as error:
                cause = f"the server answered {str(error).split(' for url')[0]}"
            except requests.exceptions.ChunkedEncodingError:
                cause = "the transfer broke off"
            except requests.RequestException as error:
                cause = f"the server cannot be reached ({type(error).__name__})"
            except OSError as error:
                return f"the cache cannot be written ({error.strerror})"
    return cause
