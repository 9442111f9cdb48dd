"""Sums up a span by what stood out in it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching import bounds
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.operations.outcome import Outcome, hits_of
from egomas_ros.memory.index.highlights import Candidate, Highlights
from egomas_ros.memory.index.standouts import danger_in, dangers, grave, unusual
from egomas_ros.records import FIRST_HAND, Observation, Scope
from egomas_ros.text import words
from egomas_ros.times import Calendar

_LATEST = 100
_TOLD = 5


def in_brief(told: Sequence[Mention], calendar: Calendar) -> str:
    """List them, giving the time, place and agent only where they change."""
    parts, before = [], ("", "")
    for mention in told:
        now = (mention.setting(calendar), mention.observation.agent)
        changed = [part for part, old in zip(now, before, strict=True) if part != old]
        seen = mention.observation
        speaker = [f"heard {seen.speaker or 'someone'} say"] if seen.kind == "speech" else []
        parts.append(" ".join([*changed, *speaker, mention.quoted(100)]))
        before = now
    return f"{'; '.join(parts)}."


def _candidates(seen: Sequence[Observation], plan: Plan) -> Iterator[Candidate[Mention]]:
    """Offer each record's first sentences. Asked what an agent did, its own acts count double."""
    for one in seen:
        sentences = words.sentences(one.text)
        for sentence in (*sentences[:3], *filter(danger_in, sentences[3:])):
            mention = Mention(one, sentence)
            weight = 2 if plan.target.role == "did" and mention.is_own_act else 1
            yield Candidate(mention, sentence, one.start, (one.agent,), one.id, weight)


def _proposed(context: QuestionContext, scope: Scope) -> list[Observation]:
    """Give all of a short span, and of a long one what the index proposes, and its last records."""
    seen = list(context.memory.observations(scope, limit=bounds.MANY + 1, newest_first=True))
    if len(seen) <= bounds.MANY:
        context.note(f"These stand out most among {len(seen)} record(s).")
        return seen
    search, check = context.search, context.inquiry.check
    context.note(f"These stand out most among {search.count(None, scope)} record(s), by the index.")
    found = (*grave(search, scope, check), *unusual(search, scope, check), *seen[:_LATEST])
    return list({one.id: one for one in found}.values())


def recap(context: QuestionContext, plan: Plan) -> Outcome:
    """Tell the span's dangers and most unusual records, no two alike, in time order."""
    if plan.target.stranger or not (scope := plan.target.narrow(plan.scope)):
        return Outcome()
    scope = replace(scope, kinds=FIRST_HAND, places=plan.target.places)
    if not (candidates := list(_candidates(_proposed(context, scope), plan))):
        return Outcome()
    past = Scope(until=scope.until, agents=plan.scope.agents)
    highlights = Highlights(context.search, past, context.inquiry.check)
    told = dangers(highlights, candidates)
    cited = {mention.observation.id for mention in told}
    told += highlights.choose((c for c in candidates if c.story not in cited), _TOLD - len(told))
    told.sort(key=lambda mention: mention.time)
    return Outcome(in_brief(told, context.calendar), hits_of(told), 0.7) if told else Outcome()
