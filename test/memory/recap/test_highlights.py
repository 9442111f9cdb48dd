"""Choosing what stood out."""

import pytest
from support.memories import seen, writing

from egomas_ros.memory.index.search import Search
from egomas_ros.memory.recap.highlights import Candidate, Highlights
from egomas_ros.records import Scope

ROUTINE, SPILL, FIRE = "The floor is clear.", "Oil spills by the gate.", "A bin catches fire."


@pytest.fixture
def highlights(tmp_path):
    with writing(tmp_path / "m.db") as writer:
        writer.add(seen(n, text) for n, text in enumerate([*[ROUTINE] * 9, SPILL, FIRE]))
        writer.sync_index()
        yield Highlights(Search(writer.memory), Scope())


def offered(*texts, story=None):
    return [Candidate(text, text, n, ("ada",), story or n) for n, text in enumerate(texts)]


def test_the_unusual_is_chosen_once(highlights):
    assert sorted(highlights.choose(offered(ROUTINE, FIRE, SPILL, FIRE), 2)) == [FIRE, SPILL]


def test_a_story_is_told_once(highlights):
    assert highlights.choose(offered(ROUTINE, FIRE, story="one"), 2) == [FIRE]


def test_a_later_choice_leaves_out_what_is_like_an_earlier_one(highlights):
    highlights.choose(offered(FIRE), 1)
    assert highlights.choose(offered("A blue bin catches fire.", ROUTINE), 2) == [ROUTINE]


def test_a_rare_sight_that_is_told_is_told_from_each_place(highlights):
    two = [Candidate(place, FIRE, 0, ("ada",), "one", place=place) for place in "aab"]
    assert highlights.choose(two, 1) == ["a", "b"]
