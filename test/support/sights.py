"""Observations with facts, as a camera's stages would make them."""

from support.memories import at, seen

from egomas_ros.facts import Change, Facts, Thing
from egomas_ros.text.telling import tell


def thing(name, track="", since=0, box=(0.4, 0.4, 0.6, 0.6), **more):
    """A thing, followed from so many seconds after noon if it has a track."""
    return Thing(name=name, track=track, since=at(since) if track else 0, box=box, **more)


def change(verb, one, seconds, **more):
    return Change(verb=verb, thing=one, at=at(seconds), **more)


def view(seconds, *things, agent="ada", lasts=0, place="", **more):
    """A checked observation of some things. `more` holds the other fields of its facts."""
    facts = Facts(things=things, **more)
    return seen(seconds, tell(facts) or "Nothing.", agent, lasts, place=place, extra=facts.extra())


TABLE = thing("table", "t", box=(0.1, 0.5, 0.9, 1), colour="brown")
BOTTLES = [
    thing("bottle", f"b{n}", box=(x, 0.35, x + 0.1, 0.6), colour=colour)
    for n, (x, colour) in enumerate([(0.2, "green"), (0.45, "green"), (0.7, "blue")])
]


def _person(track, since, colour, **more):
    return thing("person", track, since, (0.3, 0.1, 0.6, 0.9), colour=colour, **more)


def canteen(agent="ada", late=0):
    """A camera at rest sees three people make four visits. One takes a bottle, and one falls."""

    def own(one):
        return one.model_copy(update={"track": f"{agent}/{one.track}"})

    def step(seconds, lasts, people, bottles, *changes):
        made = tuple(
            change(verb, own(one), when + late, by=by and own(by))
            for verb, one, when, by in changes
        )
        things = map(own, [*people, *bottles, TABLE])
        return view(
            seconds + late, *things, agent=agent, lasts=lasts, place="canteen", changes=made
        )

    red, black, white = (
        _person("r", 10, "red"),
        _person("k", 60, "black"),
        _person("w", 120, "white"),
    )
    again = _person("r", 200, "red")
    reading = _person("r", 10, "red", wears=("red shirt",), holds=("book",), does=("reading",))
    dressed = _person("k", 60, "black", wears=("black jacket", "blue jeans"), posture="standing")
    lying, two = _person("w", 120, "white", posture="lying"), BOTTLES[:2]
    return [
        step(0, 10, [], BOTTLES),
        step(10, 5, [red], BOTTLES, ("arrived", red, 10, None)),
        step(15, 16, [reading], BOTTLES),
        step(31, 29, [], BOTTLES, ("left", red, 30, None)),
        step(60, 10, [black], BOTTLES, ("arrived", black, 60, None)),
        step(70, 36, [dressed], two, ("taken away", BOTTLES[2], 69, black)),
        step(106, 14, [], two, ("left", black, 105, None)),
        step(120, 5, [white], two, ("arrived", white, 120, None)),
        step(125, 11, [lying], two, ("fell", lying, 125, None)),
        step(136, 64, [], two, ("left", white, 135, None)),
        step(200, 9, [again], two, ("arrived", again, 200, None)),
        step(209, 60, [], two, ("left", again, 208, None)),
    ]
