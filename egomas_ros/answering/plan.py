"""A question as a typed plan, whichever planner wrote it. What runs it reads no English."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal

from egomas_ros.answering.scene import SceneQuestion, Sought
from egomas_ros.answering.visual_query import VisualQuery
from egomas_ros.records import Scope

Operation = Literal[
    "read",  # Find the passage that answers it.
    "first",
    "last",  # With `wants` place, this is "where is it now".
    "who",
    "count",
    "count_agents",
    "most",
    "whether",
    "state",  # Whether it holds now, going by the latest sighting.
    "order",
    "meanwhile",
    "recap",
    "said",
    "duration",
    "list",
    "either",  # Which of `sides` holds.
    "compare",  # Whether the first of `sides` counts more than the second, or fewer.
    "changes",
    "unvisited",
]
Wanted = Literal["time", "day", "place", "agent", "thing", "yes_no", "first", "last", "sequence"]
Sort = Literal["place", "time", "duration", "number", "person", "yes_no", "thing"]
Role = Literal["any", "saw", "did"]
Relation = Literal["", "during", "before", "after", "between"]
# Of the agents, or for `state` of the things. `only`: none but those that are named.
Quantifier = Literal["", "all", "only", "none"]
Extreme = Literal["most", "fewest", "never"]
Goal = Literal["", "any", "nearest"]
Detail = Literal[
    "",
    "colour",
    "colours",  # Of each of several things.
    "name",
    "owner",
    "time",
    "length",
    "cause",
    "object",  # What the act was done to.
    "record",  # Any sentence with all of the words answers it.
    "present",  # For `count`: how many are there, and not how many there have been.
    "amount",  # For `most`: the things that the records number, and not the times.
    "people",  # For `count` and `who`: they need be no agents.
]


@dataclass(frozen=True)
class Clause:
    """Something to look for: "the door was opened", and who is to have seen or done it."""

    text: str = ""  # A record must account for each of these words.
    agents: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    role: Role = "any"
    stranger: str = ""  # A name given as the one who saw it, which no agent has.
    written: str = field(default="", compare=False)  # As it was put: to quote, and to search by.
    sought: Sought | None = None  # The same for facts, if they can account for every word.
    subject: str = ""  # The start of `text`, where the rest says what it did or how it is.
    verb: str = ""  # The word of `text` that names an act.
    is_state: bool = False  # The rest of `text` says how or where `subject` is.
    claim: str = ""  # As a statement, for the judge.
    question: str = field(default="", compare=False)  # As a question, for the language model.
    nth: int = 0  # Which incident: 1 is the first, and -1 the last.
    arrives: bool = False  # It is about a thing's coming, which starts a visit.
    is_absence: bool = False  # It is about the thing's being gone.
    is_any: bool = False  # `subject` is any such thing, and not one that the asker has in mind.
    all_places: bool = False  # It must hold in each of `places`.
    is_speech: bool = False
    is_visit: bool = False  # Any record that an agent made in `places` shows it.
    any_agent: bool = False  # One of `agents` is enough.
    unplaced: tuple[str, ...] = ()  # Words that no field can hold.
    doubtful: tuple[str, ...] = ()  # Words of `text` that are more likely to be chat.

    def narrow(self, scope: Scope) -> Scope | None:
        """Keep a scope to the clause's agents, if it has any. None: the scope rules them out."""
        agents = tuple(a for a in self.agents if not scope.agents or a in scope.agents)
        if self.agents and not agents:
            return None
        return replace(scope, agents=agents or scope.agents)

    def thing(self) -> Clause:
        """Give the clause that looks for the subject alone, in whatever state and place."""
        places = tuple(place for place in self.places if place.lower() in self.subject.lower())
        return Clause(self.subject, self.agents, places, self.role, question=self.subject)

    def describe(self) -> str:
        """Put it in words."""
        parts = [f"“{self.text}”" if self.text else "anything"]
        if self.agents:
            verb = {"any": "involving", "saw": "seen by", "did": "done by"}[self.role]
            parts.append(f"{verb} {' or '.join(self.agents)}")
        if self.places:
            parts.append(f"at {' or '.join(self.places)}")
        return " ".join(parts)


@dataclass(frozen=True)
class Side:
    """One of the things that a question sets against each other."""

    label: str
    plan: Plan


@dataclass(frozen=True)
class Plan:
    """What to look for, where and when, and what to do with it.

    `anchors` are happenings that set the time through `relation`, or for `order` are compared.
    """

    operation: Operation
    target: Clause
    scope: Scope
    wants: Wanted = "thing"
    relation: Relation = ""
    anchors: tuple[Clause, ...] = ()
    labels: tuple[str, ...] = ()  # What the question calls its anchors: A, B, C.
    speaker: str = ""
    detail: Detail = ""
    quantifier: Quantifier = ""
    negated: bool = False  # It asks for the opposite: who did not, whether it is not.
    extreme: Extreme = "most"
    goal: Goal = ""  # A pose to drive to is wanted.
    sides: tuple[Side, ...] = ()
    otherwise: Clause | None = None  # What to look for if the target finds nothing.
    is_timed: bool = False  # The question names its span.
    throughout: bool = False  # For `whether`: it must hold for all of that span.
    is_ongoing: bool = False  # For `duration`: it is taken to be so still.
    favours_recent: bool = False
    scene: SceneQuestion | None = None  # The whole question, if facts can account for every word.
    visual: VisualQuery | None = None  # What a frame would have to show, if one can answer.
    # These two are handed to models and to the search as they are. No code reads them.
    question: str = ""  # Tidied, and without its time words.
    message: str = ""  # The same with any remarks around it.
    notes: tuple[str, ...] = ()  # How time words and misspellings were read.
    planner: str = "rules"
    left_over: tuple[str, ...] = ()  # Words outside the clauses that found no place.
    doubt: str = ""  # What the asker must be asked first.

    @property
    def clauses(self) -> list[Clause]:
        """All that it looks for."""
        inner = (clause for side in self.sides for clause in side.plan.clauses)
        return [self.target, *self.anchors, *inner]

    @property
    def unplaced(self) -> tuple[str, ...]:
        """The words that running it would pass over."""
        inner = (word for side in self.sides for word in side.plan.unplaced)
        own = (word for clause in (self.target, *self.anchors) for word in clause.unplaced)
        return tuple(dict.fromkeys([*self.left_over, *(() if self.scene else own), *inner]))

    @property
    def doubtful(self) -> tuple[str, ...]:
        """The words that it looks for, though they are more likely to be chat."""
        return () if self.scene else tuple(w for clause in self.clauses for w in clause.doubtful)

    @property
    def sort(self) -> Sort:
        """The sort of answer that it gives."""
        by_operation: dict[str, Sort] = {"count": "number", "count_agents": "number"}
        by_operation |= {"duration": "duration", "order": "thing"}
        by_wants: dict[str, Sort] = {"time": "time", "day": "time", "place": "place"}
        by_wants |= {"agent": "person", "yes_no": "yes_no"}
        return by_operation.get(self.operation) or by_wants.get(self.wants, "thing")

    def describe(self) -> str:
        """Put it in words, for a reply's explanation."""
        anchors = ", ".join(anchor.describe() for anchor in self.anchors)
        subject = anchors if self.operation == "order" else self.target.describe()
        subject = ", ".join(f"“{side.label}”" for side in self.sides) or subject
        text = f"Plan ({self.planner}): {self.operation.replace('_', ' ')} of {subject}"
        if self.scene:
            noun = self.scene.sought.called or (
                "writing" if self.scene.sought.written else "things"
            )
            text += f", or from facts: {self.scene.asks.replace('_', ' ')} of “{noun}”"
        if self.relation and self.operation != "order":
            text += f", {self.relation} {anchors}"
        if self.speaker:
            text += f", said by {self.speaker}"
        return " ".join([f"{text}.", *self.notes])
