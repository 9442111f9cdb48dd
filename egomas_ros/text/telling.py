"""Puts facts into plain words, for search, export and whoever reads the records."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from egomas_ros.facts import PERSON, Box, Change, Facts, Thing, Writing, centre, facts_of
from egomas_ros.records import Mark, Observation
from egomas_ros.text.things import plural, with_article
from egomas_ros.text.words import capital, listed

_WRITING = {"text": "The writing", "qr": "A QR code", "barcode": "A bar code"}


def named(thing: Thing) -> str:
    """Write "a red cup", or "a person in a black jacket"."""
    if thing.name != PERSON:
        return with_article(f"{thing.colour} {thing.name}".strip())
    clothes = listed([with_article(worn) for worn in thing.wears]) or thing.colour
    return f"a person in {clothes}" if clothes else "a person"


def side_of(box: Box) -> str:
    """Say where a box is in its frame."""
    across = centre(box)[0]
    return (
        "on the left" if across < 1 / 3 else "on the right" if across > 2 / 3 else "in the middle"
    )


def doing(person: Thing) -> str:
    """Write "sitting and reading, holding a book", or nothing."""
    posture = "lying down" if person.posture == "lying" else person.posture
    acts = listed([act for act in (posture, *person.does) if act])
    held = listed([with_article(name) for name in person.holds])
    return ", ".join(filter(None, [acts, held and f"holding {held}"]))


def tell_change(change: Change) -> str:
    """Write one sentence."""
    thing = named(change.thing)
    if change.verb not in ("put down", "taken away", "handed over"):
        return capital(f"{thing} {'fell down' if change.verb == 'fell' else change.verb}.")
    to = f" to {named(change.to)}" if change.to else ""
    if not change.by:
        return capital(f"{thing} was {change.verb}{to}.")
    verb = "took away" if change.verb == "taken away" else change.verb
    return capital(f"{named(change.by)} {verb} {thing}{to}.")


def _tell_person(person: Thing) -> str:
    acts = doing(person)
    return capital(f"{named(person)} is {acts}." if acts else f"{named(person)}.")


def _tell_group(name: str, things: Sequence[Thing]) -> str:
    """Write "A red cup.", or "3 cups: 2 red cups and a blue cup."."""
    if len(things) == 1:
        return capital(f"{named(things[0])}.")
    colours = Counter(thing.colour for thing in things if name != PERSON)
    if len(colours) <= 1:
        return f"{len(things)} " + f"{next(iter(colours), '')} {plural(name)}.".strip()
    parts = [
        with_article(f"{colour} {name}") if count == 1 else f"{count} {colour} {plural(name)}"
        for colour, count in colours.most_common()
        if colour
    ]
    return f"{len(things)} {plural(name)}, with {listed(parts)}."


def quoted(text: str) -> str:
    """Quote writing. Its own quotation marks must not end ours."""
    return "“" + text.replace("“", '"').replace("”", '"') + "”"


def _tell_writing(writing: Sequence[Writing]) -> list[str]:
    lines: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for one in writing:
        lines[one.kind, one.on].append(quoted(one.text))
    return [
        f"{_WRITING[kind]}{f' on {with_article(on)}' if on else ''} says {', '.join(said)}."
        for (kind, on), said in lines.items()
    ]


def tell(facts: Facts) -> str:
    """Write an observation's text: the caption, what changed, who and what is there, and writing.

    Each kind of thing has a sentence of its own, so that no colour is taken for another's.
    """
    groups: defaultdict[str, list[Thing]] = defaultdict(list)
    for thing in facts.things:
        groups[thing.name].append(thing)
    people = groups.pop(PERSON, [])
    told = [facts.caption, *map(tell_change, facts.changes)]
    if len(people) > 1:
        told.append(_tell_group(PERSON, people))
    told += [_tell_person(one) for one in people if len(people) == 1 or one.wears or doing(one)]
    told += [_tell_group(name, things) for name, things in groups.items()]
    return " ".join(dict.fromkeys(filter(None, [*told, *_tell_writing(facts.writing)])))


def prose(seen: Observation) -> str:
    """Give the part of an observation's text that its facts do not tell."""
    if seen.kind == "look" or not (facts := facts_of(seen)):
        return seen.text
    is_told = (facts.caption and seen.text.startswith(facts.caption)) or seen.text == tell(facts)
    return facts.caption if is_told else seen.text


def _label(thing: Thing) -> str:
    return named(thing).removeprefix("a ").removeprefix("an ")


def marks(
    things: Sequence[Thing] = (), changes: Sequence[Change] = (), writing: Sequence[Writing] = ()
) -> list[Mark]:
    """Label those that have a box. What has gone is marked where it was."""
    labelled = [(_label(thing), thing.box) for thing in things]
    for change in changes:
        labelled.append((f"{_label(change.thing)}, {change.verb}", change.thing.box))
        labelled += [(_label(person), person.box) for person in (change.by, change.to) if person]
    labelled += [(quoted(line.text), line.box) for line in writing]
    return [Mark(label, box) for label, box in labelled if box]
