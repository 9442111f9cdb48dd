"""Marks a record wrong, rewrites it, or puts it back."""

import time
from contextlib import suppress
from dataclasses import dataclass

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.memory import misread
from egomas_ros.memory.corrections.applying import apply, find
from egomas_ros.memory.corrections.table import REWRITTEN, UNDONE, WRONG, Entry
from egomas_ros.memory.events.builders import without_a_model
from egomas_ros.memory.events.building import build_window
from egomas_ros.memory.reader import BUILDER, WITHOUT_A_MODEL
from egomas_ros.memory.removal.delete import keep_first_day
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import MAX_NAME, MAX_TEXT, Correction, Event, printable


@dataclass(frozen=True)
class Order:
    """The state that a record is to be in, and if that is rewritten, its text."""

    id: str
    state: str
    text: str = ""


def read_order(
    key: str, text: str | None = None, *, wrong: bool = False, undo: bool = False
) -> Order:
    """Tidy what a person asks for, or raise `InputError`."""
    if not isinstance(key, str) or not 0 < len(key := printable(key)) <= MAX_NAME:
        raise InputError(f"give the record's id, of at most {MAX_NAME} characters")
    if [text is not None, bool(wrong), bool(undo)].count(True) != 1:
        raise InputError("give exactly one of text, wrong and undo")
    if text is None:
        return Order(key, WRONG if wrong else UNDONE)
    if not (text := printable(text)):
        raise InputError("the new text is empty; to withdraw the record, mark it wrong")
    if len(text) > MAX_TEXT:
        raise InputError(f"the new text is longer than {MAX_TEXT} characters")
    return Order(key, REWRITTEN, text)


def _commit(writer: MemoryWriter, order: Order) -> Entry:
    memory, key, state, text = writer.memory, order.id, order.state, order.text
    with writer.transaction() as connection:
        original, last = find(connection, key)
        if not original:
            raise InputError(
                f"the memory has no record {key!r}; `egomas ask` and `egomas search` show the ids"
            )
        if last and (last.state, last.text) == (state, text):  # A call may come twice.
            return last
        if not last and state == UNDONE:
            raise InputError(f"the record {key!r} has not been corrected")
        misread.note_upgrade(connection, memory)
        keep_first_day(connection, memory)
        return apply(connection, memory, Entry(0, state, time.time_ns(), text, original))


def _build_again(writer: MemoryWriter, was_stale: dict[str, dict[int, int]]) -> list[Event]:
    own, built = writer.memory.builder, []
    try:
        for name, before in was_stale.items():
            builder = without_a_model(writer.memory, name)
            for window in sorted(writer.memory.stale_windows(name).keys() - before.keys()):
                built += build_window(writer, builder, window)
    finally:
        if writer.memory.builder != own:
            writer.remember(BUILDER, own)
    return built


def correct(writer: MemoryWriter, order: Order) -> tuple[Correction, list[Event]]:
    """Put a record in a state. Safe to repeat. Also gives the events that were made again.

    A model's events of its window are removed, and wait for a memory node or `egomas rebuild`.
    """
    memory = writer.memory
    builders = {memory.builder, *memory.count_events()}.intersection(WITHOUT_A_MODEL)
    was_stale = {name: memory.stale_windows(name) for name in sorted(builders)}
    entry = _commit(writer, order)
    events = _build_again(writer, was_stale)
    with suppress(UnavailableError):  # It is committed, and every hit is checked against the file.
        writer.sync_index()
    return entry.shown(memory.calendar), events
