"""One question's dealings with those who hold frames: find at once, choose here, then examine."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from egomas_ros.answering.inquiry import FrameAccess, Inquiry
from egomas_ros.looks import FIND, MOST_SEEN, Look, Order, Report, Segment
from egomas_ros.times import LATEST

_RESERVE = 0.5  # Seconds kept for the reply.
_LEAST_TIME = 1.0
_SEARCH_SHARE = 0.45  # Of the time that is left.
_MOST_NAMED = 5


class LookSession:
    """A robot that gave no reply is not waited for a second time."""

    def __init__(
        self, inquiry: Inquiry, access: FrameAccess, agents: Iterable[str], limit: float
    ) -> None:
        """`limit` is the most seconds to wait at each step."""
        self.agents = list(agents)
        self.limits = [inquiry.limit]  # A shorter one may be added.
        self.seen: list[Look] = []
        self.models: dict[str, None] = {}
        self.inquiry, self._access, self._limit = inquiry, access, limit
        self._coverage: dict[str, tuple[int, int]] = {}  # Frames had, and those searched.
        self._problems: dict[str, str] = {}
        self._partial: set[str] = set()  # Those who left some step undone.
        self._behind: set[str] = set()  # The same, since their latest search began.
        self._hampered: set[str] = set()  # Those who examined a frame in spite of a problem.

    @property
    def has_time(self) -> bool:
        """Whether another step can be taken."""
        return self._left() >= _LEAST_TIME

    @property
    def troubled(self) -> bool:
        """Whether anyone could not do what was asked."""
        return bool(self._problems)

    @property
    def thorough(self) -> list[str]:
        """Those who searched and examined every frame that they were asked to."""
        return [agent for agent in self.agents if agent not in self._partial]

    @property
    def is_out_of_time(self) -> bool:
        """Whether the question's own limit, and no shorter one, leaves no time for a step."""
        return self.inquiry.limit.left - _RESERVE < _LEAST_TIME

    @property
    def behind(self) -> list[str]:
        """Those who left a step undone, and did not make up for it in a later round."""
        return sorted(self._behind | self._hampered)

    def _fell_short(self, *agents: str) -> None:
        self._partial.update(agents)
        self._behind.update(agents)

    def _left(self) -> float:
        return min(limit.left for limit in self.limits) - _RESERVE

    def _heed_cancelling(self) -> None:
        if self.inquiry.cancelled.is_set():
            self.inquiry.check()

    def _ask(self, orders: Mapping[str, Order], share: float) -> Mapping[str, Report]:
        self._heed_cancelling()
        if not self.has_time:
            self._fell_short(*orders)
            return {}
        inquiry, limit = self.inquiry, min(max(self._left() * share, 0.5), self._limit)
        given = {
            agent: replace(order, time_limit=limit, read_only=inquiry.request.read_only)
            for agent, order in orders.items()
            if agent in self.agents and order.segments
        }
        reports = self._access.look(given, inquiry.cancelled) if given else {}
        self._heed_cancelling()
        self._behind -= {agent for agent, order in given.items() if order.task == FIND}
        self._fell_short(*(given.keys() - reports.keys()))
        for agent, report in reports.items():
            if report.problem:
                self._fell_short(agent)
                self._problems[agent] = report.problem
                if any(look.examined for look in report.looks):  # It is not offered again.
                    self._hampered.add(agent)
            if report.away:
                self.agents.remove(agent)
        return reports

    def _in_scope(self, report: Report, agent: str) -> list[Look]:
        scope = self.inquiry.scope
        return [
            replace(look, observation=replace(look.observation, agent=agent))
            for look in report.looks
            if scope.since <= look.observation.start <= scope.until
        ]

    def find(self, segments: Mapping[str, Sequence[Segment]]) -> list[Look]:
        """Have each agent choose unseen frames in its segments. Gives them all, best first."""
        orders = {}
        for agent, wanted in segments.items():
            seen = [look.observation.frame for look in self.seen if look.observation.agent == agent]
            orders[agent] = Order(tuple(wanted), FIND, seen=tuple(seen[-MOST_SEEN:]))
        found: list[Look] = []
        for agent, report in self._ask(orders, _SEARCH_SHARE).items():
            found += self._in_scope(report, agent)
            if report.model:
                self.models[report.model] = None
            if report.frames_searched < report.frames:
                self._fell_short(agent)
            had = self._coverage.get(agent, (0, 0))
            self._coverage[agent] = max(had, (report.frames, report.frames_searched))
        return sorted(found, key=lambda look: (-look.score, look.observation.agent))

    def examine(self, chosen: Sequence[Look], task: Order, share: float = 1) -> list[Look]:
        """Have the vision model do a task on frames that `find` gave."""
        by_agent: dict[str, list[Look]] = defaultdict(list)
        for look in chosen:
            by_agent[look.observation.agent].append(look)
        orders = {
            agent: replace(task, segments=tuple(Segment(frame=k.observation.frame) for k in looks))
            for agent, looks in by_agent.items()
        }
        scores = {(k.observation.agent, k.observation.frame): k.score for k in chosen}
        examined = [
            replace(look, score=scores.get((agent, look.observation.frame), 0))
            for agent, report in self._ask(orders, share).items()
            for look in self._in_scope(report, agent)
            if look.examined
        ]
        self.seen += examined
        self.inquiry.frames_examined = len(self.seen)
        self.models |= dict.fromkeys(filter(None, (k.observation.model for k in examined)))
        return examined

    def note(self, look: Look, task: Order, since: int, until: int) -> None:
        """Have a look stored again, with a span. Its robot still has the models' replies."""
        segment = Segment(since, min(until, LATEST - 1), frame=look.observation.frame)
        self._ask({look.observation.agent: replace(task, segments=(segment,))}, 1)

    def account(self) -> str:
        """Say how much was covered, and who could not help."""
        had = sum(frames for frames, _ in self._coverage.values())
        searched = sum(done for _, done in self._coverage.values())
        notes = [f"Searched {searched} of {had} frames, and examined {len(self.seen)}."]
        if not searched:
            notes = [f"Examined {len(self.seen)} of {had} frames."]
        problems = list(self._problems.items())
        notes += [f"{agent}: {problem.rstrip('.')}." for agent, problem in problems[:_MOST_NAMED]]
        if len(problems) > _MOST_NAMED:
            notes.append(f"{len(problems) - _MOST_NAMED} more robots had trouble.")
        if not self.has_time:
            notes.append("The time limit ended the looking.")
        return " ".join(notes)
