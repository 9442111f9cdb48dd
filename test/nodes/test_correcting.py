"""Corrections through a real memory node, beside a running QA node."""

import pytest
from support.memories import seen
from support.ros_team import storer, wait_for

from egomas_ros.api import InputError, connect
from egomas_ros.correcting import Corrections

pytestmark = pytest.mark.ros


def test_a_running_team_follows_a_correction_at_once(make_team, monkeypatch):
    team = make_team()
    monkeypatch.setenv("ROS_DOMAIN_ID", str(team.domain))
    team.start("memory")
    team.start("qa")
    store, hen = storer(team), seen(0, "A hen.")
    assert store(hen, seen(5)).committed
    with connect(team=team.file, wait=60) as client:
        wait_for(lambda: client.ask("Who saw a hen?").status == "answered")

        made = client.correct(hen.id, text="A goose.")
        (cited,) = client.ask("Who saw a goose?").evidence
        assert (cited.original, cited.corrected) == ("A hen.", made.changed)
        assert (client.corrections(), store(hen).rejected) == ([made], [])
        assert client.ask("Who saw a hen?").status == "not_observed"
        with pytest.raises(InputError, match="has no record"):
            client.correct("nope", wrong=True)
        # Given the file, it finds the node that holds it.
        Corrections(team.settings.memory_file, team.settings).make(hen.id, undo=True)
        assert client.ask("Who saw a hen?").status == "answered"
