"""Says why there is no answer, for any method that has not said so itself."""

from collections.abc import Sequence
from dataclasses import replace

from egomas_ros.answering.inquiry import Finding, Hit, Inquiry
from egomas_ros.memory.gaps import NO_RECORDS, find_gaps
from egomas_ros.memory.latest import Latest
from egomas_ros.memory.reader import Memory
from egomas_ros.records import (
    FIRST_HAND,
    NOBODY_LOOKED,
    NOT_SEEN,
    NOT_UNDERSTOOD,
    Gap,
    Observation,
    Scope,
)
from egomas_ros.text.words import listed

_MOST_NAMED = 3


def _place(name: str) -> str:
    """Write "the laundry room", but "aisle 3" and "Ward B"."""
    is_common = name.islower() and not name.startswith("the ") and not name[-1].isdigit()
    return f"the {name}" if is_common else name


def _where(about: Scope) -> str:
    places = [_place(name) for name in about.places[:_MOST_NAMED]]
    if len(about.places) > _MOST_NAMED:
        places.append("the other places asked about")
    return f" in {' or '.join(places)}" if places else ""


def _causes(gaps: Sequence[Gap]) -> str:
    """Say why records are missing. The reply's `gaps` has the rest."""
    latest = dict.fromkeys((gap.agent, gap.reason) for gap in reversed(gaps))
    causes = [why if agent == "everyone" else f"{agent}: {why}" for agent, why in latest]
    return f" ({'; '.join(causes[:_MOST_NAMED])})" if causes else ""


class Reasons:
    """Tells "nobody looked" from "looked, and did not see it". Serves any number of threads."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._latest = memory, Latest(memory)

    def explain(self, finding: Finding, inquiry: Inquiry) -> Finding:
        """Give a `not_observed` finding its reason, and an answer that leads with it."""
        reply = finding.reply
        if reply.status != "not_observed" or reply.reason:
            return finding
        about = self._about(finding, inquiry)
        if about.until < about.since <= inquiry.now:
            answer = "Not understood: the times that were given do not overlap."
            return finding.refused(NOT_UNDERSTOOD, answer, hits=())
        if reply.frames_examined or self._was_watched(about, inquiry.now):
            return finding.refused(NOT_SEEN, reply.answer)
        last = self._last_before(about, inquiry)
        answer = self._nobody_looked(about, inquiry, last)
        return finding.refused(NOBODY_LOOKED, answer, hits=[Hit(last)] if last else ())

    def _about(self, finding: Finding, inquiry: Inquiry) -> Scope:
        about, allowed = finding.about or finding.scope or inquiry.scope, inquiry.scope
        # A summary of a day says little of its hours, so it counts only where there is no other.
        is_first_hand = any(kind in FIRST_HAND for kind in self._memory.count_kinds())
        return Scope(
            max(about.since, allowed.since),
            min(about.until, allowed.until),
            about.agents or allowed.agents,
            about.places,
            (*FIRST_HAND, "look") if is_first_hand else (),
        )

    def _was_watched(self, about: Scope, now: int) -> bool:
        if about.since > about.until:
            return False
        if self._latest.of(about):
            return True
        # A still scene's record grows only some time later. Until then the heartbeats vouch for it.
        until = max(min(about.until, now), about.since)
        lately = replace(about, since=until - self._memory.window, until=until, places=())
        for agent in self._memory.agents():
            if agent.heartbeat and (not about.agents or agent.name in about.agents):
                own = replace(lately, agents=(agent.name,))
                last = self._latest.of(own)
                if last and last.frame and (not about.places or last.place in about.places):
                    since_then = replace(own, since=last.end)
                    is_heard = agent.heartbeat.state == "recording"
                    if is_heard and not find_gaps(self._memory, since_then):
                        return True
        return False

    def _last_before(self, about: Scope, inquiry: Inquiry) -> Observation | None:
        if not inquiry.scope.since < about.since <= inquiry.now:
            return None
        return self._latest.of(replace(about, since=inquiry.scope.since, until=about.since - 1))

    def _was_empty(self, about: Scope, last: Observation) -> bool:
        """Tell whether the records show that the last visitor left, and where everyone else was."""
        for name in about.agents or [agent.name for agent in self._memory.agents()]:
            elsewhere = self._latest.of(replace(about, agents=(name,), places=()))
            if not (elsewhere.place if elsewhere else name != last.agent):
                return False
        return True

    def _when(self, about: Scope, now: int, last: Observation | None) -> str:
        minute = self._memory.calendar.minute
        if about.until >= now and last:
            return f" after {minute(last.end)}"
        if about.until >= now:
            return f" since {minute(about.since)}" if about.since else ""
        start, end = minute(about.since), minute(about.until + 1)
        if not about.since:
            return f" before {end}"
        return f" at {start}" if start == end else f" between {start} and {end}"

    def _nobody_looked(self, about: Scope, inquiry: Inquiry, last: Observation | None) -> str:
        memory, now, minute = self._memory, inquiry.now, self._memory.calendar.minute
        first, end = inquiry.dating.first if inquiry.dating else 0, memory.span()[1]
        if about.since > now and end:
            return f"Nobody looked: that time is still to come, as it is now {minute(now)}."
        if not all(about.agents):  # An empty name stands for nobody.
            return "Nobody looked: the request leaves out the robot that is asked about."
        if not end and not memory.last_removal():
            return "Nobody looked: nothing has been recorded yet."
        so_far = replace(about, until=min(about.until, now))
        gaps = [gap for gap in find_gaps(memory, so_far) if gap.reason != NO_RECORDS]
        who, where, when = listed(about.agents), _where(about), self._when(about, now, last)
        if last and about.places and not gaps and self._was_empty(about, last):
            what = f"{who} {'were' if about.agents[1:] else 'was'} not" if who else "no robot was"
        else:
            what = f"{who} recorded nothing" if who else "nothing was recorded"
        # Missing records may have been made, and then lost, forgotten or not yet delivered.
        lead = "Nobody looked, as far as the memory knows" if gaps else "Nobody looked"
        answer = f"{lead}: {what}{where}{when}{_causes(gaps)}."
        if last and about.until < now:
            return f"{answer} The last record before that is {last.agent}'s, at {minute(last.end)}."
        if about.until < first <= now:
            return f"{answer} The records begin at {minute(first)}."
        return answer
