"""The memory file's tables, as numbered migrations, and how the file is opened."""

import sqlite3
from pathlib import Path

from sqlite_utils import Database

from egomas_ros import sqlite
from egomas_ros.errors import InputError
from egomas_ros.memory import fact_rows
from egomas_ros.records import name_key

_MIGRATIONS = (
    """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
    -- `change` rises with every insert and revision, and is never used twice.
    CREATE TABLE observations (
        change INTEGER PRIMARY KEY AUTOINCREMENT,
        agent TEXT NOT NULL, start INTEGER NOT NULL, "end" INTEGER NOT NULL, text TEXT NOT NULL,
        kind TEXT NOT NULL, speaker TEXT NOT NULL, place TEXT NOT NULL, camera TEXT NOT NULL,
        id TEXT NOT NULL UNIQUE, revision INTEGER NOT NULL, pose TEXT, run_id TEXT NOT NULL,
        frame TEXT NOT NULL, model TEXT NOT NULL, extra TEXT
    );
    CREATE INDEX observations_by_time ON observations (start);
    CREATE INDEX observations_by_agent ON observations (agent, start);
    CREATE TABLE thumbnails (id TEXT PRIMARY KEY, jpeg BLOB NOT NULL);
    CREATE TABLE agents (
        name TEXT PRIMARY KEY, observations INTEGER NOT NULL DEFAULT 0,
        first INTEGER, last INTEGER, longest INTEGER NOT NULL DEFAULT 0,
        heartbeat TEXT, heard INTEGER,
        -- The number of the last tombstone that the robot has carried out.
        forgotten INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE kinds (name TEXT PRIMARY KEY, observations INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE places (name TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE gaps (
        agent TEXT NOT NULL, start INTEGER NOT NULL, "end" INTEGER NOT NULL, reason TEXT NOT NULL,
        PRIMARY KEY (agent, start)
    );
    -- A window's events are out of date while its `change` is above that of its build.
    CREATE TABLE windows (start INTEGER PRIMARY KEY, change INTEGER NOT NULL);
    CREATE TABLE builds (
        builder TEXT NOT NULL, window_start INTEGER NOT NULL, change INTEGER NOT NULL,
        build INTEGER NOT NULL, provisional INTEGER NOT NULL, events INTEGER NOT NULL,
        PRIMARY KEY (builder, window_start)
    );
    CREATE TABLE events (
        change INTEGER PRIMARY KEY AUTOINCREMENT,
        start INTEGER NOT NULL, "end" INTEGER NOT NULL, what TEXT NOT NULL, "where" TEXT NOT NULL,
        who TEXT NOT NULL, how TEXT NOT NULL, agents TEXT NOT NULL, observation_ids TEXT NOT NULL,
        model TEXT NOT NULL, id TEXT NOT NULL, builder TEXT NOT NULL,
        window_start INTEGER NOT NULL, build INTEGER NOT NULL
    );
    CREATE INDEX events_by_window ON events (builder, window_start);
    -- What was forgotten, as the fields of a scope. The lists are JSON.
    CREATE TABLE tombstones (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
        since INTEGER NOT NULL, until INTEGER NOT NULL,
        agents TEXT NOT NULL, places TEXT NOT NULL, kinds TEXT NOT NULL
    );
    CREATE INDEX tombstones_by_time ON tombstones (until);
    """,
    """
    -- Which observations hold a fact: see `fact_rows`. `stamp` is the observation's start.
    CREATE TABLE facts (
        topic TEXT NOT NULL, name TEXT NOT NULL, stamp INTEGER NOT NULL, observation TEXT NOT NULL,
        PRIMARY KEY (topic, name, stamp, observation)
    ) WITHOUT ROWID;
    CREATE INDEX facts_by_time ON facts (stamp);
    """,
    """
    -- What was last done to a record, and then the record as it was received: see `corrections`.
    CREATE TABLE corrections (
        change INTEGER PRIMARY KEY, state TEXT NOT NULL, changed INTEGER NOT NULL,
        new_text TEXT NOT NULL,
        agent TEXT NOT NULL, start INTEGER NOT NULL, "end" INTEGER NOT NULL, text TEXT NOT NULL,
        kind TEXT NOT NULL, speaker TEXT NOT NULL, place TEXT NOT NULL, camera TEXT NOT NULL,
        id TEXT NOT NULL UNIQUE, revision INTEGER NOT NULL, pose TEXT, run_id TEXT NOT NULL,
        frame TEXT NOT NULL, model TEXT NOT NULL, extra TEXT
    );
    CREATE INDEX corrections_by_time ON corrections (start);
    -- See `alerts`. A watch is for the changes `after` one. `limits` and `plan` are JSON.
    CREATE TABLE watches (
        id TEXT NOT NULL UNIQUE, text TEXT NOT NULL, understood_as TEXT NOT NULL,
        limits TEXT NOT NULL, created INTEGER NOT NULL, plan TEXT NOT NULL, after INTEGER NOT NULL
    );
    -- `sentence` is its watch's. It is `in_doubt` from a correction until that has been checked.
    CREATE TABLE alerts (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, watch TEXT NOT NULL,
        sentence TEXT NOT NULL, raised INTEGER NOT NULL, late INTEGER NOT NULL,
        acknowledged INTEGER, withdrawn INTEGER NOT NULL DEFAULT 0,
        in_doubt INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX alerts_in_doubt ON alerts (id) WHERE in_doubt;
    -- One `stands` until its record is corrected.
    CREATE TABLE matches (
        watch TEXT NOT NULL, observation TEXT NOT NULL, agent TEXT NOT NULL, place TEXT NOT NULL,
        start INTEGER NOT NULL, "end" INTEGER NOT NULL, sentence TEXT NOT NULL, sure REAL NOT NULL,
        marks TEXT NOT NULL, shows INTEGER NOT NULL, reach INTEGER NOT NULL,
        carries INTEGER NOT NULL, who TEXT NOT NULL, alert TEXT NOT NULL,
        stands INTEGER NOT NULL DEFAULT 1, PRIMARY KEY (observation, watch)
    );
    CREATE INDEX matches_by_alert ON matches (alert, start);
    CREATE INDEX matches_by_place ON matches (watch, place, start);
    CREATE INDEX matches_by_time ON matches (watch, start);
    -- `due` rises with each news of an alert, and is zero once its receiver has heard.
    CREATE TABLE notices (
        alert TEXT NOT NULL, receiver TEXT NOT NULL, due INTEGER NOT NULL,
        PRIMARY KEY (alert, receiver)
    );
    CREATE INDEX notices_due ON notices (receiver) WHERE due;
    """,
)
CREATED = "created"  # In `meta`: this machine's time then. An older memory has none.
WITH_FACTS = 2  # The first format with that table.
WITH_CORRECTIONS = WITH_ALERTS = 3

FORMAT = sqlite.Format(
    "a memory",
    0x45474F4D,  # "EGOM"
    _MIGRATIONS,
    pragmas=(
        "journal_mode = WAL",
        # A robot forgets what is acknowledged, so a commit must outlast a power cut.
        "synchronous = FULL",
        "secure_delete = ON",
        # Ids fall all over their index, so a batch touches many pages.
        "cache_size = -64000",
        "wal_autocheckpoint = 8000",
        "journal_size_limit = 64000000",
        "temp_store = MEMORY",  # Temporary files would need room, and keep what was removed.
    ),
    auto_vacuum="INCREMENTAL",  # So that retention can give space back.
    timeout=10,
    reserve=2**21,
)


def open_to_read(path: Path) -> Database:
    """Open a memory that exists, so that nothing can change it. Any format will do."""
    if not path.is_file():
        raise InputError(f"there is no memory at {path}; make one with `egomas ingest`")
    sqlite.refuse_foreign_log(path)
    connection, version = sqlite.open_to_read(path, FORMAT)
    if version:
        connection.create_function("name_key", 1, name_key, deterministic=True)
        return Database(connection, execute_plugins=False)
    connection.close()
    raise InputError(f"{path} is not set up yet; `egomas ingest` or a memory node does that")


def open_to_write(path: Path, first_values: dict[str, object]) -> sqlite.File:
    """Open or create a memory and bring it up to date. The caller holds its lock."""

    def fill(connection: sqlite3.Connection) -> None:
        if not connection.execute("SELECT 1 FROM meta").fetchone():  # It is new.
            connection.executemany("INSERT INTO meta VALUES (?, ?)", first_values.items())
        if not connection.execute("SELECT 1 FROM facts").fetchone():  # Else it is filled already.
            fact_rows.add_stored(connection)

    sqlite.refuse_foreign_log(path)
    return sqlite.File(path, FORMAT, fill=fill)
