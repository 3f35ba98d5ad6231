"""Mistakes that the user can mend, as opposed to faults of the program."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any


class InputError(ValueError):
    """Bad input. The message names the file or key and the cause, and is shown as it is."""


class ObjectError(InputError):
    """One object cannot be used. Code that knows the objects' names adds them with `naming`."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(index, cause)
        self.index, self.cause = index, cause

    def __str__(self) -> str:
        return f"object {self.index} {self.cause}"


@contextmanager
def naming(names: Sequence[Any] | Any) -> Iterator[None]:
    """Report an `ObjectError` under the object's name instead of its position."""
    try:
        yield
    except ObjectError as error:
        raise InputError(f"{names[error.index]} {error.cause}") from None
