"""Facts are stored, found, refused, upgraded and removed with their observations."""

import gzip
import json
import sqlite3
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.memories import at, files_with, seen, writing
from support.recorded import run_ingest
from support.sights import change, thing, view

from egomas_ros.errors import InputError
from egomas_ros.facts import facts_of, read_facts
from egomas_ros.memory import rows
from egomas_ros.memory.backup import back_up
from egomas_ros.memory.fact_search import FactSearch
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal import forget
from egomas_ros.memory.removal.retention import expire
from egomas_ros.recordings.logs import writer as logs
from egomas_ros.records import Scope
from egomas_ros.settings.memory import MemorySettings

WALKER = thing("person", "p1", wears=("mauve anorak",), does=("juggling",))
ONE = view(0, WALKER, thing("ukulele"), changes=(change("arrived", WALKER, 0),))
TWO = view(700, thing("cup", "c1"), thing("kettle"), agent="bo")
THEIR_OWN = ["three", "[1]", '{"checked": true}']
ILL_FORMED = '{"things": ["cup"]}'


def holding(memory, *names, scope=Scope(), **more):  # noqa: B008
    return list(FactSearch(memory).holding([("thing", n) for n in names], scope, **more))


@pytest.fixture
def writer(tmp_path):
    with writing(tmp_path / "m.db") as opened:
        assert opened.add([TWO, ONE]).added == 2
        yield opened


def test_observations_are_found_by_their_facts(writer):
    memory, search = writer.memory, FactSearch(writer.memory)
    assert holding(memory, "cup", "kettle", "person") == [ONE, TWO]
    assert holding(memory, "cup", "person", newest_first=True) == [TWO, ONE]
    assert holding(memory, "cup", "person", scope=Scope(agents=("bo",))) == [TWO]
    assert search.names("thing") == ["cup", "kettle", "person", "ukulele"]
    assert (search.names("act"), search.names("change")) == (["juggling"], ["arrived"])
    writer.add([replace(ONE, end=at(50), revision=1)])
    assert [o.end for o in holding(memory, "person", scope=Scope(at(40)))] == [at(50)]


def test_a_search_reads_only_what_it_matches(writer):
    writer.add([view(n, thing("chair")) for n in range(1, 400)])
    steps = []
    writer.memory.db.conn.set_progress_handler(lambda: steps.append(1), 100)
    assert holding(writer.memory, "ukulele", scope=Scope(agents=("ada",))) == [ONE]
    assert len(FactSearch(writer.memory).names("thing")) == 5
    assert len(steps) < 10


def test_ill_formed_facts_are_rejected_and_other_uses_of_the_key_are_kept(writer):
    values = [*THEIR_OWN, '{"things": [{"name": "cup", "box": [0, 0, 2, 1]}]}', '{"things": [']
    receipt = writer.add([seen(n, extra={"facts": value}) for n, value in enumerate(values)])
    (_, box), (_, cut) = receipt.rejected
    assert receipt.added == 3
    assert "extra.facts: things[0].box: is not [left" in box
    assert "Invalid JSON" in cut


def test_no_word_is_left_of_what_is_forgotten_or_has_expired(writer, tmp_path):
    forget.remove(writer, Scope(agents=("ada",)), at(9000))
    forget.scrub(writer)
    assert [files_with(tmp_path, word) for word in ("ukulele", "anorak", "juggling")] == [[]] * 3
    assert holding(writer.memory, "cup") == [TWO]
    expire(writer, MemorySettings(keep_days=1), at(200_000))
    assert FactSearch(writer.memory).names("thing") == []


@pytest.mark.parametrize("write", [logs.write_json_lines, logs.write_csv])
def test_backups_and_exports_keep_facts(writer, tmp_path, write):
    back_up(writer.memory, tmp_path / "copy.db")
    log = tmp_path / ("log.csv" if write is logs.write_csv else "log.jsonl")
    with log.open("w", encoding="utf-8", newline="") as file:
        write(logs.log_records(writer.memory, Scope(), thumbnails=False), file)
    run_ingest(tmp_path / "again.db", log)
    for name in ("copy.db", "again.db"):
        assert holding(Memory(tmp_path / name), "person", "cup") == [ONE, TWO]


def test_the_first_format_is_read_before_during_and_after_its_upgrade(tmp_path):
    path, old = tmp_path / "m.db", Path(__file__).parents[1] / "formats/memory-1.db.gz"
    path.write_bytes(gzip.decompress(old.read_bytes()))
    odd = [seen(20 + n, extra={"facts": v}) for n, v in enumerate([*THEIR_OWN, ILL_FORMED])]
    with closing(sqlite3.connect(path)) as db, db:
        sql = f"INSERT INTO observations ({rows.OBSERVATION_COLUMNS}) VALUES (?{', ?' * 14})"
        db.executemany(sql, map(rows.observation_row, [ONE, *odd]))
    with closing(Memory(path)) as reader:
        assert holding(reader, "person") == [ONE]
        with (tmp_path / "old.jsonl").open("w") as file:
            logs.write_json_lines(logs.log_records(reader, Scope(), thumbnails=False), file)
        with writing(path, time_zone=None) as writer:
            writer.add([TWO])
            assert holding(reader, "person", "cup") == [ONE, TWO]
        assert reader.get([one.id for one in odd]) == odd
    again = {o.id: o.extra for o in run_ingest(tmp_path / "again.db", tmp_path / "old.jsonl")[1]}
    assert [again[one.id] for one in odd[:3]] == [one.extra for one in odd[:3]]
    assert again[odd[3].id] == {"unread_facts": ILL_FORMED}


def test_a_log_may_nest_its_facts(tmp_path):
    row = {"agent": "ada", "start": "2026-03-10T12:00Z", "text": "A cup."}
    row["extra"] = {"facts": {"things": [{"name": "cup"}]}}
    (tmp_path / "log.jsonl").write_text(json.dumps(row))
    (stored,) = run_ingest(tmp_path / "m.db", tmp_path / "log.jsonl")[1]
    assert facts_of(stored).things[0].name == "cup"


_KEYS = "things changes writing caption moved name box verb thing text since wears score"
_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(_KEYS.split()), inner, max_size=3)
    ),
    max_leaves=8,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(_JSON.map(json.dumps) | st.text())
def test_any_value_is_read_or_refused(written):
    with suppress(InputError):
        facts = read_facts({"facts": written})
        assert read_facts(facts.extra()) == facts
