"""The record of what a study's results were made from."""

import platform
from typing import Any

from dissim import __version__
from dissim.study.digests import LIBRARIES, REPORTING_LIBRARIES, library_versions


def provenance(
    settings: dict[str, Any], representations: dict[str, Any], checksums: dict[str, str]
) -> dict[str, Any]:
    """The content of `provenance.json`. It holds no date or host, so that reruns match."""
    versions = {"dissim": __version__, "python": platform.python_version()}
    return {
        "versions": versions | library_versions(LIBRARIES + REPORTING_LIBRARIES),
        "seed": settings["seed"],
        "config": settings,
        "representations": representations,
        "data_checksums": checksums,
    }
