"""`videoagent` and even sampling on a benchmark's videos, and accuracy against frames used."""

import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from statistics import fmean

from egomas_ros.answering.inquiry import FrameAccess
from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.evaluation.datasets.video import Track, read_tracks
from egomas_ros.evaluation.questions import Question
from egomas_ros.evaluation.reporting.summary import Summary
from egomas_ros.evaluation.reporting.tables import Table, interval, percent
from egomas_ros.evaluation.results import Result
from egomas_ros.looks import FIND, Look, Order, Report
from egomas_ros.memory.reader import Memory
from egomas_ros.models.embeddings import EmbeddingCache
from egomas_ros.models.interfaces import Embedder, ModelError, Pixels, Vectors
from egomas_ros.models.loading import Models
from egomas_ros.offline import CALENDAR, ask_frames
from egomas_ros.perception.frames.search import FrameChoice, FrameSearch
from egomas_ros.perception.frames.store import Kept
from egomas_ros.recordings.frames.source import video_frames
from egomas_ros.records import Evidence, Observation, Reply, Request, digest
from egomas_ros.settings.models import ModelsSettings
from egomas_ros.settings.team import Team
from egomas_ros.times import SECOND

STAND_IN = "from per-second captions, with text retrieval standing in for image retrieval"

_VIDEOS = (".mp4", ".mkv", ".avi", ".mov", ".webm")
_MOST_TEXTS = 100_000


def default_methods(team: Team) -> list[str]:
    """Name the loop at each number of rounds, and even sampling at the most frames of each."""
    settings = team.videoagent
    sizes = [settings.first_frames + settings.queries * more for more in range(settings.rounds)]
    rounds = [f"videoagent-{count}" for count in range(2, settings.rounds)]
    return [*(f"even-{min(size, 64)}" for size in sizes), *rounds, "videoagent"]


def _settings_for(method: str, team: Team) -> Team:
    changes: dict[str, object] = {}
    if found := re.fullmatch(r"even-([1-9]|[1-5]\d|6[0-4])", method):
        changes = {"first_frames": int(found[1]), "rounds": 1, "self_rating": False}
    elif found := re.fullmatch(r"videoagent-([1-9]|10)", method):
        changes = {"rounds": int(found[1])}
    elif method != "videoagent":
        raise InputError(
            f"there is no method {method[:40]!r} for videos; choose videoagent, "
            "videoagent-ROUNDS (up to 10) or even-FRAMES (up to 64)"
        )
    return team.changed(videoagent=changes)


class VideoModels(Models):
    """The team's models, with each text embedded once for all rounds and methods."""

    def __init__(self, settings: ModelsSettings, *, cache: Path | None = None) -> None:
        super().__init__(settings, cache=cache)
        plain = super().embedder()
        self._embedder = plain and EmbeddingCache(plain.name, plain.embed, _MOST_TEXTS)

    def embedder(self) -> Embedder | None:
        """Give the text embedder, if one is set."""
        return self._embedder


class CaptionTrack:
    """The `FrameAccess` of a video given as captions, and the `FrameSource` and `ImageText` of it.

    A frame's scene is its caption, whose embedding stands in for that of its pixels.
    """

    def __init__(self, video: str, track: Track, embedder: Embedder) -> None:
        self.name, self._video, self._embedder = embedder.name, video, embedder
        self._frames = [Kept("", second * SECOND, text) for second, text in track.items()]

    def agents(self) -> list[str]:
        """Give the video's name."""
        return [self._video]

    def look(self, orders: Mapping[str, Order], cancelled: threading.Event) -> dict[str, Report]:
        """Choose frames as a robot does, and give their captions for what a model would say."""
        order, looks = orders[self._video], []
        choice, examined = FrameChoice(self, order), order.task != FIND
        choice.search(FrameSearch(self, self, 1), self, lambda: True)
        if problem := choice.report().problem:  # Even sampling must not be scored as a search.
            raise ModelError(problem)
        for number, frame, score in choice.picks():
            text, key = frame.scene if examined else "", digest(self._video, frame.stamp)
            seen = Observation(self._video, frame.stamp, frame.stamp, text, id=key, frame=frame.id)
            looks.append(Look(number, seen, score, examined, present=True))
        return {self._video: replace(choice.report(), looks=tuple(looks))}

    def frame(self, agent: str, frame: str) -> bytes:
        """Refuse, as there are no pictures."""
        raise UnavailableError("this video is given as captions alone")

    def frames(self, since: int, until: int) -> list[Kept]:
        """List a span's frames by time."""
        return [frame for frame in self._frames if since <= frame.stamp <= until]

    def pixels(self, frame: Kept) -> None:
        """Give no picture."""

    def vectors(self, model: str, scenes: Sequence[str]) -> dict[str, Vectors]:
        """Embed the captions, in an order that is the same in every run."""
        return dict(zip(sorted(scenes), self.embed(sorted(scenes)), strict=True))

    def keep_vectors(self, model: str, scenes: Sequence[str], vectors: Vectors) -> None:
        """Keep nothing, as the embedder does."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Embed queries or captions."""
        return self._embedder.embed(texts)

    def embed_images(self, images: Sequence[Pixels]) -> Vectors:
        """Refuse. It is never called, since every scene has its vector."""
        raise NotImplementedError


def _sources(path: Path, encoding: str) -> Mapping[str, Path | Track]:
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.suffix.lower() in _VIDEOS)
        if files:
            return {file.stem: file for file in files}
    return read_tracks(path, encoding)


def find_sources(
    questions: Path, given: Path | None, video: str, encoding: str = ""
) -> tuple[Path, Mapping[str, Path | Track]]:
    """Read the videos or captions given, or else the first beside the questions to hold `video`."""
    if given:
        return given, _sources(given, encoding)
    folder = questions.parent
    for path in [folder, *sorted(folder.glob("*.zip")), *sorted(folder.glob("*.json"))]:
        try:
            if video in (sources := _sources(path, encoding)):
                return path, sources
        except InputError:
            continue
    raise InputError(f"no videos or captions lie beside {questions}; name them with --videos")


class VideoSubject:
    """A `Subject` whose questions each name a video."""

    calendar = CALENDAR
    memory: Memory | None = None

    def __init__(self, sources: Mapping[str, Path | Track], team: Team, models: Models) -> None:
        self._sources, self._team, self._models = sources, team, models
        self._access = lru_cache(16)(self._open)

    def _open(self, video: str) -> FrameAccess:
        if isinstance(source := self._sources[video], Path):
            return video_frames(source, self._team, self._models)
        if not (embedder := self._models.embedder()):
            raise UnavailableError("Searching captions needs an embedder; set `models.embed`.")
        return CaptionTrack(video, source, embedder)

    def check(self, request: Request) -> None:
        """Refuse an unknown method."""
        _settings_for(request.method, self._team)

    def ask(self, question: Question, cancelled: threading.Event) -> Reply:
        """Answer from the question's video."""
        request = question.request
        team, access = _settings_for(request.method, self._team), self._access(request.agents[0])
        request = request.model_copy(update={"read_only": True})
        return ask_frames(access, request, team, self._models, cancelled=cancelled)

    def search(self, question: Question, reply: Reply | None) -> tuple[Evidence, ...]:
        """Give the frames that the answer rests on."""
        return reply.evidence if reply else ()


def mean_frames(results: Sequence[Result], category: str = "") -> float:
    """Give the frames examined for a question, of one category or of all."""
    counts = [r.reply.frames_examined for r in results if r.reply and category in ("", r.category)]
    return fmean(counts) if counts else 0.0


def frames_table(summaries: Sequence[Summary], results: Mapping[str, Sequence[Result]]) -> Table:
    """Give each method's accuracy beside the frames that it used, by type of question."""
    types = [at for at, group in enumerate(summaries[0].groups) if group.facet == "category"]
    rows = []
    for summary in summaries:
        own, cells = results[summary.method], []
        for group in (summary.groups[at] for at in types):
            accuracy = percent(group.accuracy.value if group.accuracy else None)
            cells.append(f"{accuracy} at {mean_frames(own, group.name):.1f}")
        overall = interval(summary.overall.accuracy)
        rows.append([summary.method, f"{mean_frames(own):.1f}", overall, *cells])
    names = (f"{g.name} (n={g.n})" for g in (summaries[0].groups[at] for at in types))
    head = ["method", "frames", "all (95% interval)", *names]
    return Table("Accuracy, %, against frames used", head, rows)
