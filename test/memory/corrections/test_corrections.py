"""Records that are marked wrong, rewritten and put back."""

import gzip
import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from support.console_site import NO_MODELS, served
from support.footage import film, photo
from support.memories import at, files_with, found, seen, writing
from support.recorded import ColourModels, run_ingest
from support.sights import canteen

from egomas_ros.cli.main import build_app
from egomas_ros.correcting import Corrections
from egomas_ros.errors import InputError
from egomas_ros.memory.backup import back_up
from egomas_ros.memory.corrections import table
from egomas_ros.memory.corrections.changes import correct, read_order
from egomas_ros.memory.events.builders import without_a_model
from egomas_ros.memory.index.search import Search
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal import forget
from egomas_ros.memory.removal.retention import expire
from egomas_ros.offline import Archive
from egomas_ros.recordings.ingesting import build_events
from egomas_ros.records import Request, Scope
from egomas_ros.settings.memory import MemorySettings
from egomas_ros.settings.team import Team
from egomas_ros.times import DAY

ZEBRA = seen(10, "A zebra stands in the yard.", "bo", 5, place="yard", thumbnail=b"striped")
OKAPI = "An okapi stands in the yard."
OTHERS = [seen(0, place="hall"), seen(900, "A ladder leans on the wall.", place="hall")]
WAYS = pytest.mark.parametrize("way", [{"wrong": True}, {"text": OKAPI}], ids=str)


def fill(writer, observations):
    writer.add(observations)
    build_events(writer, without_a_model(writer.memory), lambda *_: None)
    writer.sync_index()


def mend(writer, key=ZEBRA.id, **way):
    return correct(writer, read_order(key, **way))[0]


def egomas(*arguments):
    build_app()(list(map(str, arguments)), standalone_mode=False)


@pytest.fixture
def writer(tmp_path):
    with writing(tmp_path / "m" / "m.db") as opened:
        fill(opened, [*OTHERS, ZEBRA])
        yield opened


def test_an_open_reader_follows_each_step_by_every_method(writer):
    archive = Archive(writer.memory.path, Team(models=NO_MODELS | {"plan": None}))
    search = Search(archive.resources.memory)

    def animals():
        search.refresh()
        by_method = [
            " ".join(e.text for e in archive.search(Request(question="zebra okapi", method=method)))
            for method in ("timeline", "bm25")
        ]
        texts = [*by_method, " ".join(event.what for event in writer.memory.events())]
        each = [{name for name in ("zebra", "okapi") if name in text} for text in texts]
        assert each == [{name for name in ("zebra", "okapi") if search.has([name], Scope())}] * 3
        return each[0]

    assert animals() == {"zebra"}
    made = mend(writer, text=OKAPI)
    assert animals() == {"okapi"}
    (cited,) = archive.ask(Request(question="Who saw an okapi?")).evidence
    assert (cited.id, cited.original, cited.corrected) == (ZEBRA.id, ZEBRA.text, made.changed)
    assert mend(writer, text=OKAPI) == made
    assert mend(writer, wrong=True).original == ZEBRA.text
    assert (animals(), writer.memory.count_observations()) == (set(), 2)
    mend(writer, undo=True)
    assert (animals(), table.latest(writer.memory, 9)) == ({"zebra"}, [])
    assert writer.memory.get([ZEBRA.id]) == [replace(ZEBRA, thumbnail=b"")]
    assert writer.memory.thumbnail(ZEBRA.id) == b"striped"


@pytest.mark.parametrize("way", [{"wrong": True}, {"text": "A person kneels by a toolbox."}])
def test_its_facts_no_longer_answer_until_it_is_put_back(tmp_path, way):
    with writing(tmp_path / "m.db") as writer:
        fill(writer, day := canteen())
        archive = Archive(writer.memory.path, Team(models=NO_MODELS | {"plan": None}))

        def falls():
            reply = archive.ask(Request(question="Did anyone fall?"))
            return reply.value is True, any("fell" in e.what for e in writer.memory.events())

        before = list(writer.memory.events())
        assert falls() == (True, True)
        mend(writer, day[8].id, **way)
        assert falls() == (False, False)
        if "text" in way:
            assert archive.ask(Request(question="Where is the toolbox?")).value == "canteen"
        mend(writer, day[8].id, undo=True)
        assert (falls(), list(writer.memory.events())) == ((True, True), before)


@WAYS
def test_a_resend_or_a_revision_neither_undoes_it_nor_is_rejected(writer, way):
    mend(writer, **way)
    longer = replace(ZEBRA, end=at(50), revision=1)
    receipt = writer.add([ZEBRA, longer, ZEBRA, replace(ZEBRA, agent="BO", id="")])
    writer.sync_index()
    assert (receipt.added, receipt.rejected, found(writer.memory, "zebra")) == (0, [], [])
    assert found(writer.memory, "okapi") == [OKAPI] * ("text" in way)
    assert writer.add([replace(ZEBRA, text="Another.")]).rejected
    assert next(table.as_received(writer.memory, Scope(agents=("bo",)))).text == ZEBRA.text
    mend(writer, undo=True)
    assert writer.memory.get([ZEBRA.id])[0].end == at(50)


@WAYS
def test_footage_that_is_ingested_again_is_not_captioned_anew(tmp_path, way):
    files = (
        film(tmp_path / "a 2026-03-10 12-00-00.mp4"),
        photo(tmp_path / "b 2026-03-10 13-00-00.jpg"),
    )
    _, first = run_ingest(path := tmp_path / "m.db", *files)
    for one in first:
        Corrections(path, Team()).make(one.id, **way)
    report, stored = run_ingest(path, *files, models=ColourModels(" again"))
    assert (len(first), report.added, report.problems.lines()) == (2, 0, [])
    assert [one.text for one in stored] == [OKAPI] * 2 * ("text" in way)


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_an_export_a_backup_and_a_rebuild_keep_it(tmp_path, form):
    day, log, copy = canteen(), tmp_path / f"log.{form}", tmp_path / "copy.db"
    with writing(first := tmp_path / "m.db") as writer:
        fill(writer, [*day, ZEBRA])
        made = [mend(writer, wrong=True), mend(writer, day[8].id, text="x" * 20_000)][::-1]
        back_up(writer.memory, tmp_path / "backup.db")
    egomas("export", log, "--memory", first)
    egomas("rebuild", "--memory", first)
    for path in (copy, copy, first):
        egomas("ingest", "--memory", path, "--time-zone", "UTC", log)
    for path in (first, copy, tmp_path / "backup.db"):
        with closing(Memory(path)) as memory:
            assert (table.latest(memory, 9), found(memory, "zebra")) == (made, [])
    # The export is older than this.
    egomas("correct", "--memory", copy, day[8].id, "--undo")
    egomas("ingest", "--memory", copy, log)
    with closing(Memory(copy)) as memory:
        assert list(memory.observations()) == day


@WAYS
@pytest.mark.parametrize("order", [{"agents": ["BO"]}, {"places": ["yard"]}, None], ids=str)
def test_forgetting_and_retention_take_both_texts(writer, way, order):
    mend(writer, **way)
    if order:
        scope = forget.scope_of(forget.Order(**order), writer.memory, Team(), at(9000))
        assert forget.count(writer.memory, scope) == 1
        assert forget.remove(writer, scope, at(9000)).observations == 1
        forget.scrub(writer)
    else:
        writer.add(seen(86_400 + n) for n in range(30))  # So that under a tenth expires.
        expire(writer, MemorySettings(keep_days=1), at(700) + DAY)
    assert writer.memory.count_observations() == (2 if order else 31)
    for trace in ("zebra", "okapi", "striped"):
        assert not files_with(writer.memory.path.parent, trace)
    assert writer.add([ZEBRA]).turned_away == 1


@pytest.mark.parametrize(
    ("key", "way", "cause"),
    [
        ("nope", {"wrong": True}, "has no record 'nope'"),
        (" ", {"wrong": True}, "give the record's id"),
        (ZEBRA.id, {}, "exactly one"),
        (ZEBRA.id, {"text": "a", "wrong": True}, "exactly one"),
        (ZEBRA.id, {"text": " "}, "is empty"),
        (ZEBRA.id, {"text": "a" * 20_001}, "longer than"),
        (ZEBRA.id, {"undo": True}, "has not been corrected"),
    ],
    ids=range(7),
)
def test_a_bad_order_is_refused(writer, key, way, cause):
    with pytest.raises(InputError, match=cause):
        mend(writer, key, **way)


def test_the_terminal_and_the_json_api(writer, capsys):
    writer.close()
    path = writer.memory.path
    egomas("correct", "--memory", path, ZEBRA.id, "--text", OKAPI)
    egomas("correct", "--memory", path, "--list")
    assert capsys.readouterr().out.count(f"Was: {ZEBRA.text}\n  Now: {OKAPI}") == 2
    egomas("search", "--memory", path, "--method", "bm25", "okapi")
    said = capsys.readouterr().out
    assert f"id {ZEBRA.id}" in said
    assert f"It said: {ZEBRA.text}" in said
    with served(path) as console:
        order = json.dumps({"id": ZEBRA.id, "wrong": True})
        send = ("POST", "/api/corrections", order)
        kind = {"Content_Type": "application/json"}
        assert console.send(*send, Origin="http://elsewhere.test", **kind).status == 403
        made = console.send(*send, **kind).json
        assert (made["state"], made["original"]) == ("wrong", ZEBRA.text)
        assert console.get("corrections").json["corrections"] == [made]
        assert console.get("corrections", id=[ZEBRA.id, "x"]).json["corrections"] == [made]
        assert console.get("observations", words="okapi").json["total"] == 0
        assert console.send("POST", "/api/corrections", '{"id": "x"}', **kind).status == 400


def test_an_older_memory_has_none_until_one_is_made(tmp_path):
    packed, path = Path(__file__).parents[2] / "formats" / "memory-1.db.gz", tmp_path / "m.db"
    path.write_bytes(gzip.decompress(packed.read_bytes()))
    corrections = Corrections(path, Team())
    assert corrections.all() == []
    with closing(Memory(path)) as memory:
        first = next(memory.observations(limit=1))
    assert [corrections.make(first.id, wrong=True)] == corrections.all()
