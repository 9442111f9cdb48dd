"""An entry of the log of questions, as people and programs are given it."""

from dataclasses import dataclass

from egomas_ros.records import Reply, Request


@dataclass(frozen=True)
class Asked:
    """A question in the log. Its words are `withdrawn` when the records behind it are removed."""

    id: str
    asked: str
    door: str
    status: str
    reason: str
    question: str = ""
    answer: str = ""
    withdrawn: bool = True


@dataclass(frozen=True)
class KeptAnswer(Asked):
    """The same, with all of the request and the reply as they were then."""

    request: Request | None = None
    reply: Reply | None = None
    corrected: bool = False  # Whether some of its evidence has been corrected since.
