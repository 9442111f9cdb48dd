"""The errors that are shown to users as one line, without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

Failure = Literal["bad_request", "timed_out", "unavailable"]


class EgomasError(Exception):
    """A problem whose message names the cause, and the remedy where there is one."""

    status: Failure = "unavailable"  # Of the reply that stands for it.


class InputError(EgomasError, ValueError):
    """A file, setting, request or record is wrong. Trying it again will not help."""

    status = "bad_request"


class UnavailableError(EgomasError):
    """Something needed is missing or out of reach for now: a model, a server, ROS, a disk."""


class UnfitMachineError(UnavailableError):
    """This machine cannot run what the settings ask for. Starting again will not help."""


def one_line(error: BaseException) -> str:
    """Give an error's message on one line, or its type's name if it has none."""
    return " ".join(str(error).split()) or type(error).__name__


@contextmanager
def located(where: object) -> Iterator[None]:
    """Begin the message of a block's `InputError` with the file, line or key that is wrong."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from error


def status_of(error: Exception) -> Failure:
    """Give the status of the reply that stands for an error."""
    return error.status if isinstance(error, EgomasError) else EgomasError.status


def exit_code(error: Exception) -> int:
    """Give 2 for what a restart cannot mend, such as bad input, and 1 for what is out of reach."""
    bad_path = (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError)
    return 2 if isinstance(error, (InputError, UnfitMachineError, *bad_path)) else 1


def error_for(status: str, message: str) -> EgomasError:
    """Give the error that a failed reply stands for."""
    return InputError(message) if status == InputError.status else UnavailableError(message)
