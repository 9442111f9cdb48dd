"""Replies and evidence for people. Text from cameras and models is never read as markup."""

import re
from collections import Counter
from collections.abc import Sequence

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from egomas_ros.records import Evidence, Mark, Reply
from egomas_ros.text.telling import side_of
from egomas_ros.text.terminal import plain

_STYLES = {"answered": "bold green", "not_observed": "bold yellow"}
_MOST_GAPS, _MOST_MARKS = 5, 4


def _clock(iso: str) -> str:
    return plain(iso[:19].replace("T", " "))


def _print(console: Console, text: Text, indent: int = 0) -> None:
    if console.is_terminal:
        console.print(Padding.indent(text, indent))
    else:  # Whole lines, for grep.
        console.print(Text(" " * indent) + text, soft_wrap=True)


def _marked(marks: Sequence[Mark]) -> str:
    told = Counter(f"{mark.label} {side_of(mark.box)}" for mark in marks)
    parts = [f"{where} ({n})" if n > 1 else where for where, n in told.items()]
    more = f"; {len(parts) - _MOST_MARKS} more" if len(parts) > _MOST_MARKS else ""
    return f"In the frame: {'; '.join(parts[:_MOST_MARKS])}{more}."


def print_evidence(evidence: Sequence[Evidence], console: Console | None = None) -> None:
    """Print numbered evidence, with the words that match the question in bold."""
    console = console or Console()
    for number, seen in enumerate(evidence, 1):
        details = [seen.place, seen.camera, "" if seen.kind == "caption" else seen.kind]
        head = Text.assemble(
            (f"{number:>2}. ", "dim"),
            (plain(seen.agent), "cyan"),
            (f"  {_clock(seen.start)}", "dim"),
            *((f"  {plain(detail)}", "dim") for detail in details if detail),
            (f"  id {plain(seen.id)}", "dim"),
        )
        body = Text(plain(f"{seen.speaker}: {seen.text}" if seen.speaker else seen.text))
        for word in seen.matched:
            body.highlight_regex(rf"(?i)\b{re.escape(word)}\b", "bold")
        _print(console, head, 1)
        _print(console, body, 5)
        if seen.corrected:
            was = f"Corrected at {_clock(seen.corrected)}. It said: {plain(seen.original)}"
            _print(console, Text(was, "yellow"), 5)
        if seen.marks:
            _print(console, Text(plain(_marked(seen.marks)), "dim"), 5)


def _provenance(reply: Reply) -> str:
    parts = [
        f"method {reply.method}" if reply.method else "",
        f"model {reply.model}" if reply.model else "",
        f"option {reply.choice + 1}" if reply.choice >= 0 else "",
        f"confidence {reply.confidence:.0%}" if reply.status == "answered" else "",
        f"frames examined {reply.frames_examined}" if reply.frames_examined else "",
    ]
    return ", ".join(filter(None, parts))


def print_reply(reply: Reply, console: Console | None = None) -> None:
    """Print the answer, then its evidence, whose records are missing, and how it was found."""
    console = console or Console()
    _print(console, Text(plain(reply.answer), _STYLES.get(reply.status, "bold red")))
    if reply.evidence:
        console.print("\nEvidence" if reply.status == "answered" else "\nNearest records")
        print_evidence(reply.evidence, console)
    if reply.gaps:
        console.print("\nMissing records")
    for gap in reply.gaps[:_MOST_GAPS]:
        line = f"{gap.agent}: {_clock(gap.start)} to {_clock(gap.end)} ({gap.reason})"
        _print(console, Text(plain(line), "yellow"), 2)
    if len(reply.gaps) > _MOST_GAPS:
        _print(console, Text(f"and {len(reply.gaps) - _MOST_GAPS} more; --json lists all"), 2)
    understood = f"Understood as: {reply.understood_as}" if reply.understood_as else ""
    if notes := [note for note in (understood, reply.explanation, _provenance(reply)) if note]:
        console.print()
    for note in notes:
        _print(console, Text(plain(note), "dim"))
