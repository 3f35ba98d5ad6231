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
def renumbering(indices: Any) -> Iterator[None]:
    """Report an `ObjectError` in a selection, given by `indices` or a slice, by its whole index."""
    try:
        yield
    except ObjectError as error:
        index = indices.start + error.index if isinstance(indices, slice) else indices[error.index]
        raise ObjectError(int(index), error.cause) from None


@contextmanager
def naming(names: Sequence[Any] | Any) -> Iterator[None]:
    """Report an `ObjectError` under the object's name instead of its position."""
    try:
        yield
    except ObjectError as error:
        raise InputError(f"{names[error.index]} {error.cause}") from None


@contextmanager
def reading(what: object, expected: str = "") -> Iterator[None]:
    """Blame any failure on the file: decoders raise errors of every type on damaged input."""
    try:
        yield
    except InputError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"{what} cannot be read: {error.strerror}") from None
    except Exception as error:
        cause = str(error).strip("'\"") or type(error).__name__
        raise InputError(f"{what} cannot be read{expected and ' as '}{expected}: {cause}") from None
