"""Takes a bag's observations and notes, and captions its cameras."""

import logging
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from egomas_ros.errors import InputError
from egomas_ros.extras import Origin
from egomas_ros.messages import CAMERA_TYPES, read_observation
from egomas_ros.perception.location import Locator
from egomas_ros.recordings.bags.clock import Clock, TopicClock
from egomas_ros.recordings.bags.pictures import Selection, frames_of, select
from egomas_ros.recordings.bags.poses import bag_locator, is_upside_down
from egomas_ros.recordings.bags.reader import Bag, Message, Topic, deserialize
from egomas_ros.recordings.bags.series import Series, find_series
from egomas_ros.recordings.bags.telling import tell_doubted, tell_left_out, why_nothing
from egomas_ros.recordings.bags.timing import choose_clock, given_starts, stored_clocks
from egomas_ros.recordings.bags.types import AGENT_KEY
from egomas_ros.recordings.captioning import RecordingCaptioner
from egomas_ros.recordings.discovery import Recording
from egomas_ros.recordings.report import Advance
from egomas_ros.recordings.texts import Placed
from egomas_ros.records import Observation, Scope, name_key

logger = logging.getLogger(__name__)

Job = Callable[[Advance], Iterator[Placed]]


def bag_jobs(captioner: RecordingCaptioner, recordings: Sequence[Recording]) -> list[Job]:
    """Give a job for each recording, whose splits are read as one."""
    found = list(find_series(r.path for r in recordings if r.source == "bag"))
    starts = given_starts(found, recordings, captioner.reading)
    clocks = cache(lambda agent: stored_clocks(agent, captioner.reading))
    return [partial(_read, captioner, series, starts.get(series), clocks) for series in found]


def _read(
    captioner: RecordingCaptioner,
    series: Series,
    start: int | None,
    clocks: Callable[[str], dict[str, str]],
    advance: Advance,
) -> Iterator[Placed]:
    reading = captioner.reading
    with reading.surviving(series.path):
        bag = Bag(series, agent=reading.choices.agent)
        chosen = select(bag, reading.choices.topics)
        if chosen.topics:
            tell_left_out(bag, chosen, reading.choices.topics)
            known = ChainMap(*map(clocks, {topic.agent for topic in chosen.topics}))
            clock = choose_clock(bag, chosen.topics, start, known, reading)
            yield from _BagReading(captioner, bag, chosen, clock, advance).observations()
        losses = bag.losses()
        for name, loss in losses.items():
            where = bag.path if name == bag.path.name else f"{bag.path}: {name}"
            reading.report.problems.add(f"{where}: {loss}")
        if not chosen.topics and (bag.topics or not losses):
            raise InputError(why_nothing(bag, chosen, reading.choices.topics))


class _BagReading:
    """Takes one bag's observations and notes, and then captions each of its cameras."""

    def __init__(
        self,
        captioner: RecordingCaptioner,
        bag: Bag,
        chosen: Selection,
        clock: Clock,
        advance: Advance,
    ) -> None:
        self._captioner, self._reading = captioner, captioner.reading
        self._bag, self._chosen, self._clock, self._advance = bag, chosen, clock, advance
        self._done, self._total = 0, sum(topic.count for topic in chosen.topics)
        self._tell = cache(partial(logger.warning, "%s: %s", bag.path))  # Each line once.

    def observations(self) -> Iterator[Placed]:
        """Read every topic."""
        for topic in sorted(self._chosen.topics, key=lambda topic: topic.type in CAMERA_TYPES):
            read = self._camera if topic.type in CAMERA_TYPES else self._texts
            with self._reading.surviving(self._bag.path):
                for seen in read(topic):
                    yield f"{self._bag.path}: {topic.name}", seen

    def _messages(self, topic: Topic) -> Iterator[Message]:
        for message in self._bag.messages([topic]):
            self._done += 1
            self._advance(self._done, self._total)
            yield message

    def _locator(self, topic: Topic) -> Locator:
        team = self._captioner.team
        return bag_locator(self._bag, topic, topic.agent, team, self._clock, self._tell)

    def _texts(self, topic: Topic) -> Iterator[Observation]:
        gate = cache(lambda: self._captioner.gate(topic.agent, self._locator(topic)))
        for _, recorded, data in self._messages(topic):
            with self._reading.surviving(self._bag.path):
                message, at = deserialize(data, topic.type), self._clock.recorded(recorded)
                if topic.role == "notes":
                    given = Observation("", at, at, message.data, "note")
                else:
                    given = _moved(read_observation(message), at, self._clock)
                if not self._reading.takes(given.agent or topic.agent, given.start):
                    continue
                agent = given.agent or self._first_stored_as(given, self._bag.names_of(topic))
                seen = replace(given, agent=agent).checked()  # Before its place, as is its id.
                own = name_key(given.agent) in ("", name_key(topic.agent)) and seen.kind != "look"
                if admitted := gate().admit(seen, own=own):
                    yield admitted
                else:
                    self._reading.report.turned_away += 1

    def _first_stored_as(self, given: Observation, agents: Sequence[str]) -> str:
        """Give the name under which a note is stored already, or else the first."""
        stored = self._reading.stored(Scope(given.start, given.start, agents=tuple(agents)))
        said = (given.start, given.text.strip())
        found = {old.agent for old in stored if (old.start, old.text) == said}
        return next((agent for agent in agents if agent in found), agents[0])

    def _camera(self, topic: Topic) -> Iterator[Observation]:
        bag, reading = self._bag, self._reading
        if not reading.choices.takes_agent(topic.agent):
            return
        name = "" if AGENT_KEY in bag.custom else topic.name  # As the video it was made of.
        origin = Origin(bag.path, bag.fingerprints[bag.path], topic.name, clock=str(self._clock))
        views = [topic, *(copy for copy, of in self._chosen.copies.items() if of == topic)]
        twins = [(kin, view.name) for kin in bag.fingerprints.values() for view in views]
        agents = bag.names_of(topic)
        camera = self._captioner.camera(origin, agents, self._locator(topic), name, twins)
        if not camera.origin.turn and is_upside_down(bag, topic):
            self._tell(
                f"tf_static has {topic.name} upside down. If its pictures are too, give "
                "--rotate 180, or `rotate: 180` for its robot in the team file, with a new memory."
            )
        clock = TopicClock(self._clock)
        frames = frames_of(self._messages(topic), clock, name)
        wanted = (frame for frame in frames if reading.takes(topic.agent, frame.stamp))
        yield from self._captioner.captions(camera, wanted)
        tell_doubted(bag, topic, clock)
        if former := {old.agent for old in camera.earlier.kept.values()} - {topic.agent}:
            self._tell(f"what was stored of it as {', '.join(sorted(former))} stays so named.")


def _moved(given: Observation, recorded: int, clock: Clock) -> Observation:
    """An observation has its own times, which only `--start` moves."""
    if not given.start:
        return replace(given, start=recorded)
    return replace(
        given, start=given.start + clock.shift, end=given.end and given.end + clock.shift
    )
