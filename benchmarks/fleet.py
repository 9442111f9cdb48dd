"""An invented fleet's records, in varied words. Any part can be made again from its number.

A fifth of the robots have a detector and tracks. The others write captions, notes and speech.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

from egomas_ros.facts import PERSON, Box, Change, Facts, Thing, Writing
from egomas_ros.records import Observation, Pose
from egomas_ros.text.telling import tell
from egomas_ros.text.words import COLOURS
from egomas_ros.times import DAY, HOUR, MINUTE, SECOND

ROBOTS, WATCHERS = 50, 10  # The last ones watch: their records have facts.
WINDOW = 10 * MINUTE
WINDOWS_A_DAY = 48  # Eight hours.
PER_WINDOW = ROBOTS * 20
FIRST_MORNING = 1_767_225_600 * SECOND + 8 * HOUR  # 2026-01-01 08:00 UTC.


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


# From common to rare.
THINGS = _listed("""
    box, pallet, trolley, chair, door, crate, forklift, table, bin, shelf, ladder, bag, cable,
    bottle, helmet, drum, cone, bucket, laptop, jacket, mop, scanner, toolbox, mug, hose,
    clipboard, barrel, tarpaulin, broom, glove, rope, lamp, printer, fan, parcel, sack, tyre,
    hammer, drill, wrench, bicycle, backpack, umbrella, kettle, radio, stool, mirror, rug,
    padlock, funnel, shovel, battery, heater, thermos, wheelbarrow, whiteboard, suitcase, torch,
    stapler, wallet, scarf, extinguisher, calculator, compressor, projector, generator, tripod,
    stretcher, scooter, magnet, chisel, apron, whistle, basket, candle, blanket, helmet lamp,
    anvil, guitar, trophy
""")
RARE_THINGS = _listed("accordion, canoe, telescope, parrot, trombone, snowboard, globe, harp")
PEOPLE = _listed("""
    a worker, a man, a woman, a driver, a cleaner, a visitor, two workers, someone, a technician,
    a guard, a courier, an inspector, a group of people, the supervisor
""")
ACTS = _listed("""
    carries, moves, pushes, lifts, inspects, cleans, drops, opens, closes, repairs, picks up,
    puts down, walks past, is loading, is wrapping, is counting, leans on, points at
""")
STATES = _listed("""
    large, small, empty, broken, dusty, wet, open, new, dented, heavy, plastic, metal, wooden,
    folded, stacked, torn, striped, rusty, tall, overturned
""")
SPOTS = _listed("""
    on the floor, by the window, against the wall, near the exit, in the corner, under a bench,
    next to a pillar, in the aisle, behind a barrier, beside the stairs, on a ramp
""")
PLACES = [
    f"{side} {room}"
    for side in _listed("north, south, east, west, upper")
    for room in _listed("dock, store, workshop, canteen, office, yard, corridor, lobby")
]
_SENTENCES = (
    "{person} {act} a {thing} {spot}.",
    "A {thing} stands {spot}, and {person} {act} a {other}.",
    "There is a {thing} {spot}. A {other} is next to it.",
    "The image shows a {thing} and a {other} {spot}.",
    "{spot}, {person} {act} the {thing}. The label on it reads {label}.",
    "I pass a {thing} {spot} while {person} {act} a {other}.",
    "A {thing} marked {label} has been left {spot}.",
    "{person} {act} a {thing}, then waits {spot} with a {other}.",
)
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
COMMONNESS = list(accumulate(1 / rank**1.2 for rank in range(1, len(THINGS) + 1)))
_LOOKS = [*sorted(COLOURS), *STATES]
_COLOURS = _listed("black, white, grey, blue, red, green, yellow, brown")
_FURNITURE = _listed("chair, chair, chair, table, table, bench, laptop, sofa, sink, clock")
_CARRIED = _listed("bottle, bottle, cup, cup, backpack, book, handbag, umbrella")
_TALK = (
    "Could you bring the {thing} over here?",
    "Mind the {thing}, it is {spot}.",
    "I need the {thing} before lunch.",
    "Who left the {thing} {spot}?",
)
DELIVERIES = 5  # In each window, by robots that made none in the 70 minutes before.
_ROUND = 432  # Windows, after which the rare incidents come again.
INCIDENTS = {
    17: "A fire has broken out, and thick smoke is rising from the flames.",
    200: "A pipe has burst, and water is flooding the room.",
    350: "The alarm went off.",
}


def window_start(number: int) -> int:
    """Give the start of the fleet's working window with this number."""
    day, within = divmod(number, WINDOWS_A_DAY)
    return FIRST_MORNING + day * DAY + within * WINDOW


@cache
def _label(number: int) -> str:
    return "".join(_SYLLABLES[number // 70**place % 70] for place in range(3)).upper()


def _scene(draw: random.Random) -> dict[str, str]:
    thing, other = draw.choices(THINGS, cum_weights=COMMONNESS, k=2)
    if draw.random() < 0.0004:
        thing = draw.choice(RARE_THINGS)
    return {
        "thing": f"{draw.choice(_LOOKS)} {thing}",
        "other": f"{draw.choice(_LOOKS)} {other}",
        "person": draw.choice(PEOPLE),
        "act": draw.choice(ACTS),
        "spot": draw.choice(SPOTS),
        "label": _label(int(60_000 ** draw.random())),  # The long tail of a real vocabulary.
    }


def _box(draw: random.Random, width: float, height: float) -> Box:
    left, top = draw.random() * (1 - width), draw.random() * (1 - height)
    return left, top, left + width, top + height


def _tracked(draw: random.Random, name: str, since: int, **more: object) -> Thing:
    return Thing(
        name=name,
        box=_box(draw, *((0.2, 0.7) if name == PERSON else (0.15, 0.2))),
        score=draw.uniform(0.6, 0.98),
        track=f"{draw.getrandbits(48):012x}",
        since=since,
        **{"colour": draw.choice(_COLOURS), **more},
    )


def _person(draw: random.Random, since: int) -> Thing:
    colour = draw.choice(_COLOURS)
    return _tracked(
        draw,
        PERSON,
        since,
        colour=colour,
        posture=draw.choice(["standing", "walking", "sitting"]),
        wears=(f"{colour} {draw.choice(['jacket', 'shirt', 'sweater'])}",),
        holds=(draw.choice(_CARRIED),) if draw.random() < 0.2 else (),
        does=(draw.choice(["reading", "drinking", "talking"]),) if draw.random() < 0.2 else (),
    )


def _watch(draw: random.Random, start: int) -> Iterator[Facts]:
    """Give four views from one stop. Whoever arrives has left by the last."""
    things = [_tracked(draw, name, start) for name in draw.sample(_FURNITURE, draw.randint(1, 3))]
    if draw.random() < 0.002:
        things.append(_tracked(draw, "cat", start))
    sign = (Writing(text="FIRST AID", box=_box(draw, 0.1, 0.05)),) if draw.random() < 0.01 else ()
    yield Facts(things=things, writing=sign, moved=True)
    visitor = _person(draw, start + 30 * SECOND) if draw.random() < 0.5 else None
    if not visitor:
        yield from [Facts(things=things, writing=sign)] * 3
        return
    arrived = Change(verb="arrived", thing=visitor, at=visitor.since)
    yield Facts(things=[*things, visitor], changes=[arrived], writing=sign)
    luck, changes = draw.random(), []
    if luck < 0.004:
        changes = [Change(verb="fell", thing=visitor, at=start + 58 * SECOND)]
    elif luck < 0.15:
        things = [*things, _tracked(draw, draw.choice(_CARRIED), start + 55 * SECOND)]
        changes = [Change(verb="put down", thing=things[-1], by=visitor)]
    yield Facts(things=[*things, visitor], changes=changes, writing=sign)
    left = Change(verb="left", thing=visitor, at=start + draw.randint(66, 88) * SECOND)
    yield Facts(things=things, changes=[left], writing=sign)


def _notes(number: int) -> dict[tuple[int, int], str]:
    """Give a window's notes, by step and robot."""
    writers = ROBOTS - WATCHERS
    notes = {
        (1 + 4 * turn, (number * DELIVERIES + turn) % writers): "I delivered a parcel."
        for turn in range(DELIVERIES)
    }
    notes[6, number % writers] = "I mopped up a puddle."
    notes[2, 0], notes[10, 0] = "The gate is open.", "The gate is closed."
    if incident := INCIDENTS.get(number % _ROUND):
        notes[11, 7] = incident
    return notes


def observations(number: int) -> Iterator[Observation]:
    """Give one window. A place has a new scene every two minutes, which its robots all describe."""
    draw, notes, views = random.Random(number), _notes(number), {}
    for step in range(20):
        if step % 4 == 0:
            scenes = [_scene(draw) for _ in PLACES]
            rooms = [draw.randrange(len(PLACES)) for _ in range(ROBOTS)]
            rooms[0] = PLACES.index("north yard")  # Where the gate is.
            rooms[-WATCHERS:] = draw.sample(range(len(PLACES)), WATCHERS)
        for robot, room in enumerate(rooms):
            start = window_start(number) + step * 30 * SECOND + robot * SECOND // 2
            text = draw.choice(_SENTENCES).format(**scenes[room])
            text, more = text[0].upper() + text[1:], {}
            if robot >= ROBOTS - WATCHERS:
                if step % 4 == 0:
                    views[robot] = _watch(draw, start)
                facts = next(views[robot]).model_copy(update={"caption": text})
                text, more = tell(facts), {"camera": "front", "extra": facts.extra()}
            elif (step, robot) in notes:
                text, more = notes[step, robot], {"kind": "note"}
            elif draw.random() < 0.02:
                speaker = draw.choice(["driver", "guard", "cleaner", "supervisor"])
                text = draw.choice(_TALK).format(**scenes[room])
                more = {"kind": "speech", "speaker": speaker}
            x, y = round(room * 10 + draw.random() * 9, 2), round(draw.random() * 9, 2)
            yield Observation(
                f"robot{robot + 1:02}",
                start,
                start + 5 * SECOND,
                text,
                place=PLACES[room],
                pose=Pose("map", x, y),
                **more,
            )
