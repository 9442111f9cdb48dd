"""VideoAgent (Wang et al., ECCV 2024): answer from a few frames, and fetch more while unsure."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from egomas_ros.answering.english.clauses import find_names
from egomas_ros.answering.english.reading import narrow
from egomas_ros.answering.english.time_words import read_period
from egomas_ros.answering.english.visual import any_visual, read_visual
from egomas_ros.answering.inquiry import (
    Finding,
    FrameAccess,
    Hit,
    Inquiry,
    Resources,
    StoppedError,
    unparsable,
)
from egomas_ros.answering.looking.ending import unfinished
from egomas_ros.answering.looking.reasoners import Likeness, ModelReasoner, Reasoner, Voting
from egomas_ros.answering.looking.session import LookSession
from egomas_ros.answering.looking.voting import Clock, Verdict
from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.looks import MOST_SEGMENTS, Look, Segment
from egomas_ros.models.interfaces import UnparsableError
from egomas_ros.models.loading import Models
from egomas_ros.records import NOBODY_LOOKED, NOT_SEEN, NOT_UNDERSTOOD, UNPARSABLE, Reply, Scope
from egomas_ros.settings.team import Team
from egomas_ros.times import from_seconds

_ENOUGH = 3
_CAPTION_SHARE = 0.8  # Of the time left, so that the reasoner can still answer.


def _spread(found: Sequence[Look], count: int) -> list[Look]:
    """Take frames at even times, and from different agents where that costs little."""
    left = sorted(found, key=lambda look: (look.observation.start, look.observation.agent))
    if len(left) <= count:
        return left
    first, last = left[0].observation.start, left[-1].observation.start
    step = (last - first) / max(count - 1, 1)
    chosen: list[Look] = []
    for at in range(count):
        used = [look.observation.agent for look in chosen]
        costs = [
            abs(seen.start - first - step * (at if count > 1 else 0.5))
            + (step / 2 + 1) * used.count(seen.agent)
            for seen in (look.observation for look in left)
        ]
        chosen.append(left.pop(costs.index(min(costs))))
    return chosen


@dataclass
class Loop:
    """One question's rounds. The frames of all the agents are one timeline."""

    session: LookSession
    reasoner: Reasoner
    team: Team
    scope: Scope
    verdict: Verdict = field(default_factory=Verdict)
    ratings: list[int] = field(default_factory=list)

    def run(self) -> None:
        """Go round until sure, or out of rounds, frames or time."""
        settings, inquiry, session = self.team.videoagent, self.session.inquiry, self.session
        whole = Segment(self.scope.since, self.scope.until, count=settings.first_frames)
        chosen = _spread(session.find({agent: [whole] for agent in session.agents}), whole.count)
        while chosen and session.has_time:
            inquiry.round += 1
            inquiry.stage(f"round {inquiry.round}: captioning {len(chosen)} frames")
            session.examine(chosen, self.reasoner.task, _CAPTION_SHARE)
            if not (seen := sorted(session.seen, key=lambda look: look.observation.start)):
                return
            self.verdict = self.reasoner.answer(seen)
            if settings.self_rating:
                self.ratings.append(self.reasoner.rate(seen, self.verdict))
            if inquiry.round == settings.rounds or _ENOUGH in self.ratings or not session.has_time:
                return
            chosen = self._fetch(seen)

    def _fetch(self, seen: Sequence[Look]) -> list[Look]:
        settings, scope = self.team.videoagent, self.scope
        stamps = sorted({look.observation.start for look in seen})
        room = 1.5 * from_seconds(self.team.frames.period)
        spans = [(a, b) for a, b in pairwise(stamps) if settings.segments and b - a > room]
        spans = spans or [(stamps[0], stamps[-1])]
        wants = self.reasoner.wants(seen, spans)[:MOST_SEGMENTS]
        # The outer segments reach to the ends, for frames that are older or newer than any seen.
        ends = {stamps[0]: scope.since}, {stamps[-1]: scope.until}
        inner = [(ends[0].get(since, since), ends[1].get(until, until)) for since, until in spans]
        each = settings.queries if len(wants) == len(spans) == 1 else 1
        segments = [Segment(*inner[at], query, each) for at, query in wants]
        best: list[Look] = []
        for look in self.session.find(dict.fromkeys(self.session.agents, segments)):
            if sum(other.segment == look.segment for other in best) < each:
                best.append(look)
        return best[: settings.queries]


def run_videoagent(
    inquiry: Inquiry,
    access: FrameAccess,
    team: Team,
    models: Models,
    *,
    clock: Clock,
    iso: Clock,
    scope: Scope | None = None,
    question: str = "",
) -> Finding:
    """Answer from frames alone. `scope` and `question` are the request's, less its time words.

    `clock` writes a time for people, and `iso` for programs.
    """
    if inquiry.request.look_again == "off":
        raise InputError("videoagent reads nothing but frames, so look_again cannot be off")
    scope = scope or inquiry.scope
    agents = [agent for agent in access.agents() if not scope.agents or agent in scope.agents]
    if not agents:
        raise UnavailableError(
            "videoagent has no frames to look at: it needs robots that keep them, "
            "or videos or bags that are still where they were ingested"
        )
    session = LookSession(inquiry, access, agents, team.looking.robot_time_limit)
    question = question or inquiry.request.question
    reasoner: Reasoner
    if generator := models.generator():
        reasoner = ModelReasoner(inquiry, generator, question, clock, team.videoagent.queries)
    elif inquiry.request.options and (embedder := models.embedder()):
        reasoner = Likeness(inquiry, embedder, clock)
    else:
        reasoner = Voting(inquiry, any_visual(question), clock, team)
    loop = Loop(session, reasoner, team, scope)
    try:
        if scope.since <= scope.until:
            loop.run()
    except UnparsableError as error:
        return unparsable(error, reasoner.name)
    except StoppedError:
        if inquiry.cancelled.is_set() or not (loop.verdict.answer or loop.verdict.choice >= 0):
            raise
    if not session.seen and not session.has_time:
        raise StoppedError(f"The time limit passed before a frame was seen. {session.account()}")
    if not session.seen and session.troubled:
        raise UnavailableError(f"No frame could be seen. {session.account()}")
    return _with_reason(_finding(loop, iso), loop)


def _with_reason(finding: Finding, loop: Loop) -> Finding:
    session = loop.session
    if finding.reply.status == "answered":
        return finding
    if session.behind or (
        session.inquiry.round < loop.team.videoagent.rounds and not session.has_time
    ):
        return unfinished(finding, session, session.behind)
    if not session.seen:
        return finding.refused(NOBODY_LOOKED, "Nobody looked: there are no frames of that time.")
    return finding.refused(NOT_SEEN, finding.reply.answer)


def _finding(loop: Loop, iso: Clock) -> Finding:
    verdict, session, reasoner = loop.verdict, loop.session, loop.reasoner
    rating = loop.ratings[-1] if loop.ratings else 2
    answered = bool(verdict.answer) and rating > 1
    notes = [session.account(), *reasoner.notes]
    if loop.ratings:
        notes.append(f"Confidence by round, out of 3: {', '.join(map(str, loop.ratings))}.")
    reply = Reply(
        "answered" if answered else "not_observed",
        verdict.answer if answered else "Not observed in the frames that were examined.",
        choice=max(verdict.choice, 0) if session.inquiry.request.options else -1,
        confidence=round(0.3 * rating, 2) if answered else 0.0,
        model=", ".join(dict.fromkeys(filter(None, [reasoner.name, *session.models]))),
        explanation=" ".join(notes),
        rounds=session.inquiry.round,
        frames_examined=len(session.seen),
        value=verdict.value(iso) if answered else None,
    )
    looks = verdict.looks or [look for look in session.seen if look.observation.text]
    return Finding(reply, [Hit(look.observation, look.score) for look in looks], loop.scope)


class VideoAgent:
    """The method on a team or a memory, where a question may name robots and times."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources

    def search(self, inquiry: Inquiry, top: int) -> Sequence[Hit]:
        """Give the frames that the answer rests on."""
        inquiry.request = inquiry.request.model_copy(update={"read_only": True})
        finding = self.answer(inquiry)
        if finding.reply.reason == UNPARSABLE:
            raise UnparsableError(finding.reply.answer)
        return finding.hits[:top]

    def answer(self, inquiry: Inquiry) -> Finding:
        """Run the loop over the frames of the robots and span that are asked about."""
        resources, calendar = self._resources, self._resources.memory.calendar
        if not resources.access:
            raise UnavailableError("videoagent was given no way to reach frames")
        period = read_period(inquiry.request.question, inquiry.now, calendar)
        if period.doubt:
            answer = f"Not understood: {period.doubt}"
            return Finding(Reply("not_observed", answer, reason=NOT_UNDERSTOOD))
        scope, notes = narrow(inquiry.scope, period, calendar)
        question, known = period.rest, scope.agents or resources.access.agents()
        named = tuple(dict.fromkeys(name for name, _, _ in find_names(question, known)))
        if named and (visual := read_visual(question, named)):
            question = visual.question if visual.wants == "detail" else question
        finding = run_videoagent(
            inquiry,
            resources.access,
            resources.team,
            resources.models,
            clock=lambda stamp: f"{calendar.local(stamp):%Y-%m-%d %H:%M:%S}",
            iso=calendar.iso,
            scope=replace(scope, agents=named or scope.agents),
            question=question,
        )
        return finding.after(" ".join(notes))
