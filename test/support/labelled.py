"""A tiny memory, questions about it, and the command line run in this process."""

import json
import sys
from dataclasses import dataclass
from datetime import date

import yaml

from egomas_ros.cli.main import run as run_command
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import Observation
from egomas_ros.settings.team import Team
from egomas_ros.times import MINUTE, SECOND, Calendar, find_zone

CALENDAR = Calendar(find_zone("UTC"), date(2024, 1, 1))
NINE = CALENDAR.parse("2024-01-01T09:00:00")
THINGS = ("kettle", "ladder", "violin", "helmet", "basket", "lantern")
COLOURS = ("red", "green", "blue", "black", "white", "yellow")


def make_memory(path, *more):
    """Ada and Bo take turns to see a thing, every ten minutes from 09:00."""
    team = Team(time_zone="UTC", first_day=CALENDAR.first_day)
    with MemoryWriter(path, team, holder="test") as writer:
        for n, (thing, colour) in enumerate(zip(THINGS, COLOURS, strict=True)):
            start, text = NINE + 10 * n * MINUTE, f"A {colour} {thing} stands here."
            writer.add([Observation(("Ada", "Bo")[n % 2], start, start + 30 * SECOND, text)])
        writer.add(more)
    return path


def choice_questions():
    """One question for each thing, in MA-EgoQA's form. The first option is right once."""
    return [
        {
            "category": ("social_interaction", "theory_of_mind")[n % 2],
            "subcategory": "single_span",
            "question": f"What colour is the {thing}?",
            "options": list(COLOURS),
            "answer": COLOURS[n],
            "contexts": {f"DAY1_09{n}00000_09{n}50000": [("ADA", "BO")[n % 2]]},
        }
        for n, thing in enumerate(THINGS)
    ]


def write_lines(path, entries):
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return path


def write_team(path, server=None):
    """A team file with no local models, and `server` as its generative one."""
    models = dict.fromkeys(("embed", "read", "judge"))
    if server:
        models["generate"] = {"name": "fake", "url": server.url, "retries": 0}
    path.write_text(yaml.safe_dump({"models": models}))
    return path


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


def command_line(monkeypatch, capsys):
    """Give a function that runs `egomas` with some arguments."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["egomas", *map(str, arguments)])
        try:
            run_command()
        except SystemExit as stop:
            return Ran(stop.code or 0, *capsys.readouterr())
        raise AssertionError("the command did not exit")

    return run
