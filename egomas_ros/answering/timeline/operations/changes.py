"""Says what is different in a place from what was recorded there before."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.sentences import Statement, read_statement
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.operations.outcome import Outcome, hits_of
from egomas_ros.records import Observation
from egomas_ros.text import words
from egomas_ros.times import DAY

_MOST_READ = 2_500  # Records of the span.
_BEFORE = 300  # The records before it that show how things were.
_TOLD = 4


def _views(seen: Sequence[Observation]) -> list[Mention]:
    """Give the sentences about the scene, in time order. An agent's own acts are no change."""
    sentences = (Mention(one, text) for one in reversed(seen) for text in words.sentences(one.text))
    return [m for m in sentences if words.terms(m.sentence) and not m.is_own_act]


def _contrasts(now: Statement, then: Statement) -> bool:
    """Tell whether two sentences have one thing in opposite states, or there and not there."""
    if not (
        shared := set(now.terms).intersection(then.terms[at] for at in then.positions(now.terms))
    ):
        return False
    opposed = any(
        not lexicon.OPPOSITES.get(t, frozenset()).isdisjoint(then.terms) for t in now.terms
    )
    denied = [{s.terms[at] for at in s.denied} & shared for s in (now, then)]
    switched = bool(now.switch and then.switch) and now.switch != then.switch
    names = [(now.name_around([term]), then.name_around([term])) for term in shared]
    if any(mine - theirs and theirs - mine for mine, theirs in names):
        return False  # The back door and the side door.
    return opposed or switched or denied[0] != denied[1]


class _Place:
    """The views of one place so far, under what a later view would have to go against."""

    def __init__(self) -> None:
        self.views: list[Mention] = []
        self._last: dict[str, int] = {}  # Of each sentence.
        self._under: defaultdict[tuple[str, str], list[int]] = defaultdict(list)

    def add(self, view: Mention) -> None:
        told, at = read_statement(view.sentence), len(self.views)
        self.views.append(view)
        self._last[view.sentence] = at
        keys = [("has", term) for term in told.terms] + [
            ("denies", told.terms[n]) for n in told.denied
        ]
        for key in {*keys, ("switch", told.switch)}:
            self._under[key].append(at)

    def change(self, view: Mention) -> list[Mention]:
        """Give a change as its record, with any earlier one that it goes against."""
        now, same = read_statement(view.sentence), self._last.get(view.sentence, -1)
        keys = [("has", other) for term in now.terms for other in lexicon.OPPOSITES.get(term, ())]
        keys += [("has", now.terms[at]) for at in now.denied] + [("denies", t) for t in now.terms]
        keys += [("switch", "on" if now.switch == "off" else "off")] if now.switch else []
        lists = (reversed(self._under[key]) for key in set(keys) if key in self._under)
        for at in takewhile(same.__lt__, heapq.merge(*lists, reverse=True)):
            if _contrasts(now, read_statement(self.views[at].sentence)):
                return [view, self.views[at]]
        return [view] if self.views and same < 0 else []


def _changed(
    context: QuestionContext, before: Sequence[Mention], during: Sequence[Mention]
) -> Iterator[list[Mention]]:
    places: defaultdict[str, _Place] = defaultdict(_Place)
    for view in before:
        places[view.observation.place].add(view)
    for view in during:
        context.inquiry.check()
        if change := places[view.observation.place].change(view):
            yield change
        places[view.observation.place].add(view)


def changes(context: QuestionContext, plan: Plan) -> Outcome:
    """Tell the reversals first, and then what is new. With no span named, it is the last day."""
    if not (scope := plan.target.narrow(replace(plan.scope, places=plan.target.places))):
        return Outcome()
    scope = replace(
        scope, since=scope.since or max(scope.until - DAY, 1), kinds=("caption", "note")
    )
    seen = list(context.memory.observations(scope, limit=_MOST_READ + 1, newest_first=True))
    if len(seen) > _MOST_READ:
        scope = replace(scope, since=seen.pop().start + 1)
        context.cut_short(
            f"only the records from {context.calendar.minute(scope.since)} on were read"
        )
    past = replace(scope, since=0, until=scope.since - 1)
    earlier = list(context.memory.observations(past, limit=_BEFORE, newest_first=True))
    if len(earlier) == _BEFORE:
        context.note(f"How things were is taken from the {_BEFORE} records before the span.")
    before, during = [m for m in _views(earlier) if m.observation.end < scope.since], _views(seen)
    found = sorted(_changed(context, before, during), key=lambda c: (-len(c), -c[0].time))
    if not found:
        if not (before and during):
            return Outcome(hits=hits_of(during), reason="there are no two views to compare")
        return Outcome(
            "Nothing: the records say the same as before.", hits_of(during[::-1]), 0.7, value=[]
        )
    calendar, told = context.calendar, found[:_TOLD]
    parts = [
        f"{now.quoted(90)} at {now.setting(calendar)}"
        + "".join(f", after {m.quoted(60)} at {calendar.minute(m.time)}" for m in then)
        for now, *then in told
    ]
    hits = hits_of([*(change[0] for change in told), *(change[-1] for change in told)])
    parts += [f"and {len(found) - _TOLD} more"] if found[_TOLD:] else []
    return Outcome(f"{'; '.join(parts)}.", hits, 0.75, value=[c[0].sentence for c in told])
