"""Files that earlier versions wrote still open, and say the same."""

import gzip
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.memories import at, found, seen, set_aside, writing
from support.recorded import run_ingest

from egomas_ros.alerts import showing
from egomas_ros.alerts.changes import follow_up
from egomas_ros.memory import schema
from egomas_ros.memory.corrections.table import latest
from egomas_ros.memory.fact_search import FactSearch
from egomas_ros.memory.gaps import find_gaps
from egomas_ros.memory.history import file as questions
from egomas_ros.memory.history.reading import kept_answer
from egomas_ros.memory.reader import Memory
from egomas_ros.models import cache
from egomas_ros.models.cache import CachedGenerator
from egomas_ros.models.interfaces import Generation
from egomas_ros.perception import outbox
from egomas_ros.perception.frames import store
from egomas_ros.perception.frames.store import FrameStore, Kept
from egomas_ros.perception.outbox import Outbox
from egomas_ros.records import Observation, Pose, Scope
from egomas_ros.settings.models import ModelSettings
from egomas_ros.settings.team import Team

HERE = Path(__file__).parent
POSE = Pose("map", 1.5, -2.0)
FULL = Observation(
    *("ada", at(0) + 1, at(9), "A red mug.", "speech", "Ann", "hall", "left", "one", 2, POSE),
    *("r1", "f1", "m1", b"", {"key": "value"}),
)
PLAIN = seen(700, "A ladder.", "bo")
WITH_FACTS = seen(1300, "A kettle.", "bo", extra={"facts": '{"things":[{"name":"kettle"}]}'})
FORGOTTEN = seen(5, "A harp.", "cy")
FRAME = Kept("left", at(3), "scene", place="hall", pose=POSE, run_id="r1")


def stored(kind):
    return pytest.mark.parametrize("path", sorted(HERE.glob(f"{kind}-*")), indirect=True)


@pytest.fixture
def path(request, tmp_path):
    (copy := tmp_path / request.param.stem).write_bytes(gzip.decompress(request.param.read_bytes()))
    return copy


def test_every_format_has_its_file():
    stores = {"memory": schema, "outbox": outbox, "frames": store, "replies": cache}
    for kind, module in (stores | {"questions": questions}).items():
        last = len(module.FORMAT.migrations)
        assert all((HERE / f"{kind}-{n}.db.gz").exists() for n in range(1, last + 1))


@stored("memory")
def test_a_memory(path):
    with writing(path, time_zone=None) as writer:
        memory = writer.memory
        assert list(memory.observations(Scope(until=at(1999)))) in (
            [FULL, PLAIN],
            [FULL, PLAIN, WITH_FACTS],
        )
        assert (memory.thumbnail("one"), found(memory, "mug")) == (b"jpeg", ["A red mug."])
        assert [(e.what, e.who) for e in memory.events()] == [
            ("A red mug.", ("Ann",)),
            ("A ladder.", ("bo",)),
        ]
        assert memory.agents()[0].heartbeat.backlog == 2
        (gap,) = find_gaps(memory, Scope(at(100), at(300), agents=("ada",)))
        assert (gap.end, gap.reason) == ("2026-03-10T13:05:00+01:00", "it was paused")
        receipt = writer.add([FULL, FORGOTTEN, seen(800)])
        assert (receipt.repeated, receipt.turned_away, receipt.added) == (1, 1, 1)


@pytest.mark.parametrize("path", [HERE / "memory-3.db.gz"], indirect=True)
def test_corrections_watches_and_alerts(path):
    with writing(path, time_zone=None) as writer:
        memory = writer.memory
        assert [(one.state, one.original, one.text) for one in latest(memory, 5)] == [
            ("rewritten", "A hen.", "A duck."),
            ("wrong", "A ghost.", ""),
        ]
        assert [o.text for o in memory.observations(Scope(at(2000)))] == ["A puddle.", "A duck."]
        writer.add([seen(9000, "A puddle.")])
        follow_up(writer, Team(models=dict.fromkeys(("embed", "read", "judge", "image_text"))))
        new, old = showing.page(memory, 5, 0).alerts
        assert new.watch == old.watch == "Tell me if there is a puddle"
        assert (old.evidence[0].id, bool(old.acknowledged), new.acknowledged) == ("wet", True, "")


@stored("questions")
def test_a_log_of_questions(path):
    with writing(path.with_name("m.db")) as writer:
        path.rename(questions.log_beside(writer.memory.path))
        kept = kept_answer(writer.memory, "4a36f0eeb17deb26")
    assert (kept.door, kept.question, kept.answer) == ("ros", "Who saw a mug?", "Ada.")
    assert (kept.request.previous, kept.reply.evidence[0].pose) == (["Any cups?"], POSE)


def test_an_id_is_derived_as_it_always_was():
    assert PLAIN.id == "b22ff39524bc77085db5"


@stored("memory")
def test_a_memory_is_read_as_it_is(path):
    before = path.read_bytes()
    path.chmod(0o444)
    with closing(Memory(path)) as memory:
        assert list(memory.observations())[:2] == [FULL, PLAIN]
        assert found(memory, "mug") == ["A red mug."]
        held = list(FactSearch(memory).holding([("thing", "kettle")], Scope()))
        assert held == ([] if path.stem == "memory-1" else [WITH_FACTS])
    assert path.read_bytes() == before


@stored("outbox")
def test_an_outbox(path):
    with closing(Outbox(path)) as opened:
        assert list(opened.batch().values()) == [replace(FULL, thumbnail=b"jpeg")]
        assert (set_aside(opened), opened.last_tombstone) == ([(PLAIN, "wrong")], "stone")


@stored("frames")
def test_a_frame_store(path):
    with closing(FrameStore(path, 10**6)) as frames:
        assert (frames.frames(), frames.jpeg(FRAME)) == ([FRAME], b"jpeg")


@stored("replies")
def test_a_reply_cache(path):
    cached = CachedGenerator(SimpleNamespace(name="m"), ModelSettings(name="m"), path)
    assert cached.generate("Asked.") == Generation("Kept.", 3, 1)


@stored("export")
def test_an_export(path):
    assert run_ingest(path.with_name("m.db"), path)[1] == [FULL, PLAIN]
