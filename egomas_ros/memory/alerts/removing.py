"""Makes alerts follow the records in the temporary table `doomed`, inside its transaction."""

import json
import sqlite3

from egomas_ros.memory.alerts.reading import MATCHES_REMOVED
from egomas_ros.memory.rows import among

_THEIRS = "observation IN (SELECT id FROM doomed)"


def doubt_matches(connection: sqlite3.Connection) -> None:
    """Set their matches aside. What a correction puts in a record's place is checked anew."""
    alerts = f"SELECT alert FROM matches WHERE {_THEIRS}"
    connection.execute(f"UPDATE alerts SET in_doubt = 1 WHERE id IN ({alerts})")
    connection.execute(f"UPDATE matches SET stands = 0 WHERE {_THEIRS}")


def remove_matches(connection: sqlite3.Connection) -> None:
    """Remove their matches for good, and the alerts that have no other."""
    run = connection.execute
    if not (found := run(f"SELECT DISTINCT alert FROM matches WHERE {_THEIRS}").fetchall()):
        return
    doubt_matches(connection)
    run(f"DELETE FROM matches WHERE {_THEIRS}")
    touched = [json.dumps([key for (key,) in found])]
    for table, key in (("alerts", "id"), ("notices", "alert")):
        is_left = f"EXISTS (SELECT 1 FROM matches WHERE matches.alert = {table}.{key})"
        run(f"DELETE FROM {table} WHERE {among(key)} AND NOT {is_left}", touched)
    sql = "INSERT INTO meta VALUES (?, 1) ON CONFLICT (key) DO UPDATE SET value = value + 1"
    run(sql, [MATCHES_REMOVED])
