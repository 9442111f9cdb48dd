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
