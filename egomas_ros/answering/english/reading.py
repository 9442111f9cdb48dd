"""From a message to a plan, by rules alone: its question, its time words, then its form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from egomas_ros.answering.english.clauses import Names, read_clause
from egomas_ros.answering.english.messages import main_question
from egomas_ros.answering.english.ordering import names_a_thing, plan_order
from egomas_ros.answering.english.placing import has_content
from egomas_ros.answering.english.questions import RulePlanner
from egomas_ros.answering.english.sides import Comparison, comparison, either_or
from egomas_ros.answering.english.time_words import Period, read_period
from egomas_ros.answering.english.visual import is_read_off_a_thing, read_visual
from egomas_ros.answering.plan import Clause, Plan, Side, Wanted
from egomas_ros.answering.visual_query import VisualQuery
from egomas_ros.memory.strays import AHEAD
from egomas_ros.records import Scope
from egomas_ros.text.words import terms, words
from egomas_ros.times import LATEST, Calendar

_LONGEST = 40  # Words. A longer question has no common form.
_RECENT = re.compile(r"\b(?:I|me|my|we|our|us|last|just|now|recently|before|earlier|is|are)\b")
_UNIT = re.compile(r"week(?:end)?|month|year", re.I)
_A_NORM = re.compile(r"\b(?:usual|normal|average|before|ever|expected|planned)\w*$", re.I)
_OF_SETS = ("list", "unvisited", "changes", "compare", "duration")


def narrow(scope: Scope, period: Period, calendar: Calendar) -> tuple[Scope, list[str]]:
    """Cut a scope to what the time words said, and say how they were read."""
    if not period.said:
        return scope, []
    # A record that only touches the span's start is not in it.
    since = max(scope.since, period.since + 1 if period.since is not None else 0)
    since = min(since, LATEST)
    until = scope.until if period.until is None else min(scope.until, period.until - 1)
    start = calendar.minute(since) if since else "the beginning"
    said = " ".join(period.said)
    note = f"“{said}” was read as {start} to {calendar.minute(max(until, since) + 1)}."
    return replace(scope, since=since, until=max(until, 0)), [note]


def _visual(plan: Plan) -> VisualQuery | None:
    is_plain = not (plan.anchors or plan.target.stranger or plan.quantifier or plan.negated)
    if not is_plain or plan.operation in _OF_SETS or plan.target.is_visit:
        return None
    visual = read_visual(plan.question, plan.target.agents, plan.target.places)
    return visual if not plan.speaker or (visual and is_read_off_a_thing(visual)) else None


@dataclass(frozen=True)
class QuestionReader:
    """What a question is read against."""

    names: Names
    calendar: Calendar
    now: int
    scope: Scope
    options: Sequence[str] = ()

    def period(self, text: str) -> Period:
        """Read the time words. With options, which morning is meant is for the evidence to show."""
        return read_period(text, self.now, self.calendar, by_itself=not self.options)

    def read(self, message: str) -> tuple[Plan, Period]:
        """Plan a tidied message, and give the time words that set its span."""
        blank = Plan("order", Clause(), self.scope, question=message)
        # In a list of happenings, "tomorrow" or "in the evening" describes one of them.
        listed = plan_order(message, self.options, blank, self.names) if ")" in message else None
        if listed and listed.labels:
            return self._completed(listed, message), Period(message)
        question, remarks = main_question(message, self.is_time)
        said = words(question)
        if len(said) > _LONGEST and not self.options:
            unread = replace(blank, operation="read", left_over=tuple(said[_LONGEST:]))
            return replace(unread, message=message), Period(message)
        period = self.period(question)
        plan = (None if self.options else self._with_sides(question, period)) or self._one(period)
        left_over = (*plan.left_over, *words(" ".join(remarks)))
        plan = replace(plan, left_over=left_over, doubt=period.doubt)
        whole = period if message == question else self.period(message)
        return self._completed(plan, whole.rest), period

    def is_time(self, piece: str) -> bool:
        """Tell whether some words say when, and nothing else."""
        period = self.period(piece)
        return bool(period.said) and set(words(period.rest)) <= {"and", "from", "for", "on"}

    def _completed(self, plan: Plan, message: str) -> Plan:
        recent = bool(_RECENT.search(message))
        return replace(plan, message=message, favours_recent=recent, visual=_visual(plan))

    def _one(self, period: Period) -> Plan:
        # "Since Monday" ends now, and not with a record that is stamped weeks later.
        until = min(self.scope.until, self.now + AHEAD) if period.said else self.scope.until
        scope, notes = narrow(replace(self.scope, until=until), period, self.calendar)
        plan = RulePlanner(self.names).plan(period.rest, self.options, scope)
        is_from_to = plan.target.is_state and any(
            s.lower().startswith("from ") for s in period.said
        )
        if (period.throughout or is_from_to) and plan.operation in ("whether", "state"):
            plan = replace(plan, operation="whether", throughout=True, scene=None)
        return replace(plan, notes=tuple(notes), is_timed=bool(period.said), message=period.rest)

    def _with_sides(self, question: str, period: Period) -> Plan | None:
        if compared := comparison(question):
            return self._compared(question, compared)
        before, _, after = question.partition(" or ")
        by_time = bool(after and self.period(before).said and self.period(after).said)
        if not (split := either_or(question if by_time else period.rest, self.names)):
            return None
        whole = self._one(Period(question) if by_time else period)
        if whole.operation == "order":
            return None
        periods = (self.period(q) if by_time else replace(period, rest=q) for q in split.questions)
        sides = tuple(map(Side, split.labels, map(self._one, periods)))
        # "A cat or a dog" is happy with either.
        is_any = all(words(label)[:1] in (["a"], ["an"], ["any"]) for label in split.labels)
        wants: Wanted = "yes_no" if is_any and not sides[0].plan.target.is_state else "thing"
        wants = "agent" if sides[0].plan.wants == "agent" else wants
        target = Clause(places=sides[0].plan.target.places if wants == "yes_no" else ())
        either = Plan("either", target, whole.scope, wants, sides=sides, question=whole.question)
        return replace(either, notes=tuple(dict.fromkeys(n for s in sides for n in s.plan.notes)))

    def _is_no_side(self, other: Clause) -> bool:
        """Tell "than usual", and a name that nobody has, from a thing that was never seen."""
        is_name = other.text.istitle() and not self.names.knows(terms(other.text))
        return is_name or bool(_A_NORM.search(other.written))

    def _compared(self, question: str, compared: Comparison) -> Plan:
        own, period = self.period(compared.counted), self.period(compared.other)
        other = read_clause(period.rest, self.names)
        if period.said and not own.said:
            # In "more than Bo yesterday" it is the time of both. Alone, it is set against now.
            unit = _UNIT.search(" ".join(period.said))
            present = self.period(f"this {unit[0]}" if unit else "today")
            own = replace(period if has_content(period.rest) else present, rest=own.rest)
        first = self._one(own)
        second = self._one(replace(period if period.said else own, rest=own.rest))
        if names_a_thing(other):
            second = self._one(
                replace(period if period.said else own, rest=f"how many {period.rest}")
            )
        elif other.agents or other.places:
            swapped = own.rest
            mine = (*first.target.agents[:1], *first.target.places[:1])
            for old, new in zip(mine, (*other.agents[:1], *other.places[:1]), strict=False):
                swapped = re.sub(re.escape(old), new.replace("\\", r"\\"), swapped, flags=re.I)
            second = self._one(replace(period if period.said else own, rest=swapped))
        is_same = (second.target, second.scope) == (first.target, first.scope)
        named = (
            [*first.target.agents, *first.target.places] if has_content(period.rest) else own.said
        )
        label = " ".join(named) if named and not names_a_thing(other) else first.target.text
        return Plan(
            "compare",
            Clause(unplaced=other.unplaced),
            self.scope,
            "thing" if compared.is_open or compared.is_choice else "yes_no",
            detail="name" if compared.is_choice else "",
            extreme="fewest" if compared.is_fewer else "most",
            sides=(Side(label, first), Side(compared.other, second)),
            question=question,
            notes=tuple(dict.fromkeys([*first.notes, *second.notes])),
            left_over=("than",) if is_same or self._is_no_side(other) else (),
        )
