"""Says how long something lasted, from the records of its beginning and its end."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.found import Found
from egomas_ros.answering.timeline.matching.incidents import SAME_VISIT, visits
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.matching.mentions import find_mentions
from egomas_ros.answering.timeline.matching.table import Column, Table, parted
from egomas_ros.answering.timeline.operations.extraction import extract
from egomas_ros.answering.timeline.operations.facts.wording import lasting, some_of
from egomas_ros.answering.timeline.operations.outcome import Outcome, hits_of
from egomas_ros.answering.timeline.operations.sightings import nothing
from egomas_ros.answering.timeline.operations.states import state_after, state_before
from egomas_ros.records import Scope
from egomas_ros.text.words import capital
from egomas_ros.times import MINUTE, SECOND, Calendar

_WEIGHED = 6  # Later sightings of the thing, among which the judge looks for the end.
_TOLD = 50  # Spells that are cited.


def _spells(there: Table, ends: Table) -> tuple[Table, Column]:
    """Pair each beginning with the next end in the same place.

    Give all the mentions, and by time each spell's first row, last row and whether it has ended.
    """
    every = Table.joined(there, ends)
    is_there, spells = every.each(lambda mention: mention.manner == "there"), []
    is_left = np.zeros(len(every), bool)  # No end follows it.
    for at in parted(every.column("place")).values():
        turns = np.diff(is_there[at].astype(np.int8), prepend=0)
        begun, ended = np.flatnonzero(turns > 0), np.flatnonzero(turns < 0)
        spells.append((at[begun[: len(ended)]], at[ended], np.ones(len(ended), bool)))
        is_left[at[begun[-1] :] if len(begun) > len(ended) else []] = True
    stays = visits(every[is_left])
    firsts, lasts = (np.searchsorted(every.rows, one.rows) for one in (stays.firsts, stays.lasts))
    spells.append((firsts, lasts, stays.lasts.each(lambda mention: mention.is_removal)))
    found = np.concatenate([np.column_stack(some) for some in spells])
    first, last = every[found[:, 0]], every[found[:, 1]]
    seen_twice = np.any([first.column(key) != last.column(key) for key in ("agent", "start")], 0)
    is_timed = (first.rows == last.rows) & first.each(lambda mention: mention.is_terse)
    found = found[seen_twice | (is_timed & (_lengths(every, found) > 0))]
    return every, found[np.argsort(found[:, 0], kind="stable")]


def shows_the_latest(found: Found, read: Scope) -> bool:
    """Tell whether the latest spell would begin no earlier, if earlier records were read too."""
    ends = found.table_of("opposed", "denied")
    every, spells = _spells(found.table(), ends)
    if not len(spells):
        return False
    (first, last), begun = (
        every[spells[-1, :2]].mentions(),
        every[spells[-1:, 0]].column("start")[0],
    )
    if last.manner == "there":
        return bool(read.since + SAME_VISIT < begun) and not first.is_removal
    here = ends[ends.is_named(ends.column("place"), [first.observation.place])]
    return bool((here.column("start") < begun).any())


def _lengths(every: Table, spells: Column) -> Column:
    last = every[spells[:, 1]]
    ends = np.where(spells[:, 2], last.column("start"), last.column("end"))
    lengths = ends - every[spells[:, 0]].column("start")
    # Records come some time after what they tell of, so the seconds of a long spell are noise.
    return np.where(lengths < 5 * MINUTE, lengths, np.rint(lengths / MINUTE).astype(int) * MINUTE)


def _span(first: Mention, last: Mention, has_ended: bool, calendar: Calendar) -> str:
    ending = "" if has_ended else ", when last seen"
    return f"from {first.setting(calendar)} to {calendar.minute(last.time)}{ending}"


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


def _unbroken(there: Table, ends: Table) -> list[Mention]:
    """Give the first and last sighting in the latest one's place, since the last against it."""
    place = [there.names[there[-1:].column("place")[0]]]
    there, ends = (one[one.is_named(one.column("place"), place)] for one in (there, ends))
    there = there[there.column("start") > ends.column("start").max(initial=0)]
    return there[[0, -1]].mentions() if there else []


def _until_now(context: QuestionContext, sightings: Sequence[Mention]) -> Outcome:
    first, last, calendar = sightings[0], sightings[-1], context.calendar
    length = round((max(context.inquiry.now, last.time) - first.time) / MINUTE) * MINUTE
    answer = f"{capital(lasting(length))}, if it still is: since {first.setting(calendar)}"
    answer += f", and last seen so at {calendar.minute(last.time)}."
    return Outcome(answer, hits_of([first, last]), 0.7, value=length / SECOND)


def _edges(
    context: QuestionContext, plan: Plan, found: Found
) -> tuple[list[Mention], list[Mention]]:
    """Count a state that began before the span from its start, and up to its end."""
    begun, ended, against = [], [], found.of("opposed", "denied")
    if found.there or against:
        earlier = (m for m in state_before(context, plan) if m.manner == "there")
        begun = [replace(m, at=plan.scope.since - 1) for m in earlier]
    if (there := found.there or begun) and all(end.time < there[-1].time for end in against):
        later = state_after(context, plan)
        ended = [replace(m, manner="opposed", at=plan.scope.until + 1) for m in later]
    return begun, ended


def duration(context: QuestionContext, plan: Plan, found: Found) -> Outcome:
    """Time the latest spell, or all of those in a span that the question names."""
    begun, ended = _edges(context, plan, found)
    if not (shown := [*begun, *found.there]):
        return nothing(found)
    stating = [m for m in reversed(shown) if lexicon.A_LENGTH.search(m.sentence)]
    if stating and (stated := extract(context, plan, stating, 0.5)).tally:
        return stated
    against = (*found.of("opposed", "denied"), *ended)
    if shown[-1].sure < 0.8 or not any(end.time > shown[-1].time for end in against):
        ended += _judged_ends(context, plan, shown)
    there = Table.joined(Table.of(begun), found.table())
    ends = Table.joined(found.table_of("opposed", "denied"), Table.of(ended))
    if plan.is_ongoing and (since := _unbroken(there, ends)):
        return _until_now(context, since)
    every, spells = _spells(there, ends)
    if not len(spells):
        return Outcome(hits=hits_of(reversed(shown)), reason="no record shows when it ended")
    if (nth := plan.target.nth) or not plan.is_timed:
        spells = spells[nth - 1 : nth] if nth > 0 else spells[-1:]
    if not len(spells):
        return Outcome(hits=hits_of(reversed(shown)), reason="it was not seen that often")
    lengths, cited = _lengths(every, spells).tolist(), every[spells[:_TOLD, :2].ravel()].mentions()
    each = zip(cited[::2], cited[1::2], spells[:, 2], strict=False)
    spans = [_span(*spell, context.calendar) for spell in each]
    told = spans[0]
    if spans[1:]:
        parts = [f"{lasting(length)} {span}" for length, span in zip(lengths, spans, strict=False)]
        told = f"in all: {some_of(parts, len(spells))}"
    total, sure = sum(lengths), 0.85 if spells[:, 2].all() else 0.7
    return Outcome(
        f"{capital(lasting(total))}, {told}.", hits_of(cited), sure, value=total / SECOND
    )
