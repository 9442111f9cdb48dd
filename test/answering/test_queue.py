"""The queue of questions."""

import threading

import pytest
from support.memories import seen, writing
from support.ros_team import wait_for

from egomas_ros.answering.queue import QuestionQueue
from egomas_ros.offline import TeamArchive
from egomas_ros.records import Request
from egomas_ros.settings.team import Team

NO_MODELS = dict.fromkeys(("embed", "read", "judge", "image_text"))


def test_eight_at_once_are_answered_and_the_ninth_is_refused_without_waiting(tmp_path):
    things = ["mug", "ladder", "kettle", "broom", "crate", "drill", "hose", "lamp"]
    with writing(tmp_path / "memory.db") as writer:
        writer.add(seen(n, f"A {thing}.") for n, thing in enumerate(things))
    answering = {"workers": 2, "queue": 6}
    go = threading.Event()

    def clock():
        go.wait()
        return 0

    team = Team(data_dir=tmp_path, answering=answering, models=NO_MODELS)
    queue = QuestionQueue(team.answering, TeamArchive(team, clock).answer)
    asked = [queue.take(Request(question=f"Who saw the {thing}?")) for thing in things]
    refused = queue.take(Request(question="And me?")).reply
    assert (refused.status, "Too many" in refused.answer) == ("unavailable", True)
    assert not any(question.reply for question in asked)
    go.set()
    wait_for(lambda: all(question.reply for question in asked))
    assert [q.reply.evidence[0].text for q in asked] == [f"A {thing}." for thing in things]


def test_a_memory_that_is_slow_to_be_made_is_opened_in_the_end(tmp_path):
    (tmp_path / "memory.db").touch()
    archive = TeamArchive(Team(data_dir=tmp_path, models=NO_MODELS), lambda: 0)
    wait_for(lambda: archive.problem)
    with writing(tmp_path / "memory.db") as writer:
        writer.add([seen(0, "A mug.")])
    wait_for(lambda: archive.opened and not archive.problem, 20)


@pytest.mark.parametrize("usual", ["timeline", "egomas"])
def test_only_the_teams_own_method_can_put_the_node_in_error(tmp_path, usual):
    with writing(tmp_path / "memory.db") as writer:
        writer.add([seen(0, "A mug.")])
    team = Team(data_dir=tmp_path, models=NO_MODELS, answering={"method": usual})
    archive = TeamArchive(team, lambda: 0)
    queue = QuestionQueue(team.answering, archive.answer)
    question = queue.take(Request(question="Who saw the mug?", method="egomas"))
    assert wait_for(lambda: question.reply).status == "unavailable"
    assert bool(archive.problem) == (usual == "egomas")
