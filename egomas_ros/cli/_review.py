"""The prompt at which a person accepts, edits or rejects each question of a quiz."""

import sys
import textwrap
from contextlib import suppress
from random import Random

from pydantic import ValidationError

from egomas_ros.answering.citing import cite
from egomas_ros.answering.inquiry import Hit
from egomas_ros.answering.reader.prompt import LETTERS, heading
from egomas_ros.evaluation.quiz.files import Dropped, QuizFiles
from egomas_ros.evaluation.quiz.items import OPTIONS, Item, spread_answers
from egomas_ros.memory.reader import Memory
from egomas_ros.records import describe_invalid
from egomas_ros.text.terminal import plain, remark
from egomas_ros.text.words import terms

_MENU = "[a]ccept, [e]dit, [r]eject, [s]kip, [f]ull evidence, [q]uit: "
_COMMANDS = ("accept", "edit", "reject", "skip", "full", "quit")
_LETTERS = tuple(LETTERS[:OPTIONS])


def _say(text: str = "", indent: str = "") -> None:
    lines = textwrap.fill(plain(text), 100, initial_indent=indent, subsequent_indent=indent + "   ")
    remark(*lines.split("\n"))


def _ask(prompt: str) -> str:
    sys.stderr.write(prompt)
    sys.stderr.flush()
    # A byte that the terminal's encoding lacks could not be saved.
    return input().encode(errors="replace").decode().strip()


def _show(item: Item, memory: Memory, *, full: bool) -> None:
    _say(item.question)
    for letter, option in zip(_LETTERS, item.options, strict=True):
        _say(f"{letter}. {option}", "* " if option == item.answer else "  ")
    _say("Evidence:")
    calendar, records = memory.calendar, memory.get(item.evidence)
    wanted = set(terms(" ".join([item.question, *item.options])))
    for seen in sorted(records, key=lambda seen: seen.start):
        text = seen.text if full else cite(Hit(seen), wanted, calendar).text
        speaker = f"{seen.speaker}: " if seen.speaker else ""
        _say(f"{heading(seen, calendar)}: {speaker}{text}", "  ")
    if gone := len(set(item.evidence)) - len({seen.id for seen in records}):
        _say(f"{gone} of its records are no longer in the memory.", "  ")


def _edited(item: Item) -> Item | None:
    _say("Type the new text, or press Enter to keep it.")
    question = _ask("Question: ") or item.question
    options = [_ask(f"{at}: ") or old for at, old in zip(_LETTERS, item.options, strict=True)]
    letter = ""
    while letter not in _LETTERS:
        marked = _LETTERS[item.position]
        letter = _ask(f"The right one, A to E [{marked}]: ").upper() or marked
    changes = {"question": question, "options": options, "answer": options[_LETTERS.index(letter)]}
    try:
        return Item.model_validate(item.model_dump() | changes | {"review": "edited"})
    except ValidationError as error:
        _say(f"Not changed: {describe_invalid(error)}.")
        return None


def _decide(item: Item, memory: Memory) -> Item | None:
    """Give the question as it is to be kept, or None. Quitting raises `EOFError`."""
    _show(item, memory, full=False)
    while True:
        typed = _ask(_MENU).lower()
        command = next((name for name in _COMMANDS if typed and name.startswith(typed)), "")
        if command == "accept":
            return item.model_copy(update={"review": "accepted"})
        if command == "edit" and (edited := _edited(item)):
            return edited
        if command == "reject":
            return None
        if command == "skip":
            return item
        if command == "full":
            _show(item, memory, full=True)
        if command == "quit":
            raise EOFError


def review_quiz(items: list[Item], files: QuizFiles, memory: Memory) -> None:
    """Go through those of `items` that are still `generated`, saving after each decision."""
    waiting = [item for item in items if item.review == "generated"]
    with suppress(EOFError, KeyboardInterrupt):
        for number, item in enumerate(waiting, 1):
            _say()
            _say(f"{number} of {len(waiting)}: {item.template or item.subcategory}")
            if kept := _decide(item, memory):
                items[items.index(item)] = kept
            else:
                files.save_dropped([Dropped(by="review", item=item)], "a")
                items.remove(item)
            files.save_items(items)
    _say()
    spread_answers(items, Random(0))
    files.save_items(items)
