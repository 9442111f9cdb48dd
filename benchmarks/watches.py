"""Scores watches against labelled incidents: python benchmarks/watches.py SITE... [--team FILE]

A site is a folder with a `log.jsonl` or a `media` folder, and its labels are in
`benchmarks/data/watches/` under its name. Each line has a `watch`, and its `incidents`: for each,
the minutes (UTC) of the records that show it. Records in `arguable` minutes count neither way.
An alert is right if its first record is of an incident that has no alert yet. Any other is false.
"""

import argparse
import json
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

from egomas_ros.alerts.trying import try_watch
from egomas_ros.errors import InputError
from egomas_ros.memory.reader import Memory
from egomas_ros.models.loading import Models
from egomas_ros.recordings.ingesting import ingest, open_destination
from egomas_ros.settings.team import Team, load_team
from egomas_ros.text.terminal import say
from egomas_ros.watches import WatchRequest

LABELS = Path(__file__).parent / "data" / "watches"


def score(label: dict[str, Any], memory: Memory, team: Team, models: Models) -> list[str]:
    """Give a line for each incident and each false alert, which begins with the verdict."""
    watch, waiting, lines = label["watch"], list(label["incidents"]), []
    try:
        alerts = try_watch(memory, team, WatchRequest(text=watch), models=models).alerts
    except InputError as error:
        alerts, lines = (), [f"refused {watch}: {error}"]
    for alert in alerts:
        minute = alert.evidence[0].start[:16]
        if caught := next((one for one in waiting if minute in one), None):
            waiting.remove(caught)
        verdict = "arguable" if minute in label.get("arguable", ()) else "false"
        lines.append(f"{'caught' if caught else verdict} {watch}: {minute} {alert.text}")
    return lines + [f"missed {watch}: {incident[0]}" for incident in waiting]


def summary(name: str, tally: Counter[str]) -> str:
    """Give one row of the table."""
    incidents, alerts = tally["caught"] + tally["missed"], tally["caught"] + tally["false"]
    caught = f"{tally['caught']} of {incidents} ({tally['caught'] / max(incidents, 1):.0%})"
    false = f"{tally['false']} of {alerts} ({tally['false'] / max(alerts, 1):.0%})"
    return f"{name}: caught {caught}, false {false}, arguable {tally['arguable']}"


def main() -> None:
    """Print each site's figures, and their sum."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path)
    parser.add_argument("--team", type=Path)
    parser.add_argument("--labels", type=Path, default=LABELS)
    parser.add_argument("--keep", type=Path, help="a folder in which memories are kept and reused")
    parser.add_argument("--mistakes", action="store_true", help="list them")
    given = parser.parse_args()
    team = load_team(given.team).changed(time_zone="UTC")
    models, total = Models(team.models), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        for site in given.sites:
            if not (file := (given.keep or Path(scratch)) / f"{site.name}.db").exists():
                source = site / "media" if (site / "media").exists() else site / "log.jsonl"
                with open_destination(file, team) as writer:
                    ingest([source], writer, team, models=models)
            labels = (given.labels / f"{site.name}.jsonl").read_text().splitlines()
            with closing(Memory(file)) as memory:
                lines = [x for one in labels for x in score(json.loads(one), memory, team, models)]
            total += (tally := Counter(line.split()[0] for line in lines))
            wrong = [f"  {line}" for line in lines if not line.startswith(("caught", "arguable"))]
            say(summary(site.name, tally), *(wrong if given.mistakes else ()))
    say(summary("all", total))


if __name__ == "__main__":
    main()
