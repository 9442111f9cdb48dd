"""The lines of the console's recap: a record's own words, and whose they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from egomas_ros.console.shapes import Happening, happening
from egomas_ros.facts import facts_of
from egomas_ros.memory.events.building import event_from
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.recap.alerted import Alerted
from egomas_ros.memory.recap.excerpts import excerpt
from egomas_ros.memory.recap.highlights import Highlights
from egomas_ros.memory.recap.incidents import Incident
from egomas_ros.records import Event, Observation
from egomas_ros.times import Calendar


@dataclass(frozen=True)
class Highlight(Happening):
    """If `what` was spoken, `speaker` says by whom. `danger` names the kind, if it is of one."""

    speaker: str = ""
    danger: str = ""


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
        what = excerpt(seen, event.what, self.highlights.worth_of)
        speaker = seen.speaker or ("Someone" if seen.kind == "speech" else "")
        return Highlight(
            **vars(happening(replace(event, what=what), self.calendar)), speaker=speaker
        )

    def _of_records(self, records: Sequence[Observation], sentence: str) -> Highlight:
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
        told = self._of_records(incident.records, incident.sentence)
        return replace(told, danger="" if incident.is_denied else incident.kinds[0])

    def alert(self, alert: Alerted) -> Raised:
        """Do the same."""
        told = vars(replace(self._of_records(alert.records, alert.sentence), id=alert.id))
        acknowledged = self.calendar.iso(alert.acknowledged) if alert.acknowledged else ""
        return Raised(**told, watch=alert.watch, acknowledged=acknowledged)
