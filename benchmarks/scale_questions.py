"""The questions that `scale.py` asks: every operation, on text and on facts, common and rare."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Asked:
    """`truth` is SQL for the rows that the reply's value must be. `says` must be in its answer."""

    operation: str
    question: str
    truth: str = ""
    says: str = ""


def _seen(word: str) -> str:
    return f"FROM observations WHERE kind != 'speech' AND text LIKE '% {word}%'"


def _noted(text: str) -> str:
    return f"FROM observations WHERE kind = 'note' AND text LIKE '{text}%'"


def _in_facts(topic: str, name: str) -> str:
    return f"FROM facts WHERE topic = '{topic}' AND name = '{name}'"


def _most(column: str, word: str) -> str:
    return f"""
        WITH each AS (SELECT {column} AS name, count(DISTINCT start / 60000000000) AS minutes
                      {_seen(word)} GROUP BY 1)
        SELECT name FROM each WHERE minutes = (SELECT max(minutes) FROM each)"""


def _time(end: str, where: str) -> str:
    return f"SELECT strftime('%Y-%m-%dT%H:%M:%S', {end} / 1000000000, 'unixepoch') {where}"


_YES, _NO = "SELECT 1", "SELECT 0"
_DELIVERED, _FIRES = _noted("I delivered"), _noted("A fire")
_ARRIVED, _FELL = _in_facts("change", "arrived"), _in_facts("change", "fell")

# A box is in two records of five, and a harp in one of 20,000.
ON_TEXT = (
    Asked("first", "When was a box first seen?", _time("min(start)", _seen("box"))),
    Asked("first", "When was a harp first seen?", _time("min(start)", _seen("harp"))),
    Asked("last", "When was the box last seen?", _time("max(start)", _seen("box"))),
    Asked("last", "When was the harp last seen?", _time("max(start)", _seen("harp"))),
    Asked("last", "Where is the nearest box?"),
    Asked("who", "Who saw a box?", f"SELECT DISTINCT agent {_seen('box')}"),
    Asked("who", "Who saw a harp?", f"SELECT DISTINCT agent {_seen('harp')}"),
    Asked("count", "How many times was a box seen?"),
    Asked("count", "How many parcels were delivered?", f"SELECT count(*) {_DELIVERED}"),
    Asked("count", "How many times did a fire break out?", f"SELECT count(*) {_FIRES}"),
    Asked("count_agents", "How many robots saw a box?", "SELECT count(*) FROM agents"),
    Asked("count_agents", "How many robots saw a fire?", f"SELECT count(DISTINCT agent) {_FIRES}"),
    Asked("most", "Who saw a box the most?", _most("agent", "box")),
    Asked("most", "Who saw a harp the most?", _most("agent", "harp")),
    Asked("most", "Where was a red box seen most often?", _most("place", "red box")),
    Asked("whether", "Did anyone see a box?", _YES),
    Asked("whether", "Did all robots see a box?", _YES),
    Asked("whether", "Did anyone see a harp?", _YES),
    Asked("state", "Is the gate open?", _NO),
    Asked("state", "Is the box missing?"),
    Asked("state", "Is the harp still there?", _YES),
    Asked("either", "Is the gate open or closed?", says="Closed"),
    Asked("either", "Did robot07 see a box or a harp?"),
    Asked("compare", "Was a box seen more often in January than in February?"),
    Asked("compare", "Were there more fires or alarms?"),
    Asked("duration", "How long was the box there?"),
    Asked(
        "duration",
        "How long was the gate open in 2026?",
        f"SELECT 240 * count(*) {_noted('The gate is open')}",
    ),
    Asked("duration", "How long was the harp there?"),
    Asked("list", "List all the places where a box was seen.", "SELECT name FROM places"),
    Asked("list", "List all the times that a parcel was delivered.", _time("start", _DELIVERED)),
    Asked("list", "List all the fires.", _time("start", _FIRES)),
    Asked("list", "Which rooms did robot07 visit?", "SELECT name FROM places"),
    Asked("unvisited", "Where has nobody been?", "SELECT 1 WHERE 0"),
    Asked("changes", "What changed?"),
    Asked("changes", "What changed in the north yard?", says="gate"),
    Asked("order", "Did the box come before or after the fire?", says="Before"),
    Asked("order", "Which came first, the alarm or the fire?", says="The fire"),
    Asked("meanwhile", "What was robot02 doing when a box was seen?"),
    Asked("meanwhile", "What was robot02 doing when the fire broke out?"),
    Asked("recap", "What happened in January?", says="fire"),
    Asked("recap", "What happened in 2026?", says="fire"),
    Asked("said", "What did the driver say about the box?", says="box"),
    Asked("said", "What did the guard say about the trophy?", says="trophy"),
    Asked("read", "What is next to the box?"),
    Asked("read", "What was the harp marked with?"),
)

# A chair is in half of the records that have facts, a person in a quarter, and a cat in one of 500.
ON_FACTS = (
    Asked("first", "When did the first person arrive?"),
    Asked("first", "When was a cat first seen?", _time("min(stamp)", _in_facts("thing", "cat"))),
    Asked("last", "Where is the chair?"),
    Asked("last", "When did someone last fall?"),
    Asked("last", "When did the second visitor leave?"),
    Asked("who", "Who saw a sofa?"),
    Asked("who", "Who saw a cat?"),
    Asked("who", "Who arrived?"),
    Asked("who", "Who fell?"),
    Asked("count", "How many chairs are there?"),
    Asked("count", "How many cats were there?"),
    Asked("count", "How many people came?", f"SELECT count(*) {_ARRIVED}"),
    Asked("count", "How many people wore a red jacket?"),
    Asked("count", "How many visits were there?", f"SELECT count(*) {_ARRIVED}"),
    Asked("count", "How many times did someone arrive?", f"SELECT count(*) {_ARRIVED}"),
    Asked("count", "How many times did someone fall?", f"SELECT count(*) {_FELL}"),
    Asked("count_agents", "How many robots saw a chair?", "SELECT count(*) FROM agents"),
    Asked("count_agents", "How many robots saw a cat?"),
    Asked("most", "Who saw a chair the most?"),
    Asked("most", "Where did people fall most often?"),
    Asked("whether", "Did anyone see a chair?", _YES),
    Asked("whether", "Did anyone fall?", _YES),
    Asked("state", "Is the chair still there?"),
    Asked("state", "Is the cat still there?"),
    Asked("either", "Did robot50 see a sofa or a cat?"),
    Asked("compare", "Were there more chairs or tables?"),
    Asked("duration", "Who stayed longest?", "SELECT 58"),
    Asked("duration", "How long did the last person stay?"),
    Asked("duration", "How long did the cat stay?"),
    Asked("list", "List all the places where a sofa was seen.", "SELECT name FROM places"),
    Asked("list", "List all the falls."),
    Asked("order", "Did someone arrive before or after someone fell?", says="Before"),
    Asked("meanwhile", "What was robot02 doing when someone fell?"),
    Asked("said", "What does the sign say?", says="FIRST AID"),
    Asked("read", "What colour is the sofa?"),
    Asked("read", "What was put down?"),
    Asked("read", "What was the first person wearing?"),
)
