"""Progress on standard error: a bar on a terminal, and an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

from egomas_ros.text.terminal import plain, remark

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(title: str) -> Iterator[Callable[[float, float], None]]:
    """Yield a function to call with how much is done and how much there is."""
    if sys.stderr.isatty():
        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(escape(plain(title)), total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    last = time.monotonic()

    def log(done: float, total: float) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            remark(f"{title}: {done / max(total, 1):.0%}")

    yield log
