"""Says in an answer that a clock which it rests on is off, and what was left out for its stamp."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from egomas_ros.answering.citing import shorten
from egomas_ros.answering.english.lexicon import QUESTIONING
from egomas_ros.answering.inquiry import Finding, Hit, Inquiry
from egomas_ros.memory.reader import CLOCK_SET, Memory
from egomas_ros.memory.skews import TOLERATED
from egomas_ros.memory.strays import AHEAD, Dating
from egomas_ros.records import NOT_UNDERSTOOD, Observation, Scope
from egomas_ros.text.words import terms
from egomas_ros.times import DAY, HOUR, LATEST, MINUTE, SECOND

_MOST_NAMED = 3
_MOST_READ = 200  # Of the records that are left out.
_UNITS = (("year", 365 * DAY), ("day", DAY), ("hour", HOUR), ("minute", MINUTE))


def _roughly(length: int) -> str:
    unit, size = next((u for u in _UNITS if abs(length) >= 1.9 * u[1]), ("second", SECOND))
    return f"{round(abs(length) / size)} {unit}s"


def _skewed(agent: str, ahead: int) -> str:
    way, error = ("ahead of", "late") if ahead > 0 else ("behind", "early")
    told = f"{agent}'s clock is {_roughly(ahead)} {way} the base's"
    return f"{told}, so its times may be that much too {error}."


def _doubt(seen: Observation, dated: Dating) -> str:
    """Say what is wrong with the time of a record that is cited."""
    if ahead := dated.error(seen.agent, seen.start):
        return _skewed(seen.agent, ahead)
    if dated.wall and seen.start > dated.wall + TOLERATED:
        stamped = f"{_roughly(seen.start - dated.wall)} after now"
    elif 0 < dated.last < seen.start - AHEAD:  # A look, or a live robot, may have added it since.
        stamped = f"{_roughly(seen.start - dated.last)} after the rest"
    elif seen.start < min(dated.first, CLOCK_SET):
        stamped = "in 1970"
    else:
        return ""
    return f"{seen.agent}'s clock may be wrong: its record is stamped {stamped}."


def _cut_off(memory: Memory, about: Scope, dated: Dating) -> Iterator[tuple[str, str]]:
    """Give the robots whose clocks put records outside a span, which they belong in."""
    for agent, skew in dated.skews.items():
        since, until = max(about.since + skew.ahead, 0), min(about.until + skew.ahead, LATEST)
        if skew.ahead > 0:
            since = max(since, about.until + 1)
        else:
            until = min(until, about.since - 1)
        if about.has_agent(agent) and since <= until:
            outside = memory.observations(Scope(since, until, (agent,), about.places), limit=1)
            if any(skew.of(seen.start) for seen in outside):
                yield agent, _skewed(agent, skew.ahead)


def left_out(memory: Memory, inquiry: Inquiry) -> list[Observation]:
    """List the latest records that are stamped too far ahead to be used, unless `now` is given."""
    dated, request = inquiry.dating, inquiry.request
    if not (dated and dated.wall) or request.now or request.until:
        return []
    later = Scope(dated.reach + 1, agents=inquiry.scope.agents)
    return list(memory.observations(later, limit=_MOST_READ, newest_first=True))


def bearing_on(text: str, records: Sequence[Observation]) -> list[Hit]:
    """Keep the records that have at least half of a text's words, those with most first."""
    wanted = set(terms(text)) - QUESTIONING
    shared = ((len(wanted.intersection(terms(f"{o.text} {o.place}"))), o) for o in records)
    kept = [(count, seen) for count, seen in shared if 2 * count >= len(wanted) > 0]
    return [Hit(seen) for _, seen in sorted(kept, key=lambda pair: -pair[0])]


def with_clocks(finding: Finding, inquiry: Inquiry, memory: Memory) -> Finding:
    """End the answer with what is known of wrong clocks, if it bears on it."""
    reply, dated, plan = finding.reply, inquiry.dating, finding.plan
    if not dated or reply.status not in ("answered", "not_observed"):
        return finding
    if reply.reason == NOT_UNDERSTOOD:
        return finding
    minute, cited = memory.calendar.minute, [hit.observation for hit in finding.hits]
    doubts: dict[str, str] = {}
    for agent, doubt in (
        *((seen.agent, _doubt(seen, dated)) for seen in cited),
        *_cut_off(memory, finding.about or finding.scope or inquiry.scope, dated),
    ):
        if doubt:
            doubts.setdefault(agent, doubt)
    said, notes = list(doubts.values())[:_MOST_NAMED], []
    if len(doubts) > _MOST_NAMED:
        said.append(f"{len(doubts) - _MOST_NAMED} more may be off.")
    if strays := [seen for seen in left_out(memory, inquiry) if seen not in cited]:
        notes.append(f"Records stamped as late as {minute(strays[0].start)} were left out.")
        if hits := bearing_on(plan.target.text if plan else inquiry.request.question, strays):
            seen = hits[0].observation
            said.append(
                f"Left out, as {seen.agent}'s clock stamped it {minute(seen.start)}: "
                f"“{shorten(seen.text, 100)}”"
            )
    if max(dated.last, dated.now) + AHEAD < dated.reach and not inquiry.request.now:
        notes.append(f"Now is {minute(dated.now)}: the few later records may be wrongly stamped.")
    answer, explanation = " ".join([reply.answer, *said]), " ".join([reply.explanation, *notes])
    return replace(finding, reply=replace(reply, answer=answer, explanation=explanation.strip()))
