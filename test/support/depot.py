"""An invented depot whose truth is known apart from its captions, for tests of `egomas quiz`."""

from dataclasses import dataclass
from itertools import product
from random import Random

from support.labelled import CALENDAR, NINE

from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import Observation
from egomas_ros.settings.team import Team
from egomas_ros.times import DAY, MINUTE, SECOND

AGENTS = ("Ada", "Bo", "Cyril", "Delphine", "Eve", "Fitzwilliam")
PLACES = ("yard", "dock", "canteen", "cold store", "workshop", "gate")
TOOLS = ("drill", "broom", "kettle", "torch", "spanner", "funnel", "mallet", "tape measure")
SIGHTS = ("fox", "red van", "blue van", "pigeon", "forklift", "bicycle", "tarpaulin")
SYLLABLES = ["".join(pair) for pair in product("bdgkmptvz", "aiou")]


@dataclass(frozen=True)
class Fact:
    """`what` is a tool that was handled, a sight, or the made-up word of a one-off job."""

    what: str
    agent: str
    place: str
    start: int


def depot():
    """Give the facts of five days, and the observations that tell them among misleading ones."""
    random, facts, observations = Random(1), [], []

    def record(what, agent, start, text, kind="caption"):
        place = random.choice(PLACES)
        observations.append(Observation(agent, start, start + 30 * SECOND, text, kind, place=place))
        if what:
            facts.append(Fact(what, agent, place, start))

    def word():
        return "".join(random.choices(SYLLABLES, k=random.randint(3, 6))) + "x"

    for day, slot in product(range(5), range(32)):
        start = NINE + day * DAY + slot * 20 * MINUTE
        one, two, three, four = random.sample(AGENTS, 4)
        for agent, verb in ((one, "polish"), (two, "repair")):
            job = word()
            record(job, agent, start, f"I {verb} the {job} with {word()}.")
        tool, sight = random.choice(TOOLS), random.choice(SIGHTS)
        if slot % 2:
            record(tool, three, start, f"I pick up the {tool}.")
        else:
            record(sight, three, start, f"A {sight} is by the wall.")
        record("", four, start, f"There is no {random.choice(SIGHTS)} here.")
        record("", four, start, f"I pick up the {random.choice(TOOLS)}.", kind="speech")
    return facts, observations


def make_depot(path):
    team = Team(time_zone="UTC", first_day=CALENDAR.first_day)
    with MemoryWriter(path, team, holder="test") as writer:
        writer.add(depot()[1])
    return path
