"""How much is read one by one, and how a long span is read from one end."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from egomas_ros.records import Scope
from egomas_ros.times import HOUR

MANY = 1_000  # Records. With more that may match, an operation finds a way round reading each.
MOST_HELD = 10_000  # Records with their facts, which is about 70 MB. With more it is cut short.


@contextmanager
def uncollected() -> Iterator[None]:
    """Put off the search for cycles, which very many rows would set off often and in vain."""
    if not gc.isenabled():  # Whoever stopped it starts it again.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def widening(scope: Scope, span: tuple[int, int], *, from_last: bool) -> Iterator[Scope]:
    """Give ever more of a scope, from one end of the span that matters, and at last all of it."""
    first, last, length = max(span[0], scope.since), min(span[1], scope.until), 2 * HOUR
    while length < last - first:
        yield (
            replace(scope, since=last - length)
            if from_last
            else replace(scope, until=first + length)
        )
        length *= 8
    yield scope
