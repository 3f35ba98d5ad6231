"""The lines by which the workflow and its jobs speak to the user, through the launcher."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dissim.base.errors import InputError

MISTAKE = "dissim: error: "
FOLDER = "dissim: results go to "
READ = "dissim: data: "
PROGRESS = "dissim: progress: "
STEP = "dissim: step: "
RESUME = "run again: finished work is kept."


def say(line: str) -> None:
    """Write a line to standard error in one piece, since jobs write there too."""
    sys.stderr.write(f"{line}\n")


def format_error(cause: object) -> str:
    """The line that reports `cause` to the user."""
    return MISTAKE + " ".join(str(cause).split("\n"))


def announce_folder(folder: Path) -> None:
    """Say where the results will be."""
    say(f"{FOLDER}{folder.resolve()}")


def announce_data(description: Iterable[str]) -> None:
    """Say what was read."""
    for line in description:
        say(READ + plain_text(line))


def announce_step(step: str) -> None:
    """Say how far a long job has come. This goes past the job's log, to the launcher."""
    os.write(2, f"{STEP}{plain_text(step)}\n".encode())


def plain_text(line: str) -> str:
    """A line in which users' text cannot bring a control character to the terminal."""
    return "".join(each if each.isprintable() else " " for each in line)


@contextmanager
def exiting() -> Iterator[None]:
    """End the process on a mistake, with one line. This suits code that runs as rules are read."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(format_error(error))


@contextmanager
def refusing() -> Iterator[None]:
    """Report a mistake in a line of its own, and raise it.

    This suits code that Snakemake calls later, when it would take an exit for an interruption.
    """
    try:
        yield
    except InputError as error:
        say(format_error(error))
        raise


def find_mistake(lines: Iterable[str]) -> str | None:
    """The cause of the first mistake among `lines`."""
    return next((line.partition(MISTAKE)[2].strip() for line in lines if MISTAKE in line), None)


def logged_mistake(logs: Iterable[Path]) -> str | None:
    """The cause of the first mistake in some jobs' logs."""
    texts = (log.read_text(errors="replace") for log in logs)
    return find_mistake(line for text in texts for line in text.splitlines())


def repeat_mistakes(logs: Path, since: float) -> None:
    """Raise the mistake that any job has logged since a time."""
    recent = [log for log in logs.rglob("*.log") if log.stat().st_mtime >= since]
    if cause := logged_mistake(recent):
        with refusing():
            raise InputError(cause)
