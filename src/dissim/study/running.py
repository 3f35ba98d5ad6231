"""What every script of the workflow does around its own work."""

import errno
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from dissim.base.errors import InputError
from dissim.study.recovery import seal

# These start the messages that are meant for the user, so that the command line can pick them out.
MISTAKE = "dissim: error: "
RESULTS = "dissim: results go to "
RESUME = "run again: finished work is kept."
# NumPy reports a short write with no number.
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, None)


def run_script(main: Callable[..., None], job: Any) -> None:
    """Call `main(job, **settings)` with its output in the job's log, and seal what it made.

    A mistake of the user's, or a full disk, ends the log and the job with one plain line.
    """
    try:
        with Path(job.log[0]).open("w") as log, redirect_stdout(log), redirect_stderr(log):
            try:
                main(job, **job.params.settings)
                if job.wildcards:
                    seal(Path(job.output[0]))
            except (InputError, OSError) as error:
                print(_explain(error, job))
                raise
            except Exception:
                traceback.print_exc()
                raise
    except (InputError, OSError) as error:
        sys.exit(_explain(error, job))


def mistake(cause: object) -> str:
    """The line that reports `cause` to the user."""
    return MISTAKE + " ".join(str(cause).split("\n"))


def cache_variables() -> dict[str, str]:
    """Environment variables that move every library's cache here, if its usual place is closed."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    existing = next(path for path in (usual, *usual.parents) if os.access(path, os.F_OK))
    if usual.is_absolute() and existing.is_dir() and os.access(existing, os.W_OK):
        return {}
    here = Path(".snakemake", "dissim", "cache").absolute()
    plots = os.environ.get("MPLCONFIGDIR") or str(here / "matplotlib")
    return {"XDG_CACHE_HOME": str(here), "MPLCONFIGDIR": plots}


def _explain(error: Exception, job: Any) -> str:
    if not isinstance(error, OSError):
        return mistake(error)
    if error.errno in DISK_FULL:
        return mistake(
            f"cannot write {job.output[0]} ({error}). Make room on the disk and {RESUME}"
        )
    return mistake(f"{error}. Mend that and {RESUME}")
