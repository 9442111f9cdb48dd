"""What a single frame would have to show to answer a question, as data."""

from dataclasses import dataclass
from typing import Literal

from egomas_ros import looks
from egomas_ros.looks import ASK, Order

Wanted = Literal["detail", "whether", "when", "where", "who"]


@dataclass(frozen=True)
class VisualQuery:
    """`query` finds the frames. Those that show all `subjects` are asked `question`, if any."""

    wants: Wanted
    query: str
    subjects: tuple[str, ...]
    question: str = ""
    about: str = ""
    aspect: str = ""  # These two are an `Order`'s.

    @property
    def task(self) -> Order:
        """What is to be done with each frame."""
        return Order((), ASK, self.question, self.subjects, about=self.about, aspect=self.aspect)

    @property
    def is_of_writing(self) -> bool:
        """Whether it takes reading to answer."""
        return self.aspect in (looks.WRITING, looks.WORDS)
