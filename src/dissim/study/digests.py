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
IMPORT = re.compile(r"^\s*from dissim\.([\w.]+) import (\([^)]*|.*)", re.MULTILINE)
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
    """A digest of `files` and of every module of dissim that they import, however indirectly."""
    waiting, seen = list(files), set()
    while waiting:
        if (file := waiting.pop()) not in seen:
            seen.add(file)
            waiting += _read(file)[1]
    return digest(sorted(_read(file)[0] for file in seen))


@cache
def _read(file: Path) -> tuple[str, list[Path]]:
    content = file.read_bytes()
    imported = []
    for module, names in IMPORT.findall(content.decode() if file.suffix == ".py" else ""):
        path = PACKAGE.joinpath(*module.split("."))
        options = [path, *(path / name for name in re.findall(r"\w+", names) if path.is_dir())]
        imported += [each.with_suffix(".py") for each in options]
    return hashlib.sha256(content).hexdigest(), [each for each in imported if each.exists()]
