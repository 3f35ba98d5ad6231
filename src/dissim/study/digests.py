"""Short digests of settings and of code, which name the files made from them."""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[1]
IMPORT = re.compile(r"^ *(?:from +([\w.]+) +)?import +(\([^)]*|.*)", re.MULTILINE)
LIBRARIES = (
    *("numpy", "scipy", "numba", "scikit-learn", "scikit-image", "kmedoids"),
    *("pillow", "matplotlib", "snakemake"),
)


def digest(content: Any) -> str:
    """Twelve hexadecimal digits that change whenever the JSON-able `content` does."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


@cache
def library_versions() -> dict[str, str]:
    """The installed versions of the libraries that results depend on."""
    return {name: version(name) for name in LIBRARIES}


def code_digest(files: Iterable[Path]) -> str:
    """A digest of `files` and of all they import from dissim or from the working folder."""
    waiting, seen = list(files), set()
    while waiting:
        if (file := waiting.pop()) not in seen:
            seen.add(file)
            waiting += _read(file)[1]
    return digest(sorted(_read(file)[0] for file in seen))


@cache
def _read(file: Path) -> tuple[str, list[Path]]:
    """A file's checksum, and its imports. The user's own files are those with relative paths."""
    content = file.read_bytes()
    source = content.decode(errors="replace") if file.suffix == ".py" else ""
    imported = []
    for module, names in IMPORT.findall(source):
        if not module.startswith("dissim.") and file.is_absolute():
            continue
        home = PACKAGE.parent if module.startswith("dissim.") else Path()
        path = (file.parent if module.startswith(".") else home).joinpath(*module.split("."))
        inside = re.findall(r"[\w.]+", names) if path.is_dir() else []
        for each in path, *(path.joinpath(*name.split(".")) for name in inside):
            imported += module_files(each)
    return hashlib.sha256(content).hexdigest(), imported


def module_files(path: Path) -> list[Path]:
    """The file of the module or package at `path`, if there is one."""
    return [file for file in (Path(f"{path}.py"), path / "__init__.py") if file.exists()]
