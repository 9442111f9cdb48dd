"""One generation of the search index: tantivy over observations and events, and their words."""

import json
import mmap
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import tantivy

from egomas_ros.memory.corrections.table import changed_since
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.rows import INDEXED_TEXT
from egomas_ros.memory.tombstones import EXPIRED_BEFORE
from egomas_ros.text import words
from egomas_ros.text.words import STOPWORDS

Advance = Callable[[float, float], None]  # Told how much is done, and how much there is.

TABLES = ("observations", "events")
_BATCH = 20_000
_HEAP = 64_000_000


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    # Terms are made in Python, so that no process has to register a tokenizer.
    builder.add_text_field("text", tokenizer_name="whitespace")
    for name in ("key", "agent", "place", "kind"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in ("change", "start", "end", "agent_number"):
        builder.add_integer_field(name, fast=True, indexed=name == "change")
    return builder.build()


SCHEMA = _schema()

# Rows with one key replace those from earlier builds or revisions. An event's kind is its builder.
_NEWS = {
    "observations": f"""
        SELECT change, id, revision > 0, {INDEXED_TEXT}, agent, place, kind, start, "end"
        FROM observations WHERE change > ? ORDER BY change LIMIT ?""",
    "events": """
        SELECT change, builder || ':' || window_start, build > 1 AND change = (
                   SELECT min(change) FROM events
                   WHERE builder = e.builder AND window_start = e.window_start),
               what || ' ' || how || ' ' || "where" || ' ' || (
                   SELECT coalesce(group_concat(value, ' '), '') FROM json_each(who)),
               '', "where", builder, start, "end"
        FROM events AS e WHERE change > ? ORDER BY change LIMIT ?""",
}


def _is_intact(path: Path) -> bool:
    # A file ends in JSON that holds the CRC, then that JSON's length, then a magic number.
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        body = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
        crc = 0
        for at in range(0, body, 2**20):
            crc = zlib.crc32(file.read(min(2**20, body - at)), crc)
        footer = json.loads(data[body:-8]) if body >= 0 else None
    return isinstance(footer, dict) and footer.get("crc") == crc


def verify(folder: Path) -> None:
    """Raise `ValueError` if a file of a committed segment has changed."""
    meta = json.loads((folder / "meta.json").read_bytes())
    for segment in meta["segments"]:
        for path in folder.glob(segment["segment_id"].replace("-", "") + ".*"):
            try:
                # A writer may be in the middle of a new list of deletions.
                if path.suffix != ".del" and not _is_intact(path):
                    raise ValueError(f"{path.name} does not match its checksum")
            except FileNotFoundError:
                continue  # Merged away this moment. Opening the index finds any that it needs.


def _between(field: str, low: int, high: int) -> tantivy.Query:
    return tantivy.Query.range_query(SCHEMA, field, tantivy.FieldType.Integer, low, high)


def _older(key: str, change: int) -> tantivy.Query:
    parts = tantivy.Query.term_query(SCHEMA, "key", key, "basic"), _between("change", 0, change - 1)
    return tantivy.Query.boolean_query([(tantivy.Occur.Must, part) for part in parts])


def agent_number(name: str) -> int:
    """Give the number that stands for an agent in arrays of hits."""
    return zlib.crc32(name.encode())


def index_folder(memory: Memory) -> Path:
    """Give the folder that holds a memory's index generations."""
    return Path(f"{memory.path.resolve()}.index")


def generation_prefix(memory: Memory) -> str:
    """Give the start of the name of any generation that fits this memory and this version."""
    return f"{memory.setting('id')}-v{words.VERSION}-"


def current_generation(memory: Memory) -> Path | None:
    """Find the generation to read, if there is one that fits."""
    try:
        name = (index_folder(memory) / "CURRENT").read_text(errors="replace")
    except OSError:
        return None
    fits = name.startswith(generation_prefix(memory)) and Path(name).name == name
    return index_folder(memory) / name if fits else None


class Generation:
    """An index in a folder, or in RAM for none. Opening a damaged one raises `ValueError`."""

    def __init__(self, folder: Path | None, *, create: bool = False) -> None:
        self.folder = folder
        self.indexes: dict[str, tantivy.Index] = {}
        for table in TABLES:
            if folder is None:
                index = tantivy.Index(SCHEMA)
            elif create:
                (folder / table).mkdir(parents=True)
                (folder / "words").touch()
                index = tantivy.Index(SCHEMA, str(folder / table))
            else:
                index = tantivy.Index.open(str(folder / table))
            index.config_reader("manual")
            self.indexes[table] = index
        self._writers: dict[str, tantivy.IndexWriter] = {}
        self._words: dict[str, None] = {}
        self._words_read = self._expired_before = self._corrected = 0
        self.highest = dict.fromkeys(TABLES, 0)  # The change numbers that are searchable.
        self.reload()

    def reload(self) -> None:
        """Take in what another process has committed."""
        for table, index in self.indexes.items():
            index.reload()
            searcher: Any = index.searcher()
            news = _between("change", self.highest[table] + 1, 2**62)
            if hits := searcher.search(news, 1, False, "change").hits:
                self.highest[table] = searcher.fast_field_values("change", [hits[0][1]])[0]

    def vocabulary(self) -> list[str]:
        """List the observations' words as they were written, oldest first."""
        if self.folder:
            with (self.folder / "words").open("rb") as file:
                file.seek(self._words_read)
                whole_lines = file.read().rpartition(b"\n")[0]
            self._words_read += len(whole_lines)
            self._words.update(dict.fromkeys(whole_lines.decode(errors="replace").split()))
        return list(self._words)

    def follow(self, memory: Memory, advance: Advance | None = None) -> None:
        """Index what the memory has and this does not. Only the lock's holder may, on disk."""
        self._expire(memory.setting(EXPIRED_BEFORE) or 0)
        for table, sql in _NEWS.items():
            while batch := memory.db.execute(sql, [self.highest[table], _BATCH]).fetchall():
                seen = self._add(table, batch)
                if table == "observations":
                    self._learn(seen)
                self._commit(table)
                self.highest[table] = batch[-1][0]
                if advance:
                    advance(sum(self.highest.values()), sum(map(memory.last_change, TABLES)))
                if len(batch) < _BATCH:
                    break
        if outdated := self.outdated(memory):
            for query in outdated:
                self._writer("observations").delete_documents_by_query(query)
            self._commit("observations")

    def outdated(self, memory: Memory) -> list[tantivy.Query]:
        """Give queries for what it still holds of records as they were before a correction."""
        news, searcher = (
            changed_since(memory, self._corrected),
            self.indexes["observations"].searcher(),
        )
        queries = (_older(key, change) for change, key in news)
        held = [query for query in queries if searcher.search(query, 1, False).hits]
        if news and not held:
            self._corrected = news[-1][0]
        return held

    def _writer(self, table: str) -> tantivy.IndexWriter:
        if table not in self._writers:
            self._writers[table] = self.indexes[table].writer(_HEAP, 1)
        return self._writers[table]

    def _commit(self, table: str) -> None:
        self._writer(table).commit()
        self.indexes[table].reload()

    def _add(self, table: str, batch: Sequence[Any]) -> set[str]:
        writer, seen = self._writer(table), set[str]()
        for change, key, replaces, text, agent, place, kind, start, end in batch:
            if replaces:
                writer.delete_documents_by_term("key", key)
            kept = [word for word in words.words(text) if word not in STOPWORDS]
            seen.update(kept)
            fields = {"key": key, "agent": agent, "place": place, "kind": kind}
            fields |= {"change": change, "start": start, "end": end}
            fields["agent_number"] = agent_number(agent)
            fields["text"] = " ".join(map(words.stem, kept))
            writer.add_document(tantivy.Document.from_dict(fields, SCHEMA))
        return seen

    def _expire(self, before: int) -> None:
        if before > self._expired_before:
            for table in TABLES:
                self._writer(table).delete_documents_by_query(_between("start", 0, before - 1))
                self._commit(table)
            self._expired_before = before

    def _learn(self, seen: set[str]) -> None:
        new = sorted(word for word in seen if word not in self._words and word.isalpha())
        self._words.update(dict.fromkeys(new))
        if self.folder and new:
            with (self.folder / "words").open("a", encoding="utf-8") as file:
                file.write("\n".join(["", *new, ""]))

    def close(self) -> None:
        """Let merges finish, and free tantivy's own locks."""
        while self._writers:
            self._writers.popitem()[1].wait_merging_threads()
