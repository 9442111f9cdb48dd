"""Listens to a robot's microphone on one thread, and transcribes on another."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from egomas_ros.errors import EgomasError
from egomas_ros.models.interfaces import Sound, Transcriber
from egomas_ros.perception.speech.utterances import (
    Utterance,
    VoiceGate,
    length,
    read_live_sound,
    read_sound_track,
    write_down,
)
from egomas_ros.records import Observation
from egomas_ros.settings.robots import RobotSettings
from egomas_ros.times import SECOND

logger = logging.getLogger(__name__)

MOST_WAITING = 16
_AGAIN = 3.0


class Listener:
    """It hears nothing while `muted`, and starts so. A video's sound waits for `begin`."""

    def __init__(
        self, robot: RobotSettings, model: Transcriber, clock: Callable[[], int], language: str = ""
    ) -> None:
        self.muted, self.dropped, self.heard = True, 0, 0
        self.finished = False  # Whether its sound has ended for good.
        self._agent, self._model, self._clock, self._language = robot.name, model, clock, language
        self._name = robot.source if robot.microphone == "source" else robot.microphone
        self._is_file = robot.microphone == "source" and "://" not in self._name
        self._gate = VoiceGate()
        self._guard = threading.Condition()
        self._waiting: deque[Utterance] = deque()  # The first stays here while the model has it.
        self._done: list[Observation] = []
        self.on_loss: Callable[[tuple[int, int]], None] = lambda span: None  # Of each one dropped.
        self._problems = {"sound": "", "model": ""}
        self._origin = 0
        self._begun, self._stop = threading.Event(), threading.Event()
        for work in (self._listen, self._transcribe):
            threading.Thread(target=work, daemon=True).start()

    @property
    def problem(self) -> str:
        """What is wrong with the microphone or the model, if anything."""
        return self._problems["sound"] or self._problems["model"]

    def begin(self, stamp: int) -> None:
        """Give the time of the video's first frame."""
        if not self._begun.is_set():
            self._origin = stamp
            self._begun.set()

    def collect(self) -> tuple[list[Observation], list[int]]:
        """Take what is written down, with the starts of what is not yet."""
        with self._guard:
            done, self._done = self._done, []
            speaking = [] if (began := self._gate.began) is None else [began]
            return done, [utterance.start for utterance in self._waiting] + speaking

    def stop(self) -> None:
        """End both threads."""
        self._stop.set()
        self._begun.set()
        with self._guard:
            self._guard.notify()

    def _chunks(self) -> Iterator[tuple[int, Sound]]:
        if not self._is_file:
            for sound in read_live_sound(self._name):
                yield self._clock() - length(sound), sound
        self._begun.wait()
        began = time.monotonic()
        for offset, sound in read_sound_track(Path(self._name)):
            self._stop.wait(began + offset / SECOND - time.monotonic())
            yield self._origin + offset, sound

    def _listen(self) -> None:
        while not self._stop.is_set():
            try:
                for stamp, sound in self._chunks():
                    if self._stop.is_set():
                        return
                    self._problems["sound"] = ""
                    with self._guard:
                        self._add(
                            self._gate.flush() if self.muted else self._gate.feed(stamp, sound)
                        )
            except EgomasError as error:
                self._note("sound", error)
            with self._guard:
                self._add(self._gate.flush())
            if self._is_file or self._stop.wait(_AGAIN):
                self.finished = True
                return

    def _add(self, found: list[Utterance]) -> None:
        for utterance in found:
            self._waiting.append(utterance)
            if len(self._waiting) > MOST_WAITING:
                self._give_up(self._waiting[1])
                del self._waiting[1]
            self._guard.notify()

    def _give_up(self, utterance: Utterance) -> None:
        self.dropped += 1
        self.on_loss((utterance.start, utterance.start + length(utterance.sound)))

    def _transcribe(self) -> None:
        while True:
            with self._guard:
                self._guard.wait_for(lambda: self._waiting or self._stop.is_set())
                if self._stop.is_set():
                    return
                utterance = self._waiting[0]
            said = None
            try:
                said = write_down(
                    utterance, self._model, agent=self._agent, language=self._language
                )
                self._problems["model"] = ""
            except EgomasError as error:
                self._note("model", error)
                self._give_up(utterance)
            with self._guard:
                self._waiting.popleft()
                self._done += [said] if said else []
                self.heard += bool(said)

    def _note(self, part: str, error: Exception) -> None:
        if self._problems[part] != str(error):
            logger.warning("%s: %s", self._agent, error)
        self._problems[part] = str(error)
