"""Records in other words, with stand-ins for the models; and a backlog."""

from types import SimpleNamespace

import numpy as np
import pytest
from support.memories import seen

from egomas_ros.alerts import checking
from egomas_ros.answering.standing import deciding
from egomas_ros.answering.standing.context import WatchContext
from egomas_ros.memory.alerts.writing import remove_watch
from egomas_ros.models.local.encoders import Verdict

ALIKE, SAME, OWN = "Petrol glistens.", "Oil pools under the van.", "A leak is repaired."
SUPPORT = {ALIKE: 0.95, SAME: 0.999, OWN: 0.0}


@pytest.fixture(autouse=True)
def models(monkeypatch):
    def vectors(self, texts):
        return np.array([[0.0, 1.0] if "mug" in text else [1.0, 0.0] for text in texts])

    def judge(self, pairs):
        return [Verdict(SUPPORT.get(premise, 0.5), 0.0) for premise, _ in pairs]

    for name, value in (("understands", True), ("vectors", vectors), ("judge", judge)):
        monkeypatch.setattr(WatchContext, name, value)


def test_the_judge_decides(site):
    site.watch("Tell me if there is a leak")
    texts = [ALIKE, SAME, OWN, "There is no oil leak.", "A red mug."]
    assert [one.text for one in site.store(*(seen(n * 9000, t) for n, t in enumerate(texts)))] == [
        SAME
    ]


def test_a_sure_planner_overrules_the_judge_but_is_not_always_asked(site, monkeypatch):
    asked, texts = [], [f"A puddle of {n} litres spreads." for n in range(5)]

    def likelihoods(lesson, given, answers):
        asked.extend(given)
        return [(0.0, -5.0)]

    planner = SimpleNamespace(name="sure", likelihoods=likelihoods)
    monkeypatch.setattr(WatchContext, "rater", planner)
    monkeypatch.setattr(deciding, "_APPEALS", 2.0)
    for text in texts:
        monkeypatch.setitem(SUPPORT, text, 0.0)
    site.watch("Tell me if there is a leak")
    assert len(site.store(*(seen(n * 9000, t) for n, t in enumerate(texts)))) == len(asked) == 2


def test_a_backlog_is_gone_through_by_words_first(site, monkeypatch):
    monkeypatch.setattr(checking, "MOST_BY_MEANING", 50)
    site.watch("Tell me if there is a leak")
    site.writer.add([*map(seen, range(300)), seen(400, SAME), seen(9000, "There is a leak.")])
    checker, after, found, told = checking.Checker(site.memory, site.team), 0, [], []
    while after < site.memory.last_change():
        after = (checked := checker.next(after)).until
        found.append([match.sentence for _, match in checked.matches])
        told += checked.problems
    assert "by facts and words alone" in told[0]
    assert found[0] == ["There is a leak."] and SAME in found[-1]


def test_a_new_watch_does_not_wait_for_the_backlog_of_a_removed_one(site):
    old = site.watch("Tell me if there is a leak")
    site.writer.add(map(seen, range(300)))
    remove_watch(site.writer, old.id)
    site.watch("Tell me if there is smoke")
    assert checking.Checker(site.memory, site.team).next(0).until == site.memory.last_change()
