"""The event builders by name."""

from egomas_ros.errors import InputError
from egomas_ros.memory.events.building import EventBuilder
from egomas_ros.memory.events.forms import EVENTS, FORMS
from egomas_ros.memory.events.from_model import ModelEvents
from egomas_ros.memory.events.from_words import WordEvents
from egomas_ros.models.loading import Models


def make_builder(name: str, models: Models) -> EventBuilder:
    """Give the builder that the `memory.events` setting names."""
    if name == "auto":
        name = EVENTS.name if models.settings.generate else WordEvents.name
    if name == WordEvents.name:
        return WordEvents()
    if name not in FORMS:
        known = ", ".join(["auto", WordEvents.name, *FORMS])
        raise InputError(f"memory.events: there is no builder {name[:40]!r}; choose one of {known}")
    return ModelEvents(models.require_generator(f"Writing `{name}` events"), FORMS[name])
