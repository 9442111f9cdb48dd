"""The alerts of a span, with the records that raised them."""

from collections import Counter
from dataclasses import dataclass, replace

from egomas_ros.memory.alerts import reading
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Observation, Scope

MOST_READ = 200


@dataclass(frozen=True)
class Alerted:
    """`sentence` is in the first of its `records`, which are those inside the span."""

    id: str
    watch: str
    acknowledged: int | None
    sentence: str
    records: list[Observation]


def alerted(memory: Memory, scope: Scope) -> list[Alerted]:
    """Give up to `MOST_READ`, each watch's in turn: one's many must not crowd out another's one."""
    found, turns = [], Counter[str]()
    for alert in reading.within(memory, scope, MOST_READ):
        sentences = {match.observation: match.sentence for match in alert.matches if match.shows}
        records = memory.get(list(sentences))
        # One that has gone on since before the span has only its first records at hand.
        earlier = [seen for seen in records if replace(scope, since=0).holds(seen)]
        if records := list(filter(scope.holds, records)) or earlier:
            one = Alerted(
                alert.id, alert.watch, alert.acknowledged, sentences[records[0].id], records
            )
            found.append((turns[alert.watch_id], one))
            turns[alert.watch_id] += 1
    return [one for _, one in sorted(found, key=lambda pair: pair[0])]
