"""Reads EgoSchema and NExT-QA: their questions, and their videos as a caption a second."""

from __future__ import annotations

import csv
import io
import json
import re
import threading
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.evaluation.questions import Question
from egomas_ros.looks import FIND, Look, Order, Report, Segment, frame_id
from egomas_ros.models.interfaces import Embedder
from egomas_ros.perception.frames.search import evenly
from egomas_ros.records import Observation, Request, digest
from egomas_ros.text.files import MAX_WHOLE_FILE, open_text, read_json, read_text
from egomas_ros.times import SECOND

Track = dict[int, str]  # Captions by second.


def _track(video: str, captions: object) -> Track:
    if isinstance(captions, list):
        captions = {str(second): text for second, text in enumerate(captions)}
    if not isinstance(captions, dict) or not all(
        key.isdecimal() and len(key) < 7 and isinstance(text, str) for key, text in captions.items()
    ):
        raise InputError(f"{video[:60]} is neither a list of captions nor captions by second")
    return dict(sorted((int(key), text.strip()) for key, text in captions.items()))


def _zipped(path: Path) -> dict[str, object]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if m.filename.endswith("_cap.json")]
            if sum(member.file_size for member in members) > MAX_WHOLE_FILE:
                raise InputError(f"it unpacks to over {MAX_WHOLE_FILE >> 20} MiB")
            return {
                name.removesuffix("_cap.json"): json.loads(archive.read(member))
                for member in members
                if not (name := Path(member.filename).name).startswith(".")
            }
    except (zipfile.BadZipFile, ValueError, RuntimeError) as error:
        raise InputError(f"it cannot be read as a zip of captions: {error}") from error


def read_tracks(path: Path) -> dict[str, Track]:
    """Read JSON of each video's captions, or a zip or folder of `VIDEO_cap.json` files."""
    try:
        if path.is_dir():
            files = sorted(path.rglob("*_cap.json"))
            content = {file.name.removesuffix("_cap.json"): read_json(file) for file in files}
        else:
            content = _zipped(path) if zipfile.is_zipfile(path) else read_json(path)
        if not isinstance(content, dict):
            raise InputError("it does not map videos to their captions")
        return {video: _track(video, captions) for video, captions in content.items()}
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


class CaptionTrack:
    """The `FrameAccess` of one such video."""

    def __init__(self, video: str, track: Track, embedder: Embedder) -> None:
        self._video, self._embedder = video, embedder
        self._captions = {second * SECOND: text for second, text in track.items()}

    def agents(self) -> list[str]:
        """Give the video's name."""
        return [self._video]

    def look(self, orders: Mapping[str, Order], cancelled: threading.Event) -> dict[str, Report]:
        """Choose captions as a robot would choose frames."""
        order = orders[self._video]
        seen, looks = set(order.seen), []
        searched: set[int] = set()
        for number, segment in enumerate(order.segments):
            stamps = [s for s in self._captions if _holds(segment, s)]
            searched.update(stamps if segment.query else ())
            unseen = [stamp for stamp in stamps if frame_id("", stamp) not in seen]
            for stamp, score in self._best(segment, unseen):
                seen.add(frame := frame_id("", stamp))
                text = "" if order.task == FIND else self._captions[stamp]
                found = Observation(
                    self._video, stamp, stamp, text, id=digest(self._video, stamp), frame=frame
                )
                looks.append(Look(number, found, score, order.task != FIND, present=True))
        model = self._embedder.name if searched else ""
        return {self._video: Report(tuple(looks), len(self._captions), len(searched), model)}

    def _best(self, segment: Segment, stamps: Sequence[int]) -> list[tuple[int, float]]:
        if not segment.query or not stamps:
            return [(stamp, 0.0) for stamp in evenly(stamps, segment.count)]
        vectors = self._embedder.embed([segment.query, *(self._captions[s] for s in stamps)])
        scores = vectors[1:] @ vectors[0]
        best = np.argsort(-scores, kind="stable")[: segment.count]
        return [(stamps[at], float(scores[at])) for at in best]

    def frame(self, agent: str, frame: str) -> bytes:
        """Refuse, as there are no pictures."""
        raise UnavailableError("this video is given as captions alone")


def _holds(segment: Segment, stamp: int) -> bool:
    if segment.frame:
        return frame_id("", stamp) == segment.frame
    return segment.since <= stamp <= segment.until


# NExT-QA's types, by their first letter, as its paper groups them.
_TYPES = {"C": "causal", "T": "temporal", "D": "descriptive"}
_ANSWERS = "subset_answers.json"  # The official release keeps EgoSchema's labels apart.
_OPTIONS = 5

Row = tuple[str, Mapping[str, Any]]  # Where it stands, and its fields.


def video_set(path: Path) -> str:
    """Name the benchmark that a question file is of, or give nothing."""
    if not path.is_file():
        return ""
    with open_text(path) as file:
        head = file.read(20_000).lower()
    if '"option 0"' in head:
        return "EgoSchema"
    return "NExT-QA" if any(map(_is_header, head.splitlines()[:20])) else ""


def _is_header(line: str) -> bool:
    names = set(re.findall(r"\w+", line.lower()))
    return {"video", "question", "answer", "a0", "a4"} <= names and "{" not in line


def _egoschema(path: Path) -> Iterator[Row]:
    content = read_json(path)
    beside = path.with_name(_ANSWERS)
    answers = read_json(beside) if beside.is_file() else {}
    if not isinstance(content, dict | list) or not isinstance(answers, dict):
        raise InputError("it is not a list of questions")
    for key, entry in content.items() if isinstance(content, dict) else enumerate(content, 1):
        if not isinstance(entry, dict):
            raise InputError(f"question {key} is not an object")
        video = str(entry.get("q_uid", key))
        if "truth" in entry or video in answers:  # Most answers are withheld.
            answer = entry.get("truth", answers.get(video))
            options = {f"a{at}": entry.get(f"option {at}") for at in range(_OPTIONS)}
            yield f"question {key}", {**entry, **options, "video": video, "answer": answer}


def _nextqa(path: Path) -> Iterator[Row]:
    lines = io.StringIO(read_text(path)).readlines()
    if (skipped := next((at for at, line in enumerate(lines) if _is_header(line)), None)) is None:
        raise InputError("it has no header line like video,question,answer,a0,a1,a2,a3,a4")
    separator = max(",;\t|", key=lines[skipped].count)
    rows = csv.reader(lines[skipped:], delimiter=separator, skipinitialspace=separator != "\t")
    try:
        names = [name.strip().lower() for name in next(rows)]
        for row in rows:
            if any(cell.strip() for cell in row):
                cells = (cell.strip() for cell in row)
                yield f"line {skipped + rows.line_num}", dict(zip(names, cells, strict=False))
    except csv.Error as error:
        raise InputError(f"line {skipped + rows.line_num}: {error}") from error


def _question(fields: Mapping[str, Any]) -> Question:
    options = [fields.get(f"a{at}") for at in range(_OPTIONS)]
    video = re.sub(r"^(\d+)\.0+$", r"\1", str(fields.get("video") or ""))
    if not video or None in options:
        raise InputError(f"it needs a video and {_OPTIONS} options")
    request = Request.read(
        {"question": fields.get("question"), "options": list(map(str, options)), "agents": [video]}
    )
    if not (index := re.fullmatch(r"([0-4])(?:\.0+)?", str(fields.get("answer")))):
        raise InputError(f"its answer is not a number from 0 to {_OPTIONS - 1}")
    kind = str(fields.get("type") or "")
    answer = request.options[int(index[1])].strip()
    return Question(request, _TYPES.get(kind[:1].upper(), kind), answer=answer)


def load_video_questions(path: Path) -> list[Question]:
    """Read every labelled question, or raise `InputError`."""
    questions = []
    repeats: Counter[str] = Counter()
    try:
        for where, fields in (_egoschema if video_set(path) == "EgoSchema" else _nextqa)(path):
            try:
                question = _question(fields)
            except InputError as error:
                raise InputError(f"{where}: {error}") from error
            asked = question.request
            key = digest(asked.agents, asked.question, asked.options)[:12]
            repeats[key] += 1
            questions.append(replace(question, id=f"{key}-{repeats[key]}"))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if not questions:
        raise InputError(f"{path} holds no questions with answers; is {_ANSWERS} beside it?")
    return questions
