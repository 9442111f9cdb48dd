"""From a request to a plan: wording and time words first, then the rules or a model."""

from dataclasses import replace

from pydantic import BaseModel, Field

from egomas_ros.answering.english.clauses import Names, has_content, match_name, read_clause
from egomas_ros.answering.english.normalise import main_question, tidy
from egomas_ros.answering.english.questions import RulePlanner, plan_order
from egomas_ros.answering.english.spelling import mend_spelling
from egomas_ros.answering.english.time_words import Period, read_period
from egomas_ros.answering.inquiry import Inquiry
from egomas_ros.answering.plan import Clause, Operation, Plan, Relation, Role, Wanted
from egomas_ros.answering.reader.prompt import question_block
from egomas_ros.answering.reader.reading import Reader
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.moments import at_its_moment
from egomas_ros.memory.index.search import term
from egomas_ros.models.interfaces import Generator, UnparsableError
from egomas_ros.models.prompting import data_block
from egomas_ros.records import Scope
from egomas_ros.text.words import stem, terms
from egomas_ros.times import LATEST, Calendar

_TASK = """\
Do not answer the question. Write its search plan as a JSON object with these keys.
"operation": first, last (also for "where is it now"), who, count (how many times or things), \
count_agents, most, whether (did it ever happen), state (is it so now), order (compare the \
anchors), meanwhile (what went on around the anchors), recap, said, or read (anything else).
"wants": time, day, place, agent, yes_no or thing; for order: first, last or sequence.
"thing": what to look for, in the question's own words, with any colour or place.
"agent": the agent that is to have seen or done it, or "".
"role": saw, did or any.
"relation": during, before, after, between, or "" if no other happening sets the time.
"anchors": those other happenings, in the question's own words.
"speaker": for said, who spoke, or ""."""


class _Written(BaseModel):
    operation: Operation
    wants: Wanted
    thing: str = Field(max_length=200)
    agent: str = Field(default="", max_length=200)
    role: Role = "any"
    relation: Relation = ""
    anchors: list[str] = Field(default=[], max_length=8)
    speaker: str = Field(default="", max_length=200)


def _check(written: _Written, question: str) -> None:
    """Refuse a plan that looks for something else than was asked, or cannot be run."""
    told = " ".join([written.thing, written.agent, written.speaker, *written.anchors])
    needed = 2 if written.operation == "order" or written.relation == "between" else 0
    needed = needed or int(written.operation == "meanwhile" or bool(written.relation))
    aimless = not terms(written.thing + written.agent)
    aimless = aimless and written.operation not in ("order", "meanwhile", "recap")
    if not set(terms(told)) <= set(terms(question)) or len(written.anchors) < needed or aimless:
        raise UnparsableError("Unparsable reply (its plan does not fit the question)")


def _plan_by_model(inquiry: Inquiry, model: Generator, names: Names, by_rules: Plan) -> Plan:
    """Replace all of a plan but its span of time. May raise `ModelError`."""
    question = by_rules.question
    prompt = f"{data_block('agents', names.agents[:100])}\n{question_block(question)}"
    written = Reader(model, inquiry).ask(f"{prompt}\n{_TASK}", _Written, max_tokens=200)
    _check(written, question)
    target: Clause = read_clause(written.thing, names, written.role)
    if agent := match_name(written.agent, names.agents):
        target = replace(target, agents=(agent,), role=written.role)
    elif written.agent:
        target = replace(target, stranger=by_rules.target.stranger)
    anchored = bool(written.relation) or written.operation in ("order", "meanwhile")
    return replace(
        by_rules,
        operation=written.operation,
        wants=written.wants,
        target=replace(target, sought=by_rules.target.sought),
        relation=written.relation or ("during" if written.operation == "meanwhile" else ""),
        anchors=tuple(read_clause(text, names) for text in written.anchors if anchored),
        speaker=written.speaker,
        planner=model.name,
    )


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


def _spelt_right(context: QuestionContext) -> tuple[str, list[str]]:
    names, past = set(context.names.words()), replace(context.inquiry.scope, since=0)

    def was_seen(word: str) -> bool:
        return word in names or context.search.count(term(stem(word)), past) > 0

    question = tidy(context.inquiry.request.question)
    question, notes = mend_spelling(question, [*context.search.vocabulary(), *names], was_seen)
    return tidy(question), notes


def plan_by_rules(context: QuestionContext) -> Plan:
    """Plan a question with no language model."""
    inquiry, planner = context.inquiry, RulePlanner(context.names)
    options = inquiry.request.options
    whole, notes = _spelt_right(context)
    # In a list of happenings, "tomorrow" or "in the evening" describes one of them.
    listed = plan_order(whole, options, Plan("order", Clause(), inquiry.scope), context.names)
    if listed and listed.labels:
        return replace(listed, question=whole, message=whole, notes=tuple(notes))

    def period_of(text: str) -> Period:
        # With options, which morning is meant is for the evidence to show.
        return read_period(text, inquiry.now, context.calendar, by_itself=not options)

    def time_in(text: str) -> str:
        period = period_of(text)
        return "" if has_content(period.rest) else " ".join(period.said)

    period = period_of(main_question(whole, time_in))
    if not period.said and planner.plan(period.rest, options, inquiry.scope).operation == "recap":
        period = replace(period_of(whole), rest=period.rest)  # "I was away today. What went on?"
    scope, read_as = narrow(inquiry.scope, period, context.calendar)
    plan = planner.plan(period.rest, options, scope)
    if timed := at_its_moment(context, plan, period):
        plan, read_as = timed, list(timed.notes)
    return replace(plan, message=period_of(whole).rest, notes=(*notes, *read_as))


def plans(context: QuestionContext, planner: str) -> list[Plan]:
    """Give the plans to try in turn: the model's, if one is set and writes one, then the rules'."""
    by_rules, model = plan_by_rules(context), context.generator
    if model is None or planner == "rules" or context.inquiry.request.options:
        return [by_rules]
    written = context.use(
        model.name, lambda: _plan_by_model(context.inquiry, model, context.names, by_rules)
    )
    return [written, by_rules] if written else [by_rules]
