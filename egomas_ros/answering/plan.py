"""A question as a small typed plan, whichever planner wrote it."""

from dataclasses import dataclass, field, replace
from typing import Literal

from egomas_ros.answering.scene import SceneQuestion, Sought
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
]
Wanted = Literal["time", "day", "place", "agent", "thing", "yes_no", "first", "last", "sequence"]
Role = Literal["any", "saw", "did"]
Relation = Literal["", "during", "before", "after", "between"]


@dataclass(frozen=True)
class Clause:
    """Something to look for: "the door was opened", and who is to have seen or done it."""

    text: str = ""
    agents: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    role: Role = "any"
    stranger: str = ""  # A name given as the one who saw it, which no agent has.
    written: str = field(default="", compare=False)  # With the names that `text` leaves out.
    sought: Sought | None = None  # The same for facts, if they can account for every word.

    def narrow(self, scope: Scope) -> Scope | None:
        """Keep a scope to the clause's agents, if it has any. None: the scope rules them out."""
        agents = tuple(a for a in self.agents if not scope.agents or a in scope.agents)
        if self.agents and not agents:
            return None
        return replace(scope, agents=agents or scope.agents)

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
    question: str = ""  # Tidied, and without its time words.
    message: str = ""  # The same with any remarks around it, which may help a search.
    notes: tuple[str, ...] = ()  # How time words and misspellings were read.
    planner: str = "rules"
    scene: SceneQuestion | None = None  # The whole question, if facts can account for every word.

    def describe(self) -> str:
        """Put it in words, for a reply's explanation."""
        anchors = ", ".join(anchor.describe() for anchor in self.anchors)
        subject = anchors if self.operation == "order" else self.target.describe()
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
