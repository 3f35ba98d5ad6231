"""What every script of the workflow does around its own work."""

import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from dissim.base.errors import InputError

# These start the messages that are meant for the user, so that the command line can pick them out.
MISTAKE = "dissim: error: "
RESULTS = "dissim: results go to "


def run_script(main: Callable[..., None], job: Any) -> None:
    """Call `main(job, **settings)` with its output in the job's log.

    A mistake of the user's, or a full disk, also reaches the terminal as one line.
    """
    try:
        with Path(job.log[0]).open("w") as log, redirect_stdout(log), redirect_stderr(log):
            try:
                main(job, **job.params.settings)
            except Exception:
                traceback.print_exc()
                raise
    except InputError as error:
        sys.exit(mistake(error))
    except OSError as error:
        sys.exit(mistake(f"{error}. Mend that and run again: finished work is kept."))


def mistake(cause: object) -> str:
    """The line that reports `cause` to the user."""
    return MISTAKE + " ".join(str(cause).split("\n"))
