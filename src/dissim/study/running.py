"""What every script of the workflow does around its own work."""

import errno
import gc
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, Protocol

from dissim.base.errors import InputError
from dissim.measures.recall import remember
from dissim.study.messages import RESUME, format_error

# NumPy reports a short write with no number.
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, None)


class Job(Protocol):
    """The object `snakemake` that a script is given. Its rule names the parts of each field."""

    input: Any
    output: Any
    params: Any
    wildcards: Any
    log: Any
    threads: int


def run_script(main: Callable[[Job], None], job: Job) -> None:
    """Call `main(job)`, with all that it prints in the job's log.

    A mistake of the user's ends the log and the job with one plain line. So does a failure of the
    system, such as a full disk, but that is not logged as a mistake, so that it may be retried.
    """
    try:
        with Path(job.log[0]).open("w") as log, redirect_stdout(log), redirect_stderr(log):
            try:
                for folder in job.input.get("features", ()):
                    remember(folder)
                main(job)
            except InputError as error:
                print(format_error(error))
                raise
            except Exception:
                traceback.print_exc()
                raise
    except InputError as error:
        sys.exit(format_error(error))
    except OSError as error:
        sys.exit(format_error(_explain(error, job.output[0])))
    # Python would otherwise spend a sixth of a second collecting garbage on its way out.
    gc.freeze()


def _explain(error: OSError, output: str) -> str:
    if error.errno in DISK_FULL:
        return f"cannot write {output} ({error}). Make room on the disk and {RESUME}"
    return f"{error}. Mend that and {RESUME}"


def cache_variables() -> dict[str, str]:
    """Environment variables that move every library's cache here, if its usual place is closed."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    existing = next(path for path in (usual, *usual.parents) if os.access(path, os.F_OK))
    if usual.is_absolute() and existing.is_dir() and os.access(existing, os.W_OK):
        return {}
    here = Path(".snakemake", "dissim", "cache").absolute()
    plots = os.environ.get("MPLCONFIGDIR") or str(here / "matplotlib")
    return {"XDG_CACHE_HOME": str(here), "MPLCONFIGDIR": plots}
