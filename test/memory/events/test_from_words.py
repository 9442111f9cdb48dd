"""Events in the observations' own words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.memories import at, seen

from egomas_ros.memory.events import from_words
from egomas_ros.memory.events.from_words import WordEvents


def build(*observations):
    return WordEvents().build(observations, None).events


def test_two_robots_that_saw_one_thing_make_one_event():
    one = seen(0, "Then Maria carries a red toolbox. She limps.", place="hall")
    other = seen(20, "A woman carrying a red toolbox.", agent="bo", place="hall", lasts=5)
    (event,) = build(one, other)
    assert (event.start, event.end, event.where, event.who) == (at(0), at(25), "hall", ("Maria",))
    assert (event.agents, event.observation_ids) == (("ada", "bo"), (one.id, other.id))
    assert "red toolbox" in event.what


@pytest.mark.parametrize(
    "other",
    [
        seen(5, "A red mug on the table.", place="yard"),
        seen(400, "A red mug on the table.", place="hall"),
        seen(5, "A blue mug on the table.", place="hall"),
        seen(5, "There is no red mug on the table.", place="hall"),
        seen(5, "A forklift reverses.", place="hall"),
    ],
)
def test_another_place_time_colour_or_a_denial_is_another_event(other):
    assert len(build(seen(0, "A red mug on the table.", agent="bo", place="hall"), other)) == 2


def test_a_summary_counts_only_for_an_agent_with_nothing_first_hand():
    summaries = [seen(1, f"{name} swept.", agent=name, kind="summary") for name in ("ada", "bo")]
    assert [event.what for event in build(seen(0), *summaries)] == ["A red mug.", "bo swept."]


@given(st.lists(st.text("ab .!?\n我I", max_size=30).filter(str.strip), max_size=6))
def test_every_observation_is_in_one_event_and_every_word_is_a_quotation(texts):
    observations = {o.id: o for o in (seen(n, text) for n, text in enumerate(texts))}
    events = build(*observations.values())
    assert sorted(key for e in events for key in e.observation_ids) == sorted(observations)
    for event in events:
        for quoted in (event.what, event.how):
            assert any(quoted in observations[key].text for key in event.observation_ids)


@pytest.mark.parametrize("place", ["", "hall"])
def test_unlike_notes_are_not_compared_all_with_all(monkeypatch, place):
    compared, likeness = [], from_words._Sighting.likeness
    monkeypatch.setattr(
        from_words._Sighting, "likeness", lambda *a: compared.append(1) or likeness(*a)
    )
    notes = [seen(n / 20, f"Item a{n} b{n} c{n} d{n}.", place=place) for n in range(1000)]
    assert len(build(*notes, seen(60, "Item a5 b5 c5 d5.", place=place))) == 1000
    assert len(compared) < 30 * 1000
