"""Gives each job its model, loaded on first use and shared from then on."""

from __future__ import annotations

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.models.cache import CachedGenerator
from egomas_ros.models.interfaces import (
    Captioner,
    Detector,
    Embedder,
    Generator,
    ImageText,
    Pupil,
    Transcriber,
)
from egomas_ros.models.lessons import PromptedPupil
from egomas_ros.models.local.chat import LocalChat
from egomas_ros.models.local.detection import LocalDetector
from egomas_ros.models.local.encoders import LocalEmbedder, LocalImageText
from egomas_ros.models.local.pupil import LocalPupil
from egomas_ros.models.local.speech import LocalTranscriber
from egomas_ros.settings.models import ModelSettings, ModelsSettings

if TYPE_CHECKING:
    from egomas_ros.models.remote.chat import RemoteChat

Model = TypeVar("Model")


def _chat(settings: ModelSettings) -> LocalChat | RemoteChat:
    if not settings.url:
        return LocalChat(settings)
    from egomas_ros.models.remote.chat import RemoteChat  # The client takes a second to import.

    return RemoteChat(settings)


def _embedder(settings: ModelSettings) -> Embedder:
    if not settings.url:
        return LocalEmbedder(settings)
    from egomas_ros.models.remote.chat import RemoteEmbedder

    return RemoteEmbedder(settings)


def _transcriber(settings: ModelSettings) -> Transcriber:
    if settings.url:
        raise InputError("models.transcribe.url: speech is transcribed here, not on a server")
    return LocalTranscriber(settings)


class Models:
    """The team's models. Asking for one is cheap; its weights load at its first call."""

    def __init__(self, settings: ModelsSettings, *, cache: Path | None = None) -> None:
        """`cache` is a SQLite file that keeps the generator's replies."""
        self.settings, self._cache = settings, cache
        self._made: dict[tuple[object, str], Any] = {}
        self._guard = threading.RLock()

    def shared(self, make: Callable[[ModelSettings], Model], settings: ModelSettings) -> Model:
        """Give `make(settings)`, made once, so that jobs with the same model share its weights."""
        key = (make, settings.model_dump_json())
        with self._guard:
            if key not in self._made:
                self._made[key] = make(settings)
            model: Model = self._made[key]
            return model

    def captioner(self) -> Captioner:
        """Give the model that describes frames."""
        return self.shared(_chat, self.settings.caption)

    def generator(self) -> Generator | None:
        """Give the generative text model, if one is set."""
        chosen = self.settings.generate
        return self.shared(self._generator, chosen) if chosen else None

    def require_generator(self, purpose: str) -> Generator:
        """Give the generative model, or say that `purpose` needs one and how to set it."""
        if model := self.generator():
            return model
        raise UnavailableError(
            f"{purpose} needs a generative model, and none is set. In the team file, add "
            "`models: {generate: {name: MODEL, url: http://localhost:8000/v1}}`, "
            "or leave out `url` to run it here."
        )

    def planner(self) -> Pupil | None:
        """Give the model that reads freely worded questions, unless `plan` is null.

        `generate`, when set, takes its place.
        """
        if not (chosen := self.settings.plan):
            return None
        if self.settings.generate or chosen.url:
            return PromptedPupil(self.shared(self._generator, self.settings.generate or chosen))
        return self.shared(LocalPupil, chosen)

    def embedder(self) -> Embedder | None:
        """Give the text embedder, if one is set."""
        chosen = self.settings.embed
        return self.shared(_embedder, chosen) if chosen else None

    def image_text(self) -> ImageText | None:
        """Give the model that finds frames by words, if one is set."""
        chosen = self.settings.image_text
        return self.shared(LocalImageText, chosen) if chosen else None

    def detector(self) -> Detector | None:
        """Give the detector of things and people, if one is set."""
        chosen = self.settings.detect
        return self.shared(LocalDetector, chosen) if chosen else None

    def finder(self) -> Detector | None:
        """Give the detector of whatever is named, if one is set."""
        chosen = self.settings.find
        return self.shared(LocalDetector, chosen) if chosen else None

    def transcriber(self) -> Transcriber | None:
        """Give the speech model, if one is set."""
        chosen = self.settings.transcribe
        return self.shared(_transcriber, chosen) if chosen else None

    def _generator(self, settings: ModelSettings) -> Generator:
        model = self.shared(_chat, settings)
        return CachedGenerator(model, settings, self._cache) if self._cache else model
