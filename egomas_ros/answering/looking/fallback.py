"""The step of `timeline` that turns to the frames when the text leaves an answer open."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from egomas_ros.answering.inquiry import Finding, Hit, Inquiry, TimeLimit
from egomas_ros.answering.looking.coverage import still_holds
from egomas_ros.answering.looking.ending import unfinished
from egomas_ros.answering.looking.rounds import LookRounds
from egomas_ros.answering.looking.session import LookSession
from egomas_ros.answering.looking.voting import Verdict, confirming, decide, only_read
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.method import Timeline
from egomas_ros.answering.visual_query import VisualQuery
from egomas_ros.extras import Asked
from egomas_ros.facts import PERSON, facts_of
from egomas_ros.looks import ASK, CONTENTS, COUNT, THING, Look
from egomas_ros.memory.index.search import Search, all_of, term
from egomas_ros.records import NOBODY_LOOKED, NOT_UNDERSTOOD, Observation, Scope
from egomas_ros.text.words import COLOURS, stem, terms, words
from egomas_ros.times import Calendar

_MOST_READ = 200
_TENSES = {"was": "is", "were": "is", "are": "is", "did": "does", "do": "does"}

_SURE = 3  # Frames that agree.


def _key(text: str) -> list[str]:
    return [stem(_TENSES.get(word, word)) for word in words(text)]


def _recall(search: Search, visual: VisualQuery, scope: Scope) -> list[Look]:
    """List the looks in a scope at the same things for the same question, newest first."""
    if not (named := terms(" ".join(visual.subjects))):
        return []
    query, looks = all_of([term(t) for t in named]), replace(scope, kinds=("look",))
    wanted = ASK, _key("; ".join(visual.subjects)), _key(visual.question)
    found = islice(search.matching(query, looks, newest_first=True), _MOST_READ)
    earlier = [
        Look(0, seen, present=True, answer=asked.answer)
        for seen, asked in ((seen, Asked.of(seen)) for seen in found)
        if (asked.task, _key(asked.subjects), _key(asked.question)) == wanted
    ]
    return confirming(visual, earlier)


class SecondLook(Timeline):
    """The text's answer stands unless the frames give one."""

    def answer(self, inquiry: Inquiry) -> Finding:
        """Answer from the text, from an earlier look, or from the frames."""
        finding = super().answer(inquiry)
        mode, access = inquiry.request.look_again, self._resources.access
        if not (plan := finding.plan) or mode == "off" or finding.reply.reason == NOT_UNDERSTOOD:
            return finding
        if mode == "auto" and not self._is_open(plan, finding):
            return finding

        def without_looking(why: str) -> Finding:
            return _noted(finding, why) if mode == "on" else finding

        if not access or not (holders := access.agents()):
            return without_looking("There are no frames to look at.")
        context = QuestionContext(self._toolkit, inquiry)
        scope, visual = _scope(plan), plan.visual
        if not visual:
            return without_looking("No single frame can answer this.")
        if mode == "auto" and visual.aspect == COUNT and len(_frames_counted(finding)) > 1:
            return finding  # One frame cannot check what was counted over several.
        direction = _direction(plan, visual)
        if visual.wants == "detail" and _rests_on_a_look(finding):
            # "The lid of the jar is red" must not answer for the jar.
            finding = _not_observed(finding)
        agents = [agent for agent in holders if not scope.agents or agent in scope.agents]
        earlier = [] if mode == "on" else _recall(context.search, visual, scope)
        earlier = only_read(visual, earlier, self._resources.team)
        calendar = self._resources.memory.calendar
        if (recalled := self._decide(inquiry, visual, earlier, direction)).answer:
            note = "Answered from an earlier look at the frames."
            finding = _noted(_answered(finding, recalled, calendar), note)
            if still_holds(earlier, scope, agents, direction):
                return finding
        if not agents:
            return without_looking("There are no frames to look at.")
        settings = self._resources.team.looking
        session = LookSession(inquiry, access, agents, settings.robot_time_limit)
        if mode == "auto":
            session.limits.append(TimeLimit(0, settings.auto_time_limit))
        rounds = LookRounds(self._resources, session, visual, direction)
        verdict = self._decide(inquiry, visual, rounds.run(scope, finding), direction)
        note = f"Looked again for “{visual.query}”. {session.account()}"
        if best := verdict.looks or recalled.looks:
            rounds.note(best[0], scope)
        if verdict.answer and direction:
            note += f" It is the {'latest' if direction > 0 else 'earliest'} sighting among them."
        if not verdict.answer and self._is_unconfirmed(finding, visual, session.seen):
            finding = _not_observed(finding)
            note += " They did not bear out the records' unsure answer."
        if verdict.answer:
            finding = _answered(finding, verdict, calendar)
        elif finding.reply.status == "not_observed":
            finding = self._unanswered(finding, session, scope, rounds.was_cut_short)
        finding = _noted(finding, note)
        model = _joined(finding.reply.model, *session.models)
        taken = finding.reply.rounds + inquiry.round
        return _with(finding, model=model, rounds=taken, frames_examined=len(session.seen))

    def _unanswered(
        self, finding: Finding, session: LookSession, scope: Scope, was_cut_short: bool
    ) -> Finding:
        """Tell a look that found nothing from one that stopped early."""
        memory = self._resources.memory
        # A robot that recorded nothing then has no frames of it, so its absence costs nothing.
        behind = [
            agent
            for agent in session.behind
            if any(memory.observations(replace(scope, agents=(agent,), places=()), limit=1))
        ]
        if behind or was_cut_short:
            return unfinished(finding, session, behind)
        if session.seen and finding.reply.reason == NOBODY_LOOKED:
            return _not_observed(finding)
        return finding

    def _is_open(self, plan: Plan, finding: Finding) -> bool:
        reply = finding.reply
        if reply.status != "answered" or reply.confidence < self._resources.team.looking.below:
            return True
        if _rests_on_a_look(finding):
            return True
        if plan.sort == "number" and _counts_things_once(finding):
            return True
        if _names_from_a_caption(plan.visual, finding):
            return True
        of_colour = plan.detail in ("colour", "colours")
        return of_colour and set(map(stem, COLOURS)).isdisjoint(terms(reply.answer))

    def _is_unconfirmed(self, finding: Finding, visual: VisualQuery, seen: Sequence[Look]) -> bool:
        """Tell whether an unsure detail came from the facts of a scene that was now examined."""
        reply, first = finding.reply, finding.hits[0].observation if finding.hits else None
        if not (first and facts_of(first) and visual.wants == "detail" and visual.aspect):
            return False
        is_unsure = reply.confidence < self._resources.team.looking.below
        stamps = [look.observation.start for look in seen if look.observation.agent == first.agent]
        is_seen = any(first.start <= stamp <= first.end for stamp in stamps)
        return reply.status == "answered" and is_unsure and is_seen

    def _decide(
        self, inquiry: Inquiry, visual: VisualQuery, looks: Sequence[Look], direction: int
    ) -> Verdict:
        # A frame that was stored twice is still one frame.
        looks = list({(k.observation.agent, k.observation.frame): k for k in looks[::-1]}.values())
        looks.reverse()
        if direction and looks:
            looks = [max(looks, key=lambda look: direction * look.observation.start)]
        clock = self._resources.memory.calendar.minute
        return decide(visual, looks, inquiry.request.options, clock)


def _rests_on_a_look(finding: Finding) -> bool:
    """Tell whether the text's answer was read from a look, which answers one question only."""
    first = finding.hits[0].observation if finding.hits else None
    return bool(first and finding.reply.status == "answered" and Asked.of(first).task == ASK)


def _frames_counted(finding: Finding) -> list[Observation]:
    """List the observations with facts that the text's answer rests on."""
    cited = [hit.observation for hit in finding.hits] if finding.reply.status == "answered" else []
    return [seen for seen in cited if seen.kind != "look" and facts_of(seen)]


def _counts_things_once(finding: Finding) -> bool:
    """Tell whether a count is one view's. The detector is seldom wrong about people."""
    marks = [mark.label for hit in finding.hits for mark in hit.marks]
    return len(_frames_counted(finding)) == 1 and not any(PERSON in label for label in marks)


def _names_from_a_caption(visual: VisualQuery | None, finding: Finding) -> bool:
    """Tell whether what is on or near a thing rests on a caption that no detector bore out."""
    first = finding.hits[0] if finding.hits else None
    is_unmarked = first and facts_of(first.observation) and not first.marks
    return bool(is_unmarked and visual and visual.aspect in (CONTENTS, THING))


def _scope(plan: Plan) -> Scope:
    # A named agent that the request rules out leaves nobody, which is not everybody.
    scope = plan.target.narrow(plan.scope) or replace(plan.scope, agents=("",))
    return replace(scope, places=plan.target.places)


def _direction(plan: Plan, visual: VisualQuery) -> int:
    """Give 1 where the latest sighting is wanted, -1 for the earliest, and 0 for any."""
    if plan.operation == "first":
        return -1
    is_state = plan.operation == "state" and visual.wants == "detail"
    return int(is_state or (plan.operation == "last" and visual.wants != "detail"))


def _joined(*models: str) -> str:
    return ", ".join(dict.fromkeys(filter(None, ", ".join(models).split(", "))))


def _with(finding: Finding, **fields: Any) -> Finding:
    return replace(finding, reply=replace(finding.reply, **fields))


def _not_observed(finding: Finding) -> Finding:
    return finding.refused("", "Not observed.")  # `Answerer` works out the reason.


def _noted(finding: Finding, note: str) -> Finding:
    return _with(finding, explanation=f"{finding.reply.explanation} {note}".strip())


def _answered(finding: Finding, verdict: Verdict, calendar: Calendar) -> Finding:
    reply = replace(
        finding.reply,
        status="answered",
        answer=verdict.answer,
        choice=verdict.choice,
        reason="",
        value=verdict.value(calendar.iso),
        confidence=round(0.5 + 0.1 * min(len(verdict.looks), _SURE), 2),
        model=_joined(finding.reply.model, *(look.observation.model for look in verdict.looks)),
    )
    hits = [Hit(look.observation, look.score) for look in verdict.looks]
    return replace(finding, reply=reply, hits=hits)
