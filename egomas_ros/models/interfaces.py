"""What the rest of the package asks of a model. All may be called from several threads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from egomas_ros.errors import UnavailableError, UnfitMachineError
from egomas_ros.facts import Box

Pixels = NDArray[np.uint8]  # Height x width x 3, RGB.
Clip = tuple[Sequence[Pixels], str]  # Frames in time order, and what is asked about them.
Sound = NDArray[np.float32]  # One channel, from -1 to 1, at `SAMPLE_RATE`.
SAMPLE_RATE = 16_000
Vectors = NDArray[np.float32]  # One row of length 1 for each text.


class ModelError(UnavailableError):
    """A model could not be loaded or reached, or gave nothing usable."""


class UnfitModelError(ModelError, UnfitMachineError):
    """A model needs a device or a package that this machine lacks."""


class PromptTooLongError(ModelError):
    """The prompt did not fit the model's context, or the server cut it."""


class UnparsableError(ModelError):
    """The model replied, but not in the form asked for."""


@dataclass(frozen=True)
class Generation:
    """A model's reply and what it cost."""

    text: str
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Generator(Protocol):
    """Writes text from a prompt."""

    name: str

    @property
    def context(self) -> int:
        """The most tokens of prompt and reply together."""

    def count_tokens(self, text: str) -> int:
        """Count tokens, or estimate from above."""

    def generate(
        self,
        prompt: str,
        *,
        system: str = "",
        images: Sequence[Pixels] = (),
        schema: Mapping[str, Any] | None = None,
        max_tokens: int = 512,
        timeout: float | None = None,
    ) -> Generation:
        """Reply greedily. A JSON `schema` is a wish: the caller still validates."""


@dataclass(frozen=True)
class Lesson:
    """A small task, shown by examples. It is the same for every call, so it is read only once."""

    task: str
    examples: tuple[tuple[str, str], ...]  # What is given, and the reply to it.
    pattern: str = ""  # A regular expression, without lookaround, that a whole reply matches.
    max_tokens: int = 64


class Pupil(Protocol):
    """A language model that does what a lesson shows."""

    name: str

    def warm_up(self, lesson: Lesson) -> None:
        """Get ready for a lesson, if that takes no download. It may raise `ModelError`."""

    def follow(self, lesson: Lesson, given: str, *, timeout: float | None = None) -> Generation:
        """Reply greedily in one line. A server may break the pattern: the caller still checks."""


@runtime_checkable
class Rater(Pupil, Protocol):
    """A pupil that can tell how likely it finds some replies."""

    def likelihoods(
        self,
        lesson: Lesson,
        given: Sequence[str],
        replies: Sequence[str],
        *,
        timeout: float | None = None,
    ) -> list[list[float]]:
        """Give, for each text that is given, the log-chance that the reply begins with each."""


class Captioner(Protocol):
    """Describes images."""

    name: str

    def caption(
        self, images: Sequence[Pixels], *, prompt: str, max_tokens: int, full_size: bool = False
    ) -> list[str]:
        """Give one caption for each image.

        `full_size` sets aside the model's `image_side`, which speeds up captions but hides details.
        """


@runtime_checkable
class ClipCaptioner(Protocol):
    """A captioner that can also take several frames together."""

    def caption_clips(self, clips: Sequence[Clip], *, max_tokens: int) -> list[str]:
        """Give one caption for each clip."""


@runtime_checkable
class Viewer(Protocol):
    """A captioner that takes several narrow questions about an image, and looks at it only once."""

    def chances_of_yes(
        self, images: Sequence[Pixels], questions: Sequence[str]
    ) -> list[list[float]]:
        """Give each image's chance, for each question, of yes rather than no. At the full size."""


@dataclass(frozen=True, slots=True)
class Detection:
    """A thing that a detector found, or a line that a text reader read."""

    name: str
    score: float
    box: Box


class Detector(Protocol):
    """Finds things in images."""

    name: str

    @property
    def classes(self) -> tuple[str, ...]:
        """All that it can find, as everyday singular nouns. Empty: whatever it is asked for."""

    def detect(
        self, images: Sequence[Pixels], *, least: float, names: Sequence[str] = ()
    ) -> list[list[Detection]]:
        """Give each image's things that score `least` or more, best first, each under one name.

        `names` is what an open vocabulary looks for. One with classes passes it over.
        """


class Transcriber(Protocol):
    """Writes down speech."""

    name: str

    def transcribe(self, sound: Sound, *, language: str = "") -> str:
        """Give what is said in up to 30 seconds of sound. No language: detect it."""


class Embedder(Protocol):
    """Turns texts into vectors whose dot product is their likeness."""

    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Give one vector for each text."""


class ImageText(Embedder, Protocol):
    """Turns images and texts into vectors whose dot product is their likeness."""

    def embed_images(self, images: Sequence[Pixels]) -> Vectors:
        """Give one vector for each image."""


def unit_rows(vectors: Vectors) -> Vectors:
    """Scale each row to length 1."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)
