"""Tells whether one thing in one frame is what a question seeks."""

from collections.abc import Iterator

from egomas_ros.answering.scene import FLOOR, Position, Sought, Written
from egomas_ros.answering.timeline.matching.facts import layout
from egomas_ros.facts import PERSON, Facts, Thing, Writing, inside
from egomas_ros.text.things import BEARERS, is_a, plural, usual_name, without_colour
from egomas_ros.text.words import stem, words

_POSTURES = {"standing": ("standing", "walking")}
_RESTED_ON = ("bed", "sofa", "chair", "bench")


def is_named(thing: Thing, sought: Sought) -> bool:
    """Tell whether a thing is of the sort that is sought."""
    return thing.name in sought.names if sought.called else thing.name != PERSON


def is_item(item: str, sought: Sought) -> bool:
    """Tell whether "black jacket" is what is sought."""
    colours, name = without_colour(item)
    fits = not sought.called or is_a(name, sought.called)
    return fits and (not sought.colours or not set(colours).isdisjoint(sought.colours))


def top_colours(person: Thing) -> list[str]:
    """Give the colours of the upper clothes: first the vision model's, then the pixels'."""
    parted = map(without_colour, person.wears)
    told = [colour for colours, name in parted if is_a(name, "top") for colour in colours]
    return list(dict.fromkeys(filter(None, [*told, person.colour])))


def stands_for_top(garment: Sought, person: Thing) -> bool:
    """Tell whether the colour of a person's upper clothes may be taken for a garment's."""
    # People say these of whatever is worn above the waist.
    if is_a(garment.called, "shirt") or usual_name(garment.called) in ("top", "clothes"):
        return True
    if any(is_a(without_colour(item)[1], "top") for item in person.wears):
        return False  # The vision model has said which top it is.
    return garment.definite and is_a(garment.called, "top") and bool(top_colours(person))


def _wears(person: Thing, garment: Sought) -> bool:
    if any(is_item(item, garment) for item in person.wears):
        return True
    return stands_for_top(garment, person) and not set(top_colours(person)).isdisjoint(
        garment.colours
    )


def _holds(person: Thing, item: Sought) -> bool:
    bags = [worn for worn in person.wears if is_a(worn, "bag")]
    return any(is_item(held, item) for held in (*person.holds, *bags))


def _does(person: Thing, verb: str, what: Sought | None, facts: Facts) -> bool:
    for act in person.does:
        first, *rest = words(act) or [""]
        if stem(first) == verb and (
            not what or is_item(" ".join(rest), what) or _holds(person, what)
        ):
            return True
    mount = layout.mount_of(person, facts.things) if verb == stem("ride") else None
    return mount is not None and (what is None or fits(mount, what, facts))


def _is_riding(person: Thing, facts: Facts) -> bool:
    return _does(person, stem("ride"), None, facts)


def _is_told(landmark: Sought, facts: Facts) -> bool:
    is_plain = landmark == Sought(landmark.called, landmark.names, landmark.definite)
    said = f" {' '.join(words(facts.caption))} "
    return is_plain and any(f" {n} " in said for n in (landmark.called, plural(landmark.called)))


def shows(facts: Facts, landmark: Sought) -> bool:
    """Tell whether a frame's things or its caption have a landmark."""
    return any(fits(thing, landmark, facts) for thing in facts.things) or _is_told(landmark, facts)


def _lies(
    thing: Thing, position: Position, landmark: Sought, facts: Facts, *, is_open: bool
) -> bool:
    if landmark.called == FLOOR and thing.name == PERSON and position in ("on", "at"):
        return not any(
            other.name in _RESTED_ON and other.box and thing.box
            and inside(thing.box, other.box) > 0.7
            for other in facts.things
        )  # fmt: skip
    found = [o for o in facts.things if o is not thing and fits(o, landmark, facts)]
    if any(o.box and thing.box and layout.lies(thing.box, position, o.box) for o in found):
        return True
    # A table that fills the frame has no box of its own, and may be in the caption alone.
    is_about = any(not other.box for other in found) or (not found and _is_told(landmark, facts))
    if position == "on":  # With no box to go by, "what is on it" would be all that is in view.
        return is_about and is_a(landmark.called, "table") and not is_open
    return is_about and position == "at"


def _suits_caption(sought: Sought, facts: Facts) -> bool:
    said = set(map(stem, words(facts.caption)))
    if not said.isdisjoint(map(stem, sought.captioned)):
        return True
    return sought.definite and said.isdisjoint(map(stem, sought.not_captioned))


def looks_like(thing: Thing, sought: Sought) -> bool:
    """Check what lasts as long as a track does: the name, the colour and the clothes."""
    colours = top_colours(thing) if thing.name == PERSON else [thing.colour]
    return (
        is_named(thing, sought)
        and (not sought.colours or not set(colours).isdisjoint(sought.colours))
        and all(_wears(thing, garment) for garment in sought.wears)
    )


def acts_like(thing: Thing, sought: Sought, facts: Facts) -> bool:
    """Check what a person does in this frame."""
    postures = _POSTURES.get(sought.posture, (sought.posture,))
    return (
        (not sought.posture or thing.posture in postures)
        and all(_holds(thing, item) for item in sought.holds)
        and all(_does(thing, verb, what, facts) for verb, what in sought.does)
    )


def is_placed(thing: Thing, sought: Sought, facts: Facts) -> bool:
    """Check what the rest of the frame must show."""
    if sought.side:
        alike = [other for other in facts.things if other.name == thing.name]
        if all(other.box != thing.box for other in alike):  # It has just gone.
            alike.append(thing)
        if layout.side(thing, alike if sought.definite else ()) != sought.side:
            return False
    is_open = not (sought.called or sought.verbs)
    return (
        not (sought.on_foot and _is_riding(thing, facts))
        and (not sought.captioned or _suits_caption(sought, facts))
        and all(
            _lies(thing, where, mark, facts, is_open=is_open) for where, mark in sought.positions
        )
    )


def fits(thing: Thing, sought: Sought, facts: Facts) -> bool:
    """Check all but its changes, its writing and its turn among others."""
    return (
        looks_like(thing, sought)
        and acts_like(thing, sought, facts)
        and is_placed(thing, sought, facts)
    )


def _is_on(writing: Writing, sought: Sought, facts: Facts) -> bool:
    if not sought.called:
        return not (sought.colours or sought.positions or sought.side)
    for thing in facts.things:
        within = bool(writing.box and thing.box and inside(writing.box, thing.box) > 0.7)
        if (within or writing.on == thing.name) and fits(thing, sought, facts):
            return True
    if sought.colours or sought.side:
        return False
    if is_bearer := sought.called in BEARERS:  # "The label on the bottle" is on the bottle.
        if sought.positions:
            return all(_is_on(writing, landmark, facts) for _, landmark in sought.positions)
    elif sought.positions:
        return False
    if writing.on and is_a(writing.on, sought.called):
        return True
    if is_bearer:  # Writing that is on nothing known may well be on one.
        return sought.called == "label" or not writing.on or any(
            is_a(writing.on, name) for name in BEARERS
        )  # fmt: skip
    return False


def _says(lines: list[Writing], written: Written) -> bool:
    said = f" {' '.join(word for line in lines for word in words(line.text))} "
    wanted = f" {' '.join(written.words)} "
    return wanted in said or (len(wanted) > 8 and wanted.replace(" ", "") in said.replace(" ", ""))


def writing_on(sought: Sought, written: Written, facts: Facts) -> Iterator[Writing]:
    """Give the lines that are sought."""
    lines = [w for w in facts.writing if w.kind in written.kinds and _is_on(w, sought, facts)]
    if not written.words or _says(lines, written):
        yield from (w for w in lines if not written.digits or any(map(str.isdigit, w.text)))
