"""What matching needs, for records that are yet to come."""

from collections.abc import Sequence

from egomas_ros.answering.inquiry import Inquiry, Resources, TimeLimit
from egomas_ros.answering.timeline.context import QuestionContext, Toolkit
from egomas_ros.memory.reader import Memory
from egomas_ros.models.interfaces import Rater
from egomas_ros.models.loading import Models
from egomas_ros.models.local.pupil import LocalPupil
from egomas_ros.records import Request, Scope
from egomas_ros.settings.team import Team
from egomas_ros.times import LATEST

_NO_LIMIT = 1e9  # Seconds.


def toolkit_for(memory: Memory, team: Team, models: Models | None = None) -> Toolkit:
    """Give the models that a team's watches use. None is loaded yet."""
    return Toolkit(Resources(memory, models or Models(team.models), team))


class WatchContext(QuestionContext):
    """It never opens the index, so what a record raises depends on no other record's words."""

    def __init__(self, toolkit: Toolkit) -> None:
        inquiry = Inquiry(Request(question="watch"), Scope(), LATEST, TimeLimit(_NO_LIMIT, 0))
        super().__init__(toolkit, inquiry)
        self._is_here = not isinstance(toolkit.planner, LocalPupil) or toolkit.planner.is_here

    def knows(self, terms: Sequence[str]) -> bool:
        """Any word may come."""
        return True

    @property
    def rater(self) -> Rater | None:
        """The planner's model, unless it would have to be downloaded or has failed."""
        rater = super().rater
        return rater if rater and self._is_here and rater.name not in self._failed else None
