"""Digests of a rule's settings and of the code behind it, which tell when to run it again."""

import hashlib
import json
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[1]
# A wheel holds the workflow inside the package; a checkout has it at the top.
ROOT = PACKAGE / "pipeline" if (PACKAGE / "pipeline").exists() else PACKAGE.parents[1]
LIBRARIES = (
    "numpy",
    "scipy",
    "pandas",
    "numba",
    "scikit-learn",
    "scikit-image",
    "kmedoids",
    "pillow",
    "contourpy",
)
# These change only the figures, or the versions that the report records.
REPORTING_LIBRARIES = "matplotlib", "snakemake"
OWN_FUNCTION = re.compile(r'"([\w.]+):[\w.]+"')


def digest(content: Any) -> str:
    """Twelve hexadecimal digits that change whenever the JSON-able `content` does."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


def settings_digest(params: dict[str, Any], environment: str, reporting: bool) -> str:
    """A digest of `params`, of any `module:function` that they name, and of the library.

    The code that draws figures and writes the report counts only with `reporting`, so that a
    change to it repeats no experiment. `environment` is the path of the conda environment.
    """
    modules = sorted(set(OWN_FUNCTION.findall(json.dumps(params, ensure_ascii=False))))
    return digest([params, *map(_own_code, modules), _library_code(environment, reporting)])


def library_versions(names: Iterable[str]) -> dict[str, str]:
    """The installed version of each library."""
    return {name: version(name) for name in names}


@cache
def _library_code(environment: str, reporting: bool) -> str:
    packages = [path.parent for path in sorted(PACKAGE.glob("*/__init__.py"))]
    files = [
        file
        for package in packages
        if reporting or package.name != "reporting"
        for file in sorted(package.rglob("*"))
        if file.suffix in (".py", ".html", ".css", ".npz", ".txt")
    ]
    libraries = LIBRARIES + REPORTING_LIBRARIES if reporting else LIBRARIES
    return digest([_checksum([*files, Path(environment)]), library_versions(libraries)])


@cache
def _own_code(module: str) -> str:
    """The checksum of a user's module, and of the modules in the working folder that it names."""
    path = Path(*module.split("."))
    candidates = f"{path}.py", path / "__init__.py"
    files = [Path(home, each) for home in sys.path for each in candidates]
    files = [file for file in files if file.is_file()]
    beside = {entry.stem: entry for entry in sorted(Path().iterdir()) if _is_code(entry)}
    words = {path.parts[0]}
    while named := sorted(words & beside.keys()):
        for entry in map(beside.pop, named):
            for file in sorted(entry.rglob("*.py")) if entry.is_dir() else [entry]:
                files.append(file)
                words.update(re.findall(r"\w+", file.read_text(errors="replace")))
    return _checksum(dict.fromkeys(file.resolve() for file in files))


def _is_code(entry: Path) -> bool:
    return entry.suffix == ".py" or (entry.stem.isidentifier() and any(entry.glob("*.py")))


def _checksum(files: Iterable[Path]) -> str:
    return digest(sorted(hashlib.sha256(file.read_bytes()).hexdigest() for file in files))
