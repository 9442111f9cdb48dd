"""Counts the copies of a chat model that a machine's processes would load onto one GPU."""

import logging
import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from egomas_ros.errors import UnfitMachineError
from egomas_ros.memory.reader import WITHOUT_A_MODEL
from egomas_ros.settings.models import ModelSettings
from egomas_ros.settings.team import Team

logger = logging.getLogger(__name__)

SERVE_IT = (
    "Serve it once and give its `url` to models.caption and models.generate (docs/models.md)."
)
REMEDY = f"{SERVE_IT} Or set `models: {{generate: null, plan: null}}`, or use different devices."
_BILLIONS = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)b(?![a-z])", re.IGNORECASE)
_WORKING = 1.25  # Times its weights, for a model at work.
_INT4_SHARE = 0.35  # Of the 16-bit size: the vision tower and the output layer keep theirs.


@dataclass(frozen=True)
class Copies:
    """One model on one device. The sizes are bytes, and zero where they are unknown."""

    name: str
    device: str
    count: int
    each: float
    room: float

    @property
    def may_fit(self) -> bool:
        """False only if the weights alone are known to be too large."""
        return not self.room or self.count * self.each <= self.room

    def __str__(self) -> str:
        each = f" of about {self.each / 1e9:.0f} GB" if self.each else ""
        room = f", which has {self.room / 1e9:.0f} GB" if self.room else ""
        where = f"on {self.device}{room}"
        return f"{self.count} processes would each load a copy{each} of {self.name} {where}"


def _size(model: ModelSettings) -> float:
    from egomas_ros.models import hub

    if hub.is_here(model.name):
        size: float = hub.size(model.name)
    else:
        named = _BILLIONS.search(model.name.rpartition("/")[2])
        size = 2e9 * float(named[1]) if named else 0
    return size * _INT4_SHARE if model.weights == "int4" else size


def _room(device: str) -> float:
    """Ask the driver, since torch is slow to import and would take some of it."""
    which = device.partition(":")[2]
    if visible := os.environ.get("CUDA_VISIBLE_DEVICES"):
        which = dict(enumerate(visible.split(","))).get(int(which), which)
    query = [
        "nvidia-smi",
        f"--id={which}",
        "--query-gpu=memory.total",
        "--format=csv,noheader,nounits",
    ]
    try:
        return float(subprocess.run(query, capture_output=True, timeout=10).stdout) * 2**20
    except (OSError, ValueError, subprocess.TimeoutExpired):  # A Jetson gives no figure.
        return 0


def repeated_models(team: Team, nodes: Sequence[str]) -> Iterator[Copies]:
    """List the models that more than one of these processes would load onto the same GPU."""
    models = team.models
    writer = None if team.memory.events in WITHOUT_A_MODEL else models.generate
    loads = {"captioner": models.caption, "memory": writer, "qa": models.generate}
    on_gpus = [m for node in nodes if (m := loads.get(node)) and "cuda" in m.device and not m.url]
    places = [(m.name, "cuda:0" if m.device == "cuda" else m.device) for m in on_gpus]
    for (name, device), count in Counter(places).items():
        if count > 1:
            each = min(_size(model) for model in on_gpus if model.name == name)
            yield Copies(name, device, count, each, _room(device))


def going_without(team: Team, nodes: Sequence[str]) -> list[str]:
    """Name the processes that do without `generate`, so that the `server` profile fits its GPU."""
    can_do_without = {
        "memory": team.memory.events == "auto",
        "qa": team.answering.method == "timeline",
    }
    without: list[str] = []
    for node in (node for node, can in can_do_without.items() if can and node in nodes):
        others = [other for other in nodes if other not in without]
        tight = (0 < c.room < _WORKING * c.count * c.each for c in repeated_models(team, others))
        if team.profile == "server" and any(tight):
            without.append(node)
    return without


def check_room(team: Team, nodes: Sequence[str]) -> list[str]:
    """Refuse copies that cannot fit, warn of those that may, and give `going_without`."""
    if without := going_without(team, nodes):
        logger.warning("%s. %s", told_without(without), SERVE_IT)
    for copies in repeated_models(team, [node for node in nodes if node not in without]):
        if not copies.may_fit:
            raise UnfitMachineError(f"{copies}. {REMEDY}")
        logger.warning("%s. %s", copies, REMEDY)
    return without


def told_without(nodes: Sequence[str]) -> str:
    """Put `going_without` in words."""
    made = " and ".join({"memory": "events", "qa": "answers"}[node] for node in nodes)
    return f"The GPU has no room for another copy of models.generate, so {made} are made without it"
