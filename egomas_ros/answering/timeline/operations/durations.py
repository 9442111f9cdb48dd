"""Says how long something lasted, from the records of its beginning and its end."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.incidents import visits
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.matching.mentions import Found, find_mentions
from egomas_ros.answering.timeline.operations.extraction import extract
from egomas_ros.answering.timeline.operations.facts.wording import lasting, some_of
from egomas_ros.answering.timeline.operations.outcome import Outcome, hits_of
from egomas_ros.answering.timeline.operations.sightings import nothing
from egomas_ros.answering.timeline.operations.states import state_after, state_before
from egomas_ros.text.words import capital
from egomas_ros.times import MINUTE, SECOND, Calendar

_WEIGHED = 6  # Later sightings of the thing, among which the judge looks for the end.


@dataclass(frozen=True)
class _Spell:
    first: Mention
    last: Mention
    has_ended: bool  # Otherwise `last` is only the latest record of it.

    @property
    def length(self) -> int:
        end = self.last.time if self.has_ended else self.last.observation.end
        length = end - self.first.time
        # Records come some time after what they tell of, so the seconds of a long spell are noise.
        return length if length < 5 * MINUTE else round(length / MINUTE) * MINUTE

    def span(self, calendar: Calendar) -> str:
        ending = "" if self.has_ended else ", when last seen"
        return f"from {self.first.setting(calendar)} to {calendar.minute(self.last.time)}{ending}"


def _spells(there: Sequence[Mention], ends: Sequence[Mention]) -> list[_Spell]:
    """Pair each beginning with the next end in the same place."""
    spells: list[_Spell] = []
    begun: dict[str, list[Mention]] = {}
    for mention in sorted([*there, *ends], key=lambda mention: mention.time):
        place = mention.observation.place
        if mention.manner == "there":
            begun.setdefault(place, []).append(mention)
        elif place in begun:
            spells.append(_Spell(begun.pop(place)[0], mention, has_ended=True))
    left = sorted((m for group in begun.values() for m in group), key=lambda mention: mention.time)
    for visit in visits(left):
        has_left = visit[-1].is_removal
        spells.append(_Spell(visit[0], visit[-1], has_left))
    seen_twice = (s for s in spells if s.first.observation.id != s.last.observation.id)
    timed = (s for s in spells if s.first is s.last and s.first.is_terse and s.length)
    return sorted([*seen_twice, *timed], key=lambda spell: spell.first.time)


def _judged_ends(context: QuestionContext, plan: Plan, there: Sequence[Mention]) -> list[Mention]:
    """Find "the lift is running again" as the end of "the lift stuck"."""
    target = plan.target
    if not (target.subject and target.claim):
        return []
    later = replace(context.inquiry.scope, since=there[-1].observation.end + 1)
    seen = find_mentions(context, target.thing(), later, only="first").there[:_WEIGHED]
    claim = target.claim if there[-1].sure > 0.8 else there[-1].sentence  # It knows no slang.
    verdicts = context.judge([(m.sentence, claim) for m in seen]) or []
    ends = (
        m
        for m, verdict in zip(seen, verdicts, strict=False)
        if verdict.contradicts > 0.8 or lexicon.RESTORED.search(m.sentence)
    )
    return [replace(m, manner="opposed", sure=0.8) for m in ends][:1]


def _unbroken(there: Sequence[Mention], ends: Sequence[Mention]) -> list[Mention]:
    """Give the sightings in the latest one's place, since the last record against it there."""
    place = there[-1].observation.place
    ended = max((m.time for m in ends if m.observation.place == place), default=0)
    return [m for m in there if m.observation.place == place and m.time > ended]


def _until_now(context: QuestionContext, sightings: Sequence[Mention]) -> Outcome:
    first, last, calendar = sightings[0], sightings[-1], context.calendar
    length = round((max(context.inquiry.now, last.time) - first.time) / MINUTE) * MINUTE
    answer = f"{capital(lasting(length))}, if it still is: since {first.setting(calendar)}"
    answer += f", and last seen so at {calendar.minute(last.time)}."
    return Outcome(answer, hits_of([first, last]), 0.7, value=length / SECOND)


def _with_edges(context: QuestionContext, plan: Plan, found: Found) -> Found:
    """Count a state that began before the span from its start, and up to its end."""
    there, others = list(found.there), list(found.others)
    if there or found.of("opposed", "denied"):
        begun = (m for m in state_before(context, plan) if m.manner == "there")
        there[:0] = [replace(m, at=plan.scope.since - 1) for m in begun]
    if there and all(end.time < there[-1].time for end in found.of("opposed", "denied")):
        later = state_after(context, plan)
        others += [replace(m, manner="opposed", at=plan.scope.until + 1) for m in later]
    return Found(there, others)


def duration(context: QuestionContext, plan: Plan, found: Found) -> Outcome:
    """Time the latest spell, or all of those in a span that the question names."""
    found = _with_edges(context, plan, found)
    if not found.there:
        return nothing(found)
    stating = [m for m in reversed(found.there) if lexicon.A_LENGTH.search(m.sentence)]
    if stating and (stated := extract(context, plan, stating, 0.5)).tally:
        return stated
    ends = found.of("opposed", "denied")
    if found.there[-1].sure < 0.8 or not any(end.time > found.there[-1].time for end in ends):
        ends += _judged_ends(context, plan, found.there)
    if plan.is_ongoing and (since := _unbroken(found.there, ends)):
        return _until_now(context, since)
    if not (spells := _spells(found.there, ends)):
        return Outcome(hits=hits_of(reversed(found.there)), reason="no record shows when it ended")
    calendar, nth = context.calendar, plan.target.nth
    if nth or not plan.is_timed:
        spells = spells[nth - 1 : nth] if nth > 0 else spells[-1:]
    if not spells:
        return Outcome(hits=hits_of(reversed(found.there)), reason="it was not seen that often")
    total = sum(spell.length for spell in spells)
    told = spells[0].span(calendar)
    if spells[1:]:
        told = f"in all: {some_of([f'{lasting(s.length)} {s.span(calendar)}' for s in spells])}"
    hits = hits_of(m for spell in spells for m in (spell.first, spell.last))
    sure = 0.85 if all(spell.has_ended for spell in spells) else 0.7
    return Outcome(f"{capital(lasting(total))}, {told}.", hits, sure, value=total / SECOND)
