"""Says what is different in a place from what was recorded there before."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.sentences import Statement, read_statement
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.operations.outcome import Outcome, hits_of
from egomas_ros.records import Scope
from egomas_ros.text import words
from egomas_ros.times import DAY

_MOST_READ = 300  # Records on each side of the span's start.
_TOLD = 4


def _views(context: QuestionContext, scope: Scope) -> list[Mention]:
    """Give the sentences about the scene, in time order. An agent's own acts are no change."""
    scope = replace(scope, kinds=("caption", "note"))
    seen = list(context.memory.observations(scope, limit=_MOST_READ, newest_first=True))
    if len(seen) == _MOST_READ:
        context.note(f"Only the last {_MOST_READ} records on each side of the start were read.")
    sentences = (Mention(one, text) for one in reversed(seen) for text in words.sentences(one.text))
    return [m for m in sentences if words.terms(m.sentence) and not m.is_own_act]


def _contrasts(now: Statement, then: Statement) -> bool:
    """Tell whether two sentences have one thing in opposite states, or there and not there."""
    shared = set(words.terms(now.text)) & set(words.terms(then.text))
    opposed = any(
        not lexicon.OPPOSITES.get(t, frozenset()).isdisjoint(then.terms) for t in now.terms
    )
    denied = [{s.terms[at] for at in s.denied} & shared for s in (now, then)]
    switched = bool(now.switch and then.switch) and now.switch != then.switch
    names = [(now.name_around([term]), then.name_around([term])) for term in shared]
    if any(mine - theirs and theirs - mine for mine, theirs in names):
        return False  # The back door and the side door.
    return bool(shared) and (opposed or switched or denied[0] != denied[1])


def _changed(before: Sequence[Mention], during: Sequence[Mention]) -> Iterator[list[Mention]]:
    """Give each change as its record, with the earlier one that it goes against if there is one."""
    known = list(before)
    for view in during:
        there = [m for m in known if m.observation.place == view.observation.place]
        now = read_statement(view.sentence)
        for earlier in reversed(there):
            if earlier.sentence == view.sentence:
                break
            if _contrasts(now, read_statement(earlier.sentence)):
                yield [view, earlier]
                break
        else:
            if there:
                yield [view]
        known.append(view)


def changes(context: QuestionContext, plan: Plan) -> Outcome:
    """Tell the reversals first, and then what is new. With no span named, it is the last day."""
    if not (scope := plan.target.narrow(replace(plan.scope, places=plan.target.places))):
        return Outcome()
    scope = replace(scope, since=scope.since or max(min(scope.until, context.inquiry.now) - DAY, 1))
    during = _views(context, scope)
    earlier = _views(context, replace(scope, since=0, until=scope.since - 1))
    before = [m for m in earlier if m.observation.end < scope.since]
    context.inquiry.check()
    found = sorted(_changed(before, during), key=lambda change: (-len(change), -change[0].time))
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
