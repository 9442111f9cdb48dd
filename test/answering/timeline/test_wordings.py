"""Records that are sorted as worded alike must be read alike."""

import random
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.memories import seen

from egomas_ros.answering.plan import Clause
from egomas_ros.answering.timeline.matching import wordings
from egomas_ros.answering.timeline.matching.literal import ClauseMatcher
from egomas_ros.memory.index.columns import BETWEEN

OPENINGS = """There is|There is no|There isn't|I see|I lift|I lifted|Bo lifts|I watch Bo lift|He
    says it is|She might lift|I look for|I look at|A poster of|A man without|A man with|A man
    takes|Two men lift|“Mind|Is there|Nobody lifts|I try to lift|I am going to lift|I mop by"""
THINGS = """a box|the box|a red box|a blue box|a red mat and a box|a box cutter|3 boxes|boxes|a
    toolbox|the open box|a mat. A box is|a café box"""
ENDINGS = ".|?| away.| by the wall.| but it is gone.| is missing.| is shut.| is red.| again."


def sorted_by_wording(clause, texts):
    matcher = ClauseMatcher(clause, {"bo": "Bo"})
    joined = BETWEEN.join(text.encode() for text in texts)
    return matcher, wordings.Wordings(matcher.wanted()).of(joined, np.zeros(len(texts), bool))


@pytest.mark.parametrize("slots", [4, 18])  # With few, most words have to share.
@pytest.mark.parametrize(
    "clause",
    [
        Clause("a box"),
        Clause("a red box"),
        Clause("lifted a box", verb="lifted"),
        Clause("the box open", subject="the box", is_state=True),
    ],
)
def test_one_wording_has_one_reading(clause, slots, monkeypatch):
    monkeypatch.setattr(wordings, "_SLOTS", slots)
    draw = random.Random(3)
    parts = [
        [draw.choice(some.split("|")) for some in (OPENINGS, THINGS, ENDINGS)] for _ in range(1500)
    ]
    texts = [" ".join("{} {}{}".format(*one).split()) for one in parts]
    matcher, keys = sorted_by_wording(clause, texts)
    readings = defaultdict(dict)
    for key, text in zip(keys.tolist(), texts, strict=True):
        found = matcher.match(seen(0, text))
        readings[key][tuple((m.manner, m.actor, m.is_deed, m.is_removal) for m in found)] = text
    assert [alike for alike in readings.values() if len(alike) > 1] == []


def test_words_that_change_nothing_make_no_new_wording():
    texts = [
        f"A {look} box is by the {spot}." for look in ("tall", "wet") for spot in ("bin", "mat")
    ]
    assert len(set(sorted_by_wording(Clause("a box"), texts)[1].tolist())) == 1


@given(st.lists(st.text(max_size=40) | st.just("no box"), min_size=1, max_size=6))
def test_a_texts_wording_does_not_depend_on_its_neighbours(texts):
    _, keys = sorted_by_wording(Clause("a box"), ["A box.", *texts, "A box."])
    assert (len(keys), keys[0]) == (len(texts) + 2, keys[-1])
