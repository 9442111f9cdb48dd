"""The doors to a terminal. Names and text come from robots and files, and must not drive it."""

import copy
import logging
import re
import sys
from numbers import Number

# Control characters, lone surrogates, and the marks that reverse the direction of text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """Put text on one line, without anything that a terminal would obey. Its spacing stays."""
    return _UNSAFE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def plain(text: str) -> str:
    """Make text harmless, with single spaces."""
    return harmless(" ".join(text.split()))


def harmless_json(line: str) -> str:
    """Escape what `json.dumps(ensure_ascii=False)` leaves for a terminal to obey. No value changes.

    Give it one line, without the line break.
    """
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def say(*lines: str) -> None:
    """Print each as one line on standard output. What `json.dumps` writes passes unchanged."""
    print(*map(harmless, lines), sep="\n", flush=True)


def remark(*lines: str) -> None:
    """Print each as one line on standard error."""
    print(*map(harmless, lines), sep="\n", file=sys.stderr, flush=True)


class HarmlessFormatter(logging.Formatter):
    """Only a message's own wording may break its line, and not the values that it is given."""

    def format(self, record: logging.LogRecord) -> str:
        """Indent a traceback, whose last line is an error's message and may hold anything."""
        record = copy.copy(record)
        if isinstance(record.args, tuple):
            values = (v if isinstance(v, Number) else harmless(str(v)) for v in record.args)
            record.args = tuple(values)
        first, *rest = map(harmless, super().format(record).split("\n"))
        indent = "  " if record.exc_info else ""
        return "\n".join([first, *(indent + line for line in rest)])


def log_to_stderr() -> None:
    """Show every library's warnings, and this package's news."""
    handler = logging.StreamHandler()
    handler.setFormatter(HarmlessFormatter())
    logging.basicConfig(handlers=[handler])
    logging.getLogger("egomas_ros").setLevel(logging.INFO)
