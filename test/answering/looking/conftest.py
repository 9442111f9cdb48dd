"""Robots with frames, in this process, and a memory that their looks reach."""

from dataclasses import replace

import pytest
from support.scenes import SceneModels, fill, quiet_team

from egomas_ros.answering.answerer import Answerer
from egomas_ros.looks import Report
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.perception.frames.store import FrameStore
from egomas_ros.perception.frames.worker import Looker
from egomas_ros.recordings.frames.source import LocalFrames
from egomas_ros.records import Observation, Request
from egomas_ros.times import SECOND

NINE = 1_704_099_600 * SECOND  # 2024-01-01 09:00 UTC.


class World:
    """`away` maps a robot to the number of orders that it takes before it vanishes."""

    def __init__(self, folder, films, records=(), **sections):
        team = quiet_team(**sections)
        self.models, self.learnt, self.orders, self.away = SceneModels(team), [], [], {}
        self.writer = MemoryWriter(folder / "m.db", team, holder="a test")
        self.lookers = {}
        for agent, frames in films.items():
            store = fill(FrameStore(folder / f"{agent}.db", 10**9), frames, NINE)
            self.lookers[agent] = Looker(agent, store, self.models, team, learn=self.learnt.append)
            self.add(agent, 0, len(frames), "A quiet building.")
        for record in records:
            self.add(*record)
        self.answerer = Answerer(
            self.writer.memory, team, models=self.models, access=lambda _: self
        )

    def add(self, agent, start, end, text, place=""):
        seen = Observation(agent, NINE + start * SECOND, NINE + end * SECOND, text)
        self.writer.add([replace(seen, place=place)])
        self.writer.sync_index()

    def agents(self):
        return list(self.lookers)

    def look(self, orders, cancelled):
        self.orders.append(orders)
        gone = [a for a in orders if sum(a in o for o in self.orders) > self.away.get(a, 1e9)]
        reports = LocalFrames(self.lookers).look(
            {a: orders[a] for a in orders if a not in gone}, cancelled
        )
        return reports | dict.fromkeys(gone, Report(problem="it went out of reach", away=True))

    def ask(self, question, on_stage=None, cancelled=None, **fields):
        request = Request(question=question, **fields)
        reply = self.answerer.ask(request, on_stage=on_stage, cancelled=cancelled)
        self.writer.add(self.learnt)
        self.writer.sync_index()
        return reply


@pytest.fixture
def make_world(tmp_path):
    worlds = []

    def make(films, *records, **sections):
        worlds.append(World(tmp_path, films, records, **sections))
        return worlds[-1]

    yield make
    for world in worlds:
        world.writer.close()
