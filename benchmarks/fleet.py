"""An invented fleet's captions, in varied words. Any part can be made again from its number."""

from __future__ import annotations

import random
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

from egomas_ros.records import Observation, Pose
from egomas_ros.text.words import COLOURS
from egomas_ros.times import DAY, HOUR, MINUTE, SECOND

ROBOTS = 50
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


def observations(number: int) -> Iterator[Observation]:
    """Give one window. A place has a new scene every two minutes, which its robots all describe."""
    draw = random.Random(number)
    for step in range(20):
        if step % 4 == 0:
            scenes = [_scene(draw) for _ in PLACES]
            rooms = [draw.randrange(len(PLACES)) for _ in range(ROBOTS)]
        for robot, room in enumerate(rooms):
            start = window_start(number) + step * 30 * SECOND + robot * SECOND // 2
            text = draw.choice(_SENTENCES).format(**scenes[room])
            yield Observation(
                f"robot{robot + 1:02}",
                start,
                start + 5 * SECOND,
                text[0].upper() + text[1:],
                place=PLACES[room],
                pose=Pose(
                    "map", round(room * 10 + draw.random() * 9, 2), round(draw.random() * 9, 2)
                ),
            )
