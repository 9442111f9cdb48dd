"""Holds a watch against the past, and writes nothing."""

from collections import defaultdict, deque
from dataclasses import replace

from egomas_ros.alerts.incidents import join
from egomas_ros.alerts.showing import shown
from egomas_ros.answering.standing.context import toolkit_for
from egomas_ros.answering.standing.matching import Sieve
from egomas_ros.answering.standing.planning import plan_watch
from egomas_ros.memory.alerts.reading import MOST_MATCHES, KeptAlert, KeptWatch
from egomas_ros.memory.alerts.writing import NEIGHBOURS
from egomas_ros.memory.reader import Memory
from egomas_ros.models.loading import Models
from egomas_ros.records import FIRST_HAND, Scope
from egomas_ros.settings.team import Team
from egomas_ros.watches import Match, Trial, Watch, WatchRequest

MOST_TRIED = 20_000  # Observations.
_AT_ONCE = 256


def _alerts(watch: Watch, matches: list[Match]) -> list[KeptAlert]:
    by_alert: dict[str, list[Match]] = defaultdict(list)
    recent: dict[str | None, deque[Match]] = defaultdict(lambda: deque(maxlen=NEIGHBOURS))
    for match in sorted(matches, key=lambda match: (match.start, match.observation)):
        if match.shows:
            match = join(match, [*recent[match.place], *recent[None]])
            by_alert[match.alert].append(match)
        recent[match.place].append(match)
        recent[None].append(match)
    return [
        KeptAlert(
            key,
            watch.id,
            watch.text,
            matches=its[:MOST_MATCHES],
            agents=list(dict.fromkeys(match.agent for match in its)),
            end=max(match.end for match in its),
        )
        for key, its in by_alert.items()
    ]


def try_watch(
    memory: Memory,
    team: Team,
    request: WatchRequest,
    since: str = "",
    until: str = "",
    models: Models | None = None,
) -> Trial:
    """Give what a watch would have raised between two ISO times, or else lately."""
    watch, plan = plan_watch(request, memory, team)
    calendar, scope = memory.calendar, Scope(kinds=FIRST_HAND)
    scope = replace(scope, since=calendar.parse(since)) if since else scope
    scope = replace(scope, until=calendar.parse_end(until)) if until else scope
    past = list(memory.observations(scope, limit=MOST_TRIED + 1, newest_first=True))
    notes = []
    if len(past) > MOST_TRIED:
        first = calendar.iso(past.pop().start)
        notes.append(
            f"Only the latest {MOST_TRIED:,} records were tried. For earlier ones, give an "
            f"`until` of {first}."
        )
    sieve = Sieve(toolkit_for(memory, team, models), team)
    sieve.follow([KeptWatch(watch, plan.written())])
    batches = (past[at : at + _AT_ONCE] for at in range(0, len(past), _AT_ONCE))
    matches = [match for batch in batches for match in sieve.sift(batch)]
    alerts = tuple(shown(memory, kept) for kept in _alerts(watch, matches))
    return Trial(watch, watch.understood_as, alerts, (*notes, *sieve.problems))
