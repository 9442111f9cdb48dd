"""Finds the mentions of what facts show."""

from egomas_ros.answering.scene import Sought
from egomas_ros.answering.timeline.matching.facts.sightings import Finder, as_mentions
from egomas_ros.answering.timeline.matching.found import Found


def sighted(finder: Finder, sought: Sought, only: str) -> Found:
    """Give them by time."""
    return Found(as_mentions(finder.find(sought)))
