"""The event builders by name."""

from egomas_ros.errors import InputError
from egomas_ros.memory.events.building import EventBuilder
from egomas_ros.memory.events.forms import EVENTS, FORMS
from egomas_ros.memory.events.from_facts import FactEvents
from egomas_ros.memory.events.from_model import ModelEvents
from egomas_ros.memory.events.from_words import WordEvents
from egomas_ros.memory.reader import FACTS, WITHOUT_A_MODEL, WORDS, Memory
from egomas_ros.models.loading import Models


def check_builder(name: str, models: Models) -> None:
    """Refuse a `memory.events` setting that cannot work, before any file is touched."""
    if name not in ("auto", *WITHOUT_A_MODEL, *FORMS):
        known = ", ".join(["auto", *WITHOUT_A_MODEL, *FORMS])
        raise InputError(f"memory.events: there is no builder {name[:40]!r}; choose one of {known}")
    if name in FORMS:
        models.require_generator(f"Writing `{name}` events")


def without_a_model(memory: Memory, name: str = "") -> EventBuilder:
    """Give `facts` or `words`: unless one is named, the memory's own."""
    return FactEvents(memory) if (name or memory.builder) == FACTS else WordEvents()


def make_builder(name: str, models: Models, memory: Memory | None = None) -> EventBuilder:
    """Give the builder that the `memory.events` setting names. `facts` needs its memory."""
    check_builder(name, models)
    if name == "auto":
        name = EVENTS.name if models.settings.generate else memory.builder if memory else WORDS
    if name in FORMS:
        return ModelEvents(models.require_generator(f"Writing `{name}` events"), FORMS[name])
    if name == WORDS:
        return WordEvents()
    if memory is None:
        raise InputError(f"`{FACTS}` events are made for a memory, and none is given")
    return FactEvents(memory)
