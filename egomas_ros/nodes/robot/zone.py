"""The time zone of a robot's private hours."""

import logging
from contextlib import suppress

from egomas_ros.errors import InputError
from egomas_ros.perception.disk.notebook import Notebook
from egomas_ros.perception.privacy import PrivacyGate
from egomas_ros.times import find_zone, machine_zone

logger = logging.getLogger(__name__)


class MemoryZone:
    """Gives a gate the team file's zone, or else the memory's, which is kept across restarts."""

    def __init__(self, gate: PrivacyGate, given: str | None, notebook: Notebook) -> None:
        self._gate, self._is_given, self._notebook = gate, bool(given), notebook
        if name := given or notebook.get("time_zone"):
            with suppress(InputError):
                gate.zone = find_zone(name)

    def learn(self, name: str) -> None:
        """Take the zone in the memory's reply, or none from a base that does not tell it."""
        gate = self._gate
        if self._is_given or (gate.zone and name in ("", gate.zone.key)):
            return
        if not name:
            name = machine_zone()
            if gate.locator.site.privacy.hours:
                logger.warning(
                    "The base does not tell its time zone, so private hours follow this "
                    "machine's, %s. Set time_zone in the team file.",
                    name,
                )
        gate.zone = None  # A zone that this machine lacks must not leave the last one standing.
        with suppress(InputError):
            gate.zone = find_zone(name)
        self._notebook.set(time_zone=name[:100], sync=True)

    def forget(self) -> None:
        """Go by no zone until the next reply."""
        if not self._is_given:
            self._gate.zone = None
