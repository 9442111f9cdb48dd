"""A memory with watches, checked in this process and with no model."""

import pytest
from support.memories import writing

from egomas_ros.alerts import showing
from egomas_ros.alerts.changes import add
from egomas_ros.alerts.checking import catch_up
from egomas_ros.settings.team import Team
from egomas_ros.watches import WatchRequest


class Site:
    def __init__(self, writer):
        self.writer, self.memory = writer, writer.memory
        self.settle()

    def settle(self, **settings):
        self.team = Team(models=dict.fromkeys(("embed", "judge", "read")), **settings)

    def watch(self, text, **limits):
        return add(self.writer, self.team, WatchRequest(text=text, **limits))

    def store(self, *observations):
        """Store and check them, and give all the alerts in the order of their raising."""
        self.writer.add(observations)
        catch_up(self.writer, self.team)
        return showing.page(self.memory, 200).alerts[::-1]


@pytest.fixture
def site(tmp_path):
    with writing(tmp_path / "m" / "m.db") as writer:
        yield Site(writer)
