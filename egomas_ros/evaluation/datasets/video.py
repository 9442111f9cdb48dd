"""Reads EgoSchema and NExT-QA: their questions, and their videos as a caption a second."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from egomas_ros.errors import InputError, located
from egomas_ros.evaluation.datasets.text import with_ids
from egomas_ros.evaluation.questions import Question
from egomas_ros.records import Request
from egomas_ros.text.files import MAX_WHOLE_FILE, open_text, read_json, read_text

Track = dict[int, str]  # Captions by second.
Row = tuple[str, Mapping[str, Any]]  # Where it stands, and its fields.

# NExT-QA's types, by their first letter, as its paper groups them.
_TYPES = {"C": "causal", "T": "temporal", "D": "descriptive"}
_ANSWERS = "subset_answers.json"  # The official release keeps EgoSchema's labels apart.
_OPTIONS = 5


def _track(video: str, captions: object) -> Track:
    if isinstance(captions, list):
        captions = {str(second): text for second, text in enumerate(captions)}
    if not isinstance(captions, dict) or not all(
        key.isdecimal() and len(key) < 7 and isinstance(text, str) for key, text in captions.items()
    ):
        raise InputError(f"{video[:60]} is neither a list of captions nor captions by second")
    return dict(sorted((int(key), text.strip()) for key, text in captions.items()))


def _member(data: bytes, encoding: str) -> object:
    return json.loads(data.decode(encoding).removeprefix("\ufeff") if encoding else data)


def _zipped(path: Path, encoding: str) -> dict[str, object]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if m.filename.endswith("_cap.json")]
            if sum(member.file_size for member in members) > MAX_WHOLE_FILE:
                raise InputError(f"it unpacks to over {MAX_WHOLE_FILE >> 20} MiB")
            return {
                name.removesuffix("_cap.json"): _member(archive.read(member), encoding)
                for member in members
                if not (name := Path(member.filename).name).startswith(".")
            }
    except (zipfile.BadZipFile, ValueError, RuntimeError) as error:
        raise InputError(f"it cannot be read as a zip of captions: {error}") from error


def read_tracks(path: Path, encoding: str = "") -> dict[str, Track]:
    """Read JSON of each video's captions, or a zip or folder of `VIDEO_cap.json` files."""
    with located(path):
        if path.is_dir():
            files = sorted(path.rglob("*_cap.json"))
            content = {f.name.removesuffix("_cap.json"): read_json(f, encoding) for f in files}
        elif zipfile.is_zipfile(path):
            content = _zipped(path, encoding)
        else:
            content = read_json(path, encoding)
        if not isinstance(content, dict):
            raise InputError("it does not map videos to their captions")
        return {video: _track(video, captions) for video, captions in content.items()}


def video_set(path: Path, encoding: str = "") -> str:
    """Name the benchmark that a question file is of, or give nothing."""
    if not path.is_file():
        return ""
    with open_text(path, encoding) as file:
        head = file.read(20_000).lower()
    if '"option 0"' in head:
        return "EgoSchema"
    return "NExT-QA" if any(map(_is_header, head.splitlines()[:20])) else ""


def _is_header(line: str) -> bool:
    names = set(re.findall(r"\w+", line.lower()))
    return {"video", "question", "answer", "a0", "a4"} <= names and "{" not in line


def _egoschema(path: Path, encoding: str) -> Iterator[Row]:
    content = read_json(path, encoding)
    beside = path.with_name(_ANSWERS)
    answers = read_json(beside, encoding) if beside.is_file() else {}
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


def _nextqa(path: Path, encoding: str) -> Iterator[Row]:
    lines = io.StringIO(read_text(path, encoding)).readlines()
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


def load_video_questions(path: Path, encoding: str = "") -> list[Question]:
    """Read every labelled question, or raise `InputError`."""
    questions = []
    with located(path):
        rows = _egoschema if video_set(path, encoding) == "EgoSchema" else _nextqa
        for where, fields in rows(path, encoding):
            with located(where):
                questions.append(_question(fields))
    if not questions:
        raise InputError(f"{path} holds no questions with answers; is {_ANSWERS} beside it?")
    return with_ids(questions, lambda q: (q.request.agents, q.request.question, q.request.options))
