"""The index follows the memory, and is rebuilt whatever happens to it."""

import shutil
from dataclasses import replace

import pytest
from support.memories import at, found, merge, seen, writing

from egomas_ros.memory.index.generation import current_generation, index_folder
from egomas_ros.memory.index.search import Search, term
from egomas_ros.memory.index.writer import open_generation
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Scope


def documents(memory, table):
    return open_generation(memory).indexes[table].searcher().num_docs


def test_revisions_and_rebuilt_windows_replace_what_was_indexed(tmp_path):
    with writing(tmp_path / "m.db") as writer:
        search, mug = Search(writer.memory), seen(0)
        for batch in ([mug, seen(1, "A ladder.")], [replace(mug, revision=1, end=at(90))]):
            writer.add(batch)
            merge(writer)
            writer.sync_index()
        search.refresh()
        assert search.count(term("mug"), Scope(since=at(80))) == 1
        assert documents(writer.memory, "observations") == documents(writer.memory, "events") == 2


def test_an_index_that_is_behind_resumes(tmp_path):
    with writing(path := tmp_path / "m.db") as writer:
        writer.add([seen(0)])
    folder = index_folder(memory := Memory(path))
    shutil.copytree(folder, tmp_path / "early")
    with writing(path) as writer:
        writer.add([seen(1, "A blue mug.")])
    generation = current_generation(memory)
    shutil.rmtree(folder)
    (tmp_path / "early").rename(folder)
    assert found(memory, "mugs") == ["A blue mug.", "A red mug."]
    writing(path).close()
    assert current_generation(memory) == generation
    assert documents(memory, "observations") == 2


def one(generation, pattern):
    return next((generation / "observations").glob(pattern))


def flip_a_byte(generation):
    data = bytearray((path := one(generation, "*.idx")).read_bytes())
    data[9] ^= 0xFF
    path.write_bytes(data)


DAMAGE = {
    "deleted": lambda generation: shutil.rmtree(generation.parent),
    "a file missing": lambda generation: one(generation, "*.term").unlink(),
    "a file emptied": lambda generation: one(generation, "*.fast").write_bytes(b""),
    "a file of zeros": lambda generation: one(generation, "*.pos").write_bytes(bytes(300)),
    "a byte changed": flip_a_byte,
    "bad metadata": lambda generation: one(generation, "meta.json").write_text("{"),
    "no words": lambda generation: (generation / "words").unlink(),
    "a bad pointer": lambda generation: (generation.parent / "CURRENT").write_bytes(b"\xff/.."),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_is_read_around_and_rebuilt(tmp_path, damage):
    with writing(path := tmp_path / "m.db") as writer:
        writer.add([seen(0), seen(1, "A ladder.")])
    DAMAGE[damage](current_generation(memory := Memory(path)))
    assert open_generation(memory) is None
    assert found(memory, "mug") == ["A red mug."]
    writing(path).close()
    assert documents(memory, "observations") == 2
    assert [p for p in index_folder(memory).iterdir() if p.is_dir()] == [current_generation(memory)]


def test_readers_follow_an_index_that_is_deleted_under_the_writer(tmp_path):
    with writing(tmp_path / "m.db") as writer:
        writer.add([seen(0)])
        writer.sync_index()
        search = Search(writer.memory)
        shutil.rmtree(index_folder(writer.memory))
        writer.add([seen(1, "A blue mug.")])
        writer.sync_index()
        search.refresh()
        assert search.count(term("mug"), Scope()) == documents(writer.memory, "observations") == 2


def test_the_index_of_a_later_state_is_not_used_for_an_earlier_file(tmp_path):
    with writing(path := tmp_path / "m.db") as writer:
        writer.add([seen(0)])
    earlier = path.read_bytes()
    with writing(path) as writer:
        writer.add([seen(1, "A ladder.")])
    path.write_bytes(earlier)
    with writing(path) as writer:
        writer.add([seen(2, "A kettle.")])
    assert (found(Memory(path), "ladder"), found(Memory(path), "kettle")) == ([], ["A kettle."])
