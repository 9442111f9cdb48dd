"""Answers about a frame that a second source bears out: pixels, a detector, or the text reader."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from egomas_ros.facts import MOST_THINGS, PERSON, Box, Facts, Thing, Writing, area, inside, overlap
from egomas_ros.looks import Order
from egomas_ros.models.prompting import as_data
from egomas_ros.perception.frames.view import Found, View
from egomas_ros.perception.things.colours import colour_shares, is_monochrome
from egomas_ros.perception.things.regions import WHOLE, around, widened
from egomas_ros.text.telling import quoted
from egomas_ros.text.things import PEOPLE, WRITTEN_ON, plural, singular, with_article
from egomas_ros.text.words import STOPWORDS, capital, stem, wordlist, words

IS_THERE = "Is there {} in the image?"
_BRIEFLY = "{} Answer briefly."
_CANNOT_TELL = re.compile(
    r"\b(?:can(?:not|'t)|unable to|not (?:possible|visible|clear|shown|sure)|unclear|unknown"
    r"|unanswerable|do(?:n't| not) know|there (?:is|are) no)\b",
    re.IGNORECASE,
)
_NUMBERS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve",
)  # fmt: skip
# A word for a colour, and what its pixels are called: first as a rule, and then in some light.
_SHADES = {
    "black": "black", "grey": "grey white", "gray": "grey white", "silver": "grey white",
    "white": "white grey", "cream": "white yellow", "beige": "brown white", "tan": "brown",
    "brown": "brown orange", "maroon": "red brown", "red": "red pink brown", "pink": "pink red",
    "orange": "orange brown", "gold": "yellow brown", "yellow": "yellow", "green": "green",
    "blue": "blue", "navy": "blue black", "purple": "purple", "violet": "purple",
}  # fmt: skip
_BORNE_OUT = 0.25  # The share of a thing's pixels that bears a colour out.
_CONFIRMED = 0.9  # A model that has named a thing says yes to it readily, even if it is wrong.
_SMALL = 0.3  # Of the frame. A crop shows no more of a thing that is larger.
_LONGEST_NAME, _MOST_LINES = 3, 4
_NO_THING = wordlist("yes no none nothing")


@dataclass(frozen=True)
class Detail:
    """An answer, or none if the sources disagree, and what to mark in the frame."""

    answer: str = ""
    facts: Facts | None = None


def marked(name: str, boxes: Sequence[Box], colour: str = "") -> Facts | None:
    """Give the facts that mark a thing."""
    things = [Thing(name=name, box=box, colour=colour) for box in boxes[:MOST_THINGS]]
    return Facts(things=tuple(things)) if things else None


def plain(view: View, order: Order, region: Box = WHOLE) -> str:
    """Give the first sentence of the vision model's answer, unless it cannot tell."""
    reply = view.say(_BRIEFLY.format(as_data(order.question)), 24, region)
    said = re.split(r"(?<=[.!?])\s", as_data(reply[:400]).removeprefix("Answer:").strip())[0]
    said = said.strip(" .")
    return f"{capital(said)}." if re.search(r"\w", said) and not _CANNOT_TELL.search(said) else ""


def close_up(boxes: Sequence[Box]) -> Box:
    """Give the region that shows some things with a little around them."""
    return widened(around(boxes), 0.25, 0.25)


def colour(view: View, order: Order, found: Found) -> Detail:
    """Take the model's word if the thing's pixels bear it out, and else ask again close up."""
    if is_monochrome(view.pixels):
        return Detail()
    answer = plain(view, order)
    if not found.likely:
        return Detail(answer)

    def first_colour(said: str) -> str:
        return next((word for word in words(said) if word in _SHADES), "")

    def is_borne_out(word: str, box: Box) -> bool:
        shares, (usual, *others) = colour_shares(view.pixels, box), _SHADES[word].split()
        return shares.get(usual, 0) + sum(shares.get(o, 0) for o in others) / 2 >= _BORNE_OUT

    word = first_colour(answer)
    for box in found.likely if word else ():
        if is_borne_out(word, box):
            return Detail(answer, marked(order.about, [box], word))
    if len(found.likely) > 1 and len(order.subjects) > 1:  # A crop may show another of them.
        return Detail()
    box = found.likely[0]
    closer = plain(view, order, close_up([box]))
    again = first_colour(closer)
    if word and again in (word, *_SHADES[word].split()[:2]):
        return Detail(answer, marked(order.about, [box], word))
    if again and is_borne_out(again, box):
        return Detail(closer, marked(order.about, [box], again))
    return Detail()


def count(view: View, order: Order, found: Found) -> Detail:
    """Keep the model's number within what the detector finds. Far from that, there is none."""
    said = words(plain(view, order))
    numbers = [int(w) if w.isdecimal() else _NUMBERS.index(w) for w in said if _is_number(w)]
    if not numbers:
        return Detail()
    if not found.possible:  # On its own, the model counts no further than this.
        return Detail(f"{numbers[0]}.") if numbers[0] in (1, 2) else Detail()
    # The detector also finds those that are not where the question says.
    fewest = max(len(found.sure), 1) if len(order.subjects) == 1 else 1
    most = len(found.possible)
    number = min(max(numbers[0], fewest), most)
    if abs(number - numbers[0]) > 1 and not (found.is_clear and fewest == most):
        return Detail()
    is_all = len(order.subjects) == 1 or number == most
    return Detail(f"{number}.", marked(order.about, found.possible[:number] if is_all else ()))


def _is_number(word: str) -> bool:
    return (word.isdecimal() and len(word) < 6) or word in _NUMBERS


def _named(answer: str, order: Order) -> str:
    """Give the one thing that a short answer names, unless it only repeats the question."""
    said = [word for word in words(answer) if word not in STOPWORDS]
    is_echo = set(map(stem, said)) <= set(map(stem, words(order.question)))
    return "" if is_echo or _NO_THING.intersection(said) else singular(" ".join(said))


def _checked_thing(
    view: View, order: Order, region: Box, is_in_place: Callable[[Box], bool]
) -> Detail:
    answer = plain(view, order, region)
    if not (name := _named(answer, order)):
        return Detail()
    if len(name.split()) > _LONGEST_NAME or re.search(r",| and ", answer):
        return Detail(answer)
    if view.chance(IS_THERE.format(with_article(name)), region) < _CONFIRMED:
        return Detail()
    if (found := view.find(name)) is None:
        return Detail(answer)
    boxes = list(filter(is_in_place, found.possible))
    return Detail(answer, marked(name, boxes[:1])) if boxes else Detail()


def thing(view: View, order: Order, _: Found) -> Detail:
    """Name a thing only if the model, asked again, and a detector both find it."""
    return _checked_thing(view, order, WHOLE, lambda _: True)


def contents(view: View, order: Order, found: Found) -> Detail:
    """Name what is on, in or held by a thing, which must be found there. A close-up goes first."""
    if not found.is_clear:
        return thing(view, order, found)

    def is_in_place(box: Box) -> bool:
        return any(
            inside(box, _with_its_top(holder)) >= 0.6 and area(box) < 1.5 * area(holder)
            for holder in found.likely
        )

    region = widened(around(map(_with_its_top, found.likely)), 0.1, 0.3)
    regions = (region, WHOLE) if area(region) <= _SMALL else (WHOLE,)
    for shown in regions:
        if (detail := _checked_thing(view, order, shown, is_in_place)).answer:
            return detail
    if len(regions) > 1:  # Two views that name the same thing need no detector.
        closer, further = (set(_named(plain(view, order, at), order).split()) for at in regions)
        if closer and closer <= further:
            return Detail(plain(view, order, region))
    there = [one for one in view.things() if one.score >= 0.8 and is_in_place(one.box)]
    there = [one for one in there if _named(one.name, order) and one.name != PERSON]
    there = [one for one in there if all(overlap(one.box, box) < 0.5 for box in found.likely)]
    # A person's box holds much that they do not.
    if len({one.name for one in there}) != 1 or order.about.split()[-1] in PEOPLE:
        return Detail()
    name = there[0].name
    if view.chance(IS_THERE.format(with_article(name))) < _CONFIRMED:
        return Detail()
    said = plural(name) if len(there) > 1 else with_article(name)
    return Detail(f"{capital(said)}.", marked(name, [one.box for one in there]))


def _with_its_top(box: Box) -> Box:
    """Add the room in which things stand on it."""
    left, top, right, bottom = widened(box, 0.1)
    return left, max(top - min(max(right - left, bottom - top) / 2, 0.2), 0), right, bottom


def writing(view: View, order: Order, found: Found | None) -> Detail:
    """Give what the reader sees on a thing, or anywhere if no thing is named."""
    lines = view.read()
    if order.about.endswith("code") and (codes := [one for one in lines if one.kind != "text"]):
        lines, found = codes, None
    elif order.about.endswith(("qr code", "barcode", "bar code")):
        lines = []
    elif order.about and found and found.possible:
        boxes = [widened(box, 0.1) for box in found.possible]
        lines = _lying_on(lines, boxes) or _lying_on(view.read(close_up(boxes[:1])), boxes)
    elif order.about and found is not None and order.about.split()[-1] not in WRITTEN_ON:
        lines = []  # A sign that was not found may be the writing itself, but a bus is not.
    if "number" in words(order.question):
        lines = [line for line in lines if any(map(str.isdigit, line.text))]
    on = order.about if found and found.possible else ""
    lines = [line.model_copy(update={"on": on}) for line in lines[:_MOST_LINES]]
    answer = ", ".join(quoted(line.text) for line in lines)
    return Detail(f"{answer}.", Facts(writing=tuple(lines))) if lines else Detail()


def _lying_on(lines: Sequence[Writing], boxes: Sequence[Box]) -> list[Writing]:
    return [one for one in lines if any(inside(one.box or WHOLE, box) >= 0.6 for box in boxes)]


def saying(view: View, wanted: str) -> Facts | None:
    """Find the writing that has some words."""
    sought = " ".join(words(wanted))
    lines = [one for one in view.read() if f" {sought} " in f" {' '.join(words(one.text))} "]
    return Facts(writing=tuple(lines[:_MOST_LINES])) if lines else None
