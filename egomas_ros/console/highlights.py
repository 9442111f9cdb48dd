"""The lines of the console's recap: a record's own words, and whose they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from egomas_ros.console.shapes import Happening, happening
from egomas_ros.facts import facts_of
from egomas_ros.memory.events.building import event_from
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.recap.alerted import Alerted
from egomas_ros.memory.recap.dangers import dangers_in
from egomas_ros.memory.recap.excerpts import excerpt
from egomas_ros.memory.recap.highlights import Highlights
from egomas_ros.memory.recap.incidents import Incident
from egomas_ros.memory.recap.mishaps import tells_of_trouble
from egomas_ros.records import Event, Observation
from egomas_ros.times import Calendar

_ROOM = 1000  # A sheet has more than an answer.


@dataclass(frozen=True)
class Highlight(Happening):
    """If `what` was spoken, `speaker` says by whom. `danger` names the kind, if it is of one.

    `stress` is the sentence of a longer `what` that tells of a danger or a mishap.
    """

    speaker: str = ""
    danger: str = ""
    stress: str = ""


@dataclass(frozen=True)
class Raised(Highlight):
    """An alert, with the sentence of its watch, and when it was acknowledged, if it was."""

    watch: str = ""
    acknowledged: str = ""


@dataclass(frozen=True)
class Teller:
    """Serves one recap."""

    memory: Memory
    calendar: Calendar
    highlights: Highlights

    def _quoting(self, event: Event, seen: Observation) -> Highlight:
        what = excerpt(seen, event.what, self.highlights.worth_of, _ROOM)
        speaker = seen.speaker or ("Someone" if seen.kind == "speech" else "")
        is_grave = dangers_in(event.what) or tells_of_trouble(event.what)
        stress = event.what if is_grave and event.what in what and event.what != what else ""
        told = vars(happening(replace(event, what=what), self.calendar))
        return Highlight(**told, speaker=speaker, stress=stress)

    def records(self, records: Sequence[Observation], sentence: str) -> Highlight:
        """Tell some records of one happening by the first, which has the sentence."""
        speakers = [seen.speaker for seen in records if seen.speaker]
        return self._quoting(event_from(records, sentence, "", speakers), records[0])

    def event(self, event: Event) -> Highlight:
        """An event has one sentence of a record, so the record is quoted in its place."""
        sources = () if event.model else self.memory.get(event.observation_ids)
        if seen := next((o for o in sources if event.what in o.text and not facts_of(o)), None):
            return self._quoting(event, seen)
        return Highlight(**vars(happening(event, self.calendar)))

    def incident(self, incident: Incident) -> Highlight:
        """Tell it by its first record."""
        told = self.records(incident.records, incident.sentence)
        return replace(told, danger="" if incident.is_denied else incident.kinds[0])

    def alert(self, alert: Alerted) -> Raised:
        """Do the same."""
        told = vars(replace(self.records(alert.records, alert.sentence), id=alert.id))
        acknowledged = self.calendar.iso(alert.acknowledged) if alert.acknowledged else ""
        return Raised(**told, watch=alert.watch, acknowledged=acknowledged)
