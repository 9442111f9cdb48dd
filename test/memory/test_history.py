"""The log of questions, and how forgetting and retention reach it."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support.memories import at, files_with, seen, writing
from support.small_disk import SmallDisk, with_mounts

from egomas_ros.errors import InputError
from egomas_ros.memory.corrections.changes import correct, read_order
from egomas_ros.memory.history import keeping
from egomas_ros.memory.history.file import log_beside
from egomas_ros.memory.history.keeping import QuestionLog
from egomas_ros.memory.history.reading import history, kept_answer
from egomas_ros.memory.removal import forget
from egomas_ros.memory.removal.retention import expire
from egomas_ros.offline import Archive
from egomas_ros.records import Pose, Reply, Request, Scope
from egomas_ros.settings.memory import MemorySettings
from egomas_ros.settings.team import Team
from egomas_ros.times import DAY

TEAM = Team(models=dict.fromkeys(("embed", "read", "judge", "image_text")))
RECORDS = [
    seen(0, "A xylophone stands here.", "bo", place="ward", pose=Pose("map", 1, 2), id="x"),
    seen(86_400, "A red mug stands here.", place="hall", id="m"),
]


@pytest.fixture
def writer(tmp_path):
    with writing(tmp_path / "m" / "m.db") as opened:
        opened.add(RECORDS)
        opened.sync_index()
        yield opened


def ask(writer, question, reply=None, team=TEAM, **more):
    request = Request(question=question, door="test", **more)
    keep = QuestionLog(writer.memory.path, team).begin(request)
    with closing(Archive(writer.memory.path, team)) as archive:
        return keep(reply or archive.ask(request))


def forget_bo(writer):
    forget.remove(writer, Scope(agents=("bo",)), time.time_ns())
    forget.scrub(writer)


def test_answers_come_back_whole_and_are_listed_newest_first(writer):
    assert history(writer.memory) == []
    first, second = (ask(writer, f"Who saw a {thing}?") for thing in ("xylophone", "zebra"))
    kept = kept_answer(writer.memory, first.id)
    assert (kept.reply, kept.reply.evidence[0].pose) == (first, Pose("map", 1, 2))
    assert (kept.question, kept.door, kept.corrected) == ("Who saw a xylophone?", "test", False)

    def listed(*limit, **more):
        return [one.id for one in history(writer.memory, *limit, **more)]

    assert listed() == [second.id, first.id]
    assert listed(1) == listed(unanswered=True) == [second.id]
    assert listed(before=second.id) == [first.id]
    with pytest.raises(InputError, match="no answer"):
        kept_answer(writer.memory, "' OR 1 --\ud800")

    correct(writer, read_order("x", wrong=True))
    assert kept_answer(writer.memory, first.id).corrected


def test_nothing_is_written_when_it_is_off_or_the_request_is_read_only(writer):
    off = TEAM.changed(answering={"log": False})
    assert ask(writer, "Who saw a mug?", team=off).id == ""
    assert ask(writer, "Who saw a mug?", read_only=True).id == ""
    assert not log_beside(writer.memory.path).exists()


def test_many_may_write_at_once(writer):
    with ThreadPoolExecutor(4) as pool:
        ids = set(pool.map(lambda n: ask(writer, f"{n}?", Reply("answered", "")).id, range(12)))
    assert ids == {one.id for one in history(writer.memory)} and len(ids) == 12


def test_the_oldest_go_past_the_limit(writer, monkeypatch):
    monkeypatch.setattr(keeping, "MOST_BYTES", 100_000)
    ids = [ask(writer, "?", Reply("answered", "x" * 10_000)).id for _ in range(20)]
    left = [one.id for one in history(writer.memory)]
    assert left == ids[: -len(left) - 1 : -1] and 3 < len(left) < 11


def test_forget_withdraws_what_drew_on_the_records_and_no_more(writer):
    question = "Who saw a xylophone?"
    gone = [
        ask(writer, question),
        ask(writer, "What was there?", Reply("answered", "A xylophone.")),  # It cites nothing.
        ask(
            writer, "When?", Reply("not_observed", "", understood_as=question), previous=[question]
        ),
    ]
    stays = ask(writer, "Who saw a mug?", previous=[question])
    forget_bo(writer)
    assert files_with(writer.memory.path.parent, "xylophon") == []
    for reply in gone:
        kept = kept_answer(writer.memory, reply.id)
        assert (kept.withdrawn, kept.reply, kept.door) == (True, None, "test")
    assert kept_answer(writer.memory, stays.id).reply == stays


def test_the_products_own_words_in_a_forgotten_record_withdraw_nothing(writer):
    writer.add([seen(5, "The last match was recorded; the plan observed the rules.", "bo")])
    stay = [ask(writer, one) for one in ("Where is the mug?", "Who saw a mug?", "Who saw a zebra?")]
    uncited = [
        Reply("answered", "Two things.", method="timeline", value=["mug", "xylophone"]),
        Reply("answered", "A xylophone.", method="timeline"),
        Reply("not_observed", "No.", method="timeline", explanation="Read as “xylophone”."),
    ]
    for reply in uncited:
        ask(writer, "What was there?", reply)
    forget_bo(writer)
    assert [kept_answer(writer.memory, reply.id).reply for reply in stay] == stay
    assert files_with(writer.memory.path.parent, "xylophon") == []


def test_an_answer_that_a_forget_overtakes_is_logged_without_its_words(writer):
    keep = QuestionLog(writer.memory.path, TEAM).begin(Request(question="What was there?"))
    forget_bo(writer)
    assert kept_answer(writer.memory, keep(Reply("answered", "A xylophone.")).id).withdrawn


def test_retention_withdraws_answers_and_then_removes_the_questions(writer):
    old, new = (ask(writer, f"Who saw a {thing}?") for thing in ("xylophone", "mug"))
    expire(writer, MemorySettings(keep_days=1), at(86_400 + 3600))
    assert [(one.id, one.withdrawn) for one in history(writer.memory)] == (
        [(new.id, False), (old.id, True)]
    )
    assert log_beside(writer.memory.path).name not in files_with(writer.memory.path.parent, "xylo")
    later = time.time_ns() + 2 * DAY
    with writing(writer.memory.path.with_name("later.db")) as other:
        other.add([seen((later - at(0)) / 1e9)])
        ask(other, "Who saw a zebra?", Reply("not_observed", "No."))
        expire(other, MemorySettings(keep_days=1), later)
        assert history(other.memory) == []


def test_a_damaged_log_costs_no_answer_and_stops_no_forget(writer, caplog):
    (log := log_beside(writer.memory.path)).write_bytes(b"xylophone" * 1000)
    reply = ask(writer, "Who saw a mug?")
    assert (reply.status, reply.id, "not logged" in caplog.text) == ("answered", "", True)
    forget_bo(writer)
    assert not log.exists() and ask(writer, "Who saw a mug?").id


def test_one_damaged_entry_is_withdrawn_alone(writer):
    stays, spoilt = (ask(writer, f"Who saw a {thing}?") for thing in ("mug", "zebra"))
    log = log_beside(writer.memory.path)
    log.write_bytes(log.read_bytes().replace(b'zebra?"', b"zebra?!"))
    forget_bo(writer)
    listed = [(one.id, one.withdrawn) for one in history(writer.memory)]
    assert listed == [(spoilt.id, True), (stays.id, False)]


@with_mounts
def test_forget_reaches_it_on_a_full_disk(tmp_path):
    disk = SmallDisk(tmp_path / "disk", 16)
    with writing(disk.folder / "m.db") as writer:
        writer.add(RECORDS)
        writer.sync_index()
        stays, _ = (ask(writer, f"Who saw a {thing}?") for thing in ("mug", "xylophone"))
        disk.fill()
        forget_bo(writer)
        assert files_with(disk.folder, "xylophon") == []
        assert kept_answer(writer.memory, stays.id).reply == stays
