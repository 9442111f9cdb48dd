"""Captions alone against looking again, on questions about details in the evaluation clips.

    python benchmarks/looking.py ../shared/data/clips FOLDER

FOLDER keeps the memory, the frames' embeddings and what the vision model and the detectors gave,
so a second run calls none of them. It measures accuracy and frames, and no time.
"""

from __future__ import annotations

import argparse
import dbm.dumb
import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from egomas_ros.answering.answerer import Answerer
from egomas_ros.evaluation.datasets.text import load_questions
from egomas_ros.evaluation.reporting.summary import paired_p
from egomas_ros.evaluation.scoring import judge
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.models.interfaces import Captioner, Detection, Detector, Pixels
from egomas_ros.models.loading import Models
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.frames.access import RecordedFrames
from egomas_ros.recordings.ingesting import ingest
from egomas_ros.settings.team import Team, load_team

QUESTIONS = Path(__file__).parent / "data" / "details" / "questions.jsonl"
CLIPS = (
    *("meeting_wearer1", "meeting_wearer3", "egolife_native_2s"),
    *("bottle-detection", "one-by-one-person-detection"),
)


class KeptDetections:
    """A detector whose results go through `once`."""

    def __init__(self, model: Detector, once: Callable[..., str]) -> None:
        self.name, self._model, self._once = model.name, model, once

    @property
    def classes(self) -> tuple[str, ...]:
        return self._model.classes

    def detect(
        self, images: Sequence[Pixels], *, least: float, names: Sequence[str] = ()
    ) -> list[list[Detection]]:
        def call(image: Pixels) -> str:
            found = self._model.detect([image], least=least, names=names)[0]
            return json.dumps(list(map(astuple, found)))

        asked = f"{self.name} {least} {names}"
        kept = (json.loads(self._once(image, asked, partial(call, image))) for image in images)
        return [[Detection(name, score, tuple(box)) for name, score, box in row] for row in kept]


class KeptReplies(Models):
    """The team's models, with what the vision model and the detectors give kept on disk."""

    def __init__(self, team: Team, folder: Path) -> None:
        super().__init__(team.models)
        self.name = team.models.caption.name
        self._replies = dbm.dumb.open(str(folder / "replies"))  # noqa: SIM115
        self._model: Any = super().captioner()
        if hasattr(self._model, "chance_of_yes"):  # A server gives no odds.
            self.chance_of_yes, self.chances_of_yes = self._chance_of_yes, self._chances_of_yes

    def captioner(self) -> Captioner:
        return self

    def detector(self) -> Detector | None:
        return (model := super().detector()) and KeptDetections(model, self._once)

    def finder(self) -> Detector | None:
        return (model := super().finder()) and KeptDetections(model, self._once)

    def _once(self, image: Pixels, asked: str, call: Callable[[], object]) -> str:
        asked = f"{self.settings.caption.model_dump_json()} {asked}"
        key = hashlib.sha256(asked.encode() + image.tobytes()).hexdigest()
        if key not in self._replies:
            self._replies[key] = str(call())
        return self._replies[key].decode()

    def caption(
        self, images: Sequence[Pixels], *, prompt: str, max_tokens: int, full_size: bool = False
    ) -> list[str]:
        call = partial(
            self._model.caption, images, prompt=prompt, max_tokens=max_tokens, full_size=full_size
        )
        return [self._once(images[0], f"{prompt} {max_tokens}", lambda: call()[0])]

    def _chance_of_yes(self, image: Pixels, question: str) -> float:
        return float(
            self._once(image, question, partial(self._model.chance_of_yes, image, question))
        )

    def _chances_of_yes(
        self, images: Sequence[Pixels], questions: Sequence[str]
    ) -> list[list[float]]:
        return [[self._chance_of_yes(image, asked) for asked in questions] for image in images]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clips", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--team", type=Path, help="A team file, for other models or settings.")
    parser.add_argument("--questions", type=Path, default=QUESTIONS)
    arguments = parser.parse_args()
    team, path = load_team(arguments.team), arguments.folder / "clips.db"
    if not path.exists():
        arguments.folder.mkdir(parents=True, exist_ok=True)
        with MemoryWriter(path, team, holder="the looking benchmark") as writer:
            clips = [arguments.clips / f"{name}.mp4" for name in CLIPS]
            ingest(clips, writer, team, choices=Choices(start="2024-01-01T09:00:00"))
    memory = Memory(path)
    patient = team.looking.model_copy(update={"robot_time_limit": 3600, "auto_time_limit": 3600})
    team = team.model_copy(update={"looking": patient})
    answerer = Answerer(
        memory, team, models=KeptReplies(team, arguments.folder), access=RecordedFrames
    )

    scores: dict[str, list[tuple[bool, bool, int]]] = defaultdict(list)
    for question in load_questions(arguments.questions, memory.calendar):
        replies = [
            answerer.ask(question.asked_with(look_again=mode, time_limit=3600).request)
            for mode in ("off", "auto")
        ]
        text, looked = (judge(question, reply, memory.calendar) for reply in replies)
        frames = replies[1].frames_examined
        group = "details" if question.answerable else question.category
        scores[group].append((text == "right", looked == "right", frames))
        print(
            text,
            looked,
            frames,
            question.request.question,
            replies[1].answer[:90],
            sep=" | ",
            flush=True,
        )

    print(f"\n{memory.count_observations()} captions")
    for group, rows in scores.items():
        alone, again, used = zip(*rows, strict=True)
        print(
            f"{group}, {len(rows)} questions: "
            f"{sum(alone)} right from captions, {sum(again)} with looking "
            f"(p = {paired_p([b - a for a, b, _ in rows]):.3f}), "
            f"{fmean(used):.1f} frames on average and {max(used)} at most"
        )


if __name__ == "__main__":
    main()
