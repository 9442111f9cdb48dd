"""The rounds of `timeline`'s looking: where the text points first, and then everywhere."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from egomas_ros.answering.english.visual import VisualQuery
from egomas_ros.answering.inquiry import Finding, Resources
from egomas_ros.answering.looking.coverage import Searched
from egomas_ros.answering.looking.session import LookSession
from egomas_ros.answering.looking.voting import confirming, only_read
from egomas_ros.facts import facts_of
from egomas_ros.looks import Look, Segment
from egomas_ros.records import MAX_QUESTION, Observation, Scope
from egomas_ros.text.things import is_a
from egomas_ros.text.words import terms
from egomas_ros.times import SECOND

_AROUND = 10 * SECOND  # On each side of a record that names the thing or the place.
_MOST_SPANS = 16
_MOST_VISITS = 2000

Spans = dict[str, list[tuple[int, int]]]  # By agent.


def _spans(records: Iterable[Observation], scope: Scope, margin: int) -> Spans:
    """Give each agent's latest spans around some records, joined where they are close."""
    spans: Spans = defaultdict(list)
    for seen in sorted(records, key=lambda seen: seen.start):
        since, until = max(seen.start - margin, scope.since), min(seen.end + margin, scope.until)
        own = spans[seen.agent]
        if since > until:
            continue
        if own and since <= own[-1][1] + _AROUND:
            own[-1] = own[-1][0], max(until, own[-1][1])
        else:
            own.append((since, until))
    return {agent: own[-_MOST_SPANS:] for agent, own in spans.items()}


class LookRounds:
    """`direction` is 1 to find the latest sighting, -1 for the earliest, and 0 for the clearest."""

    def __init__(
        self, resources: Resources, session: LookSession, visual: VisualQuery, direction: int
    ) -> None:
        self._memory, self._team = resources.memory, resources.team
        self._session, self._visual, self._direction = session, visual, direction
        self._is_finished = False  # A round found nothing beyond the best sighting.
        self._left_out_visits = False
        self.was_cut_short = False  # Time ran out with a round still to come.

    def run(self, scope: Scope, text: Finding) -> list[Look]:
        """Give the frames that show the subjects. `text` is what the records made of it."""
        session, inquiry = self._session, self._session.inquiry
        records = [hit.observation for hit in text.hits]
        pointed = {} if self._direction else _spans(filter(self._names_it, records), scope, _AROUND)
        if self._direction and text.reply.status == "answered" and records:
            scope = self._beyond(scope, records[0].end if self._direction > 0 else records[0].start)
        found: list[Look] = []
        counts = self._team.looking.frames
        for number, count in enumerate([*counts, counts[0]]):
            if number == len(counts) and not (found and self._direction):
                break  # The extra round only looks beyond a sighting of the last.
            chosen = self._choose(pointed, count)
            chosen = chosen or self._choose(self._everywhere(scope, count if found else 1), count)
            pointed = {}
            if not session.has_time:
                self.was_cut_short = bool(chosen or self._was_recorded(scope))
                break
            if not (chosen or session.troubled):
                self._is_finished = True
                break
            if not chosen:
                continue  # A robot may still have been loading its model.
            inquiry.round += 1
            inquiry.stage(f"looking again, round {inquiry.round}")
            examined = session.examine(chosen, self._visual.task)
            new = confirming(self._visual, only_read(self._visual, examined, self._team))
            self._is_finished = not new
            found += [self._placed(look) for look in new]
            if found and not (self._direction and new):
                break
            if new:
                starts = [look.observation.start for look in new]
                scope = self._beyond(scope, max(starts) if self._direction > 0 else min(starts))
        return found

    def note(self, best: Look, scope: Scope) -> None:
        """Store that a sighting is the first or last, among the frames that were all searched."""
        agents, seen = self._session.thorough, best.observation
        searched = Searched(agents=agents, places=list(scope.places)).model_dump_json()
        is_worth_it = self._direction and not self._session.inquiry.request.read_only
        is_whole = self._is_finished and not self._left_out_visits
        if is_worth_it and is_whole and agents and len(searched) <= MAX_QUESTION:
            span = (seen.start, scope.until) if self._direction > 0 else (scope.since, seen.start)
            self._session.note(best, replace(self._visual.task, searched=searched), *span)

    def _was_recorded(self, scope: Scope) -> bool:
        return scope.since <= scope.until and any(self._memory.observations(scope, limit=1))

    def _names_it(self, seen: Observation) -> bool:
        facts, visual = facts_of(seen), self._visual
        if facts and any(is_a(thing.name, visual.about) for thing in facts.things):
            return True
        return set(terms(visual.subjects[0])) <= set(terms(seen.text))

    def _beyond(self, scope: Scope, moment: int) -> Scope:
        if self._direction > 0:
            return replace(scope, since=max(scope.since, moment + 1))
        return replace(scope, until=min(scope.until, moment - 1))

    def _everywhere(self, scope: Scope, parts: int) -> Spans:
        if scope.since > scope.until:
            return {}
        if scope.places:
            there = list(self._memory.observations(scope, limit=_MOST_VISITS, newest_first=True))
            visits = _spans(there, scope, SECOND)
            most = max(map(len, visits.values()), default=0)
            self._left_out_visits |= len(there) == _MOST_VISITS or most == _MOST_SPANS
            return visits
        edges = [scope.since, scope.until + 1]
        first, last = self._memory.span()
        low, high = max(scope.since, first), min(scope.until, last)
        if high - low > SECOND:  # Beyond a sighting, the clearest frames are the nearest ones.
            edges[1:1] = [low + (high - low) * at // parts for at in range(1, parts)]
        spans = [(since, until - 1) for since, until in pairwise(edges)]
        return dict.fromkeys(self._session.agents, spans)

    def _choose(self, spans: Spans, count: int) -> list[Look]:
        each = 1 if self._direction and max(map(len, spans.values()), default=0) > 1 else count
        segments = {
            agent: [Segment(since, until, self._visual.query, each) for since, until in own]
            for agent, own in spans.items()
        }
        if not any(segments.values()) or not self._session.has_time:
            return []
        self._session.inquiry.stage("searching frames")
        found = self._session.find(segments)
        # One robot's surroundings can score high for anything, so others get half of a round.
        taken: Counter[str] = Counter()
        first: list[Look] = []
        rest: list[Look] = []
        for look in found:
            taken[agent := look.observation.agent] += 1
            (first if taken[agent] <= (count + 1) // 2 else rest).append(look)
        return [*first, *rest][:count]

    def _placed(self, look: Look) -> Look:
        """Give a recording's frame the place of the records around it."""
        seen = look.observation
        if seen.place:
            return look
        then = Scope(seen.start - SECOND, seen.start + SECOND, agents=(seen.agent,))
        places = [o.place for o in self._memory.observations(then) if o.place]
        return replace(look, observation=replace(seen, place=places[0])) if places else look
