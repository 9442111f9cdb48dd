"""All that one robot takes in, on its way to the outbox, and the heartbeat that tells of it."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from egomas_ros.errors import InputError
from egomas_ros.facts import check_facts
from egomas_ros.losses import LATE
from egomas_ros.perception.backlog import Backlog
from egomas_ros.perception.captions.watch_queue import WatchWorker
from egomas_ros.perception.captions.worker import CaptionWorker
from egomas_ros.perception.disk.mending import free_bytes
from egomas_ros.perception.feeds import Feeds
from egomas_ros.perception.images import Frame
from egomas_ros.perception.outbox import Outbox
from egomas_ros.perception.presence import CameraPresence, silence_of
from egomas_ros.perception.privacy import NO_ZONE, PrivacyGate
from egomas_ros.perception.stamps import is_date
from egomas_ros.records import Heartbeat, Observation, Scope, name_key
from egomas_ros.text.telling import tell
from egomas_ros.times import DAY, LATEST, MINUTE

if TYPE_CHECKING:
    from egomas_ros.perception.speech.listener import Listener

logger = logging.getLogger(__name__)

_TEXT_SILENCE = 2 * MINUTE


class Recorder:
    """One robot's side of the record. It is used from one thread, and `worker` runs on another."""

    def __init__(
        self,
        agent: str,
        worker: CaptionWorker,
        outbox: Outbox,
        clock: Callable[[], int],
        *,
        window: int,
        gate: PrivacyGate,
        watch_worker: WatchWorker | None = None,
    ) -> None:
        """`window` is the memory's, in nanoseconds. `watch_worker` runs on a third thread."""
        self.outbox, self.gate, self.locator = outbox, gate, gate.locator
        self.backlog, self.losses = Backlog(outbox), outbox.losses
        self.losses.recover()
        self.received = self.refused = self.missed = 0
        self.is_live = True  # In a replay, only the stamps say when something was taken in.
        self.in_touch = True  # Whether the base hears its heartbeats.
        self.fault = ""  # What else keeps it from working.
        self.listener: Listener | None = None
        self.on_frame: Callable[[Frame], None] = lambda frame: None  # Told of each glance.
        self.keep: Callable[[Frame], str] = lambda frame: ""  # Keeps a keyframe, and names it.
        self._agent, self._worker, self._clock = agent, worker, clock
        self._feeds = Feeds(
            agent, gate, worker, watch_worker, window=window, on_frame=self._let_in, keep=self._keep
        )
        self.presence = CameraPresence(clock, self._feeds.silence, outbox.notebook, self.losses)
        self._pending: list[int] = []
        self._forgotten: list[Scope] = []  # Those that may hold something that a model still has.
        self._last_text_at: int | None = None
        self._ended = self._is_stopping = self._has_stopped = False

    @property
    def period(self) -> int:
        """The longest period of its cameras, stretched to what the model can follow."""
        return max((feed.stream.picker.period for feed in self._feeds), default=0)

    @property
    def held_back(self) -> bool:
        """Whether a view is changing faster than the model can follow."""
        return any(feed.stream.picker.held_back for feed in self._feeds)

    @property
    def located(self) -> bool:
        """Whether there is a pose for the present."""
        return self.locator.at(self._feeds.sensor_time(self._clock()))[0] is not None

    @property
    def input_problem(self) -> str:
        """What is wrong with one of the cameras, or with the microphone."""
        problems = [feed.problem for feed in self._feeds.seeing(self._clock())]
        problems += [self.listener.problem if self.listener else "", self._silent_camera()]
        return next(filter(None, problems), "")

    def take_frame(self, frame: Frame) -> None:
        """Take any frame; few are decoded. One with no true stamp gets the robot's time."""
        if self._is_stopping:
            return
        self.received += 1
        self.presence.hear(frame.camera)
        self._ended = False
        self._feeds.take(frame, self._clock(), self._bars)

    def _keep(self, frame: Frame) -> str:
        return self.keep(frame)

    def _let_in(self, frame: Frame) -> None:
        self.on_frame(frame)
        if self.listener:
            self.listener.begin(frame.stamp)

    def take(self, observation: Observation) -> None:
        """Take a ready-made observation. With no agent or start, it is this robot's, and now."""
        now = self._clock()
        if observation.kind != "look":  # A look is an answer to the base, and no sign of input.
            self.received, self._ended, self._last_text_at = self.received + 1, False, now
        agent = observation.agent.strip() or self._agent
        start = observation.start or observation.end or now
        try:
            facts = check_facts(observation.extra)
            if facts and any(0 < change.at < start - DAY for change in facts.changes):
                raise InputError("extra.facts: a change's `at` is in nanoseconds since 1970")
            text = observation.text.strip() or (tell(facts) if facts else "")
            given = replace(observation, agent=agent, start=start, text=text).checked()
        except InputError as error:
            self._refuse(error)
            return
        own = name_key(agent) == name_key(self._agent) and given.kind != "look"
        given = self._placed_by_sensors(given, now) if own else given
        if not self._bars(given.start) and (admitted := self.gate.admit(given, own=own)):
            self.backlog.add([admitted])

    def _placed_by_sensors(self, given: Observation, now: int) -> Observation:
        """Poses that count from boot have none for the robot's own time."""
        sensed = max(self._feeds.sensor_clocks(now), default=now)
        if is_date(sensed) or not (is_date(now) and is_date(given.start)):
            return given
        placed = self.locator.given(replace(given, start=given.start + sensed - now))
        return replace(placed, start=given.start)

    def miss(self, count: int, since: int) -> None:
        """Take note of notes or observations that were sent to it and did not arrive."""
        self.missed += count
        self.losses.add([(since, self._clock())], "notes came faster than it could take them")

    def latest_stamp(self) -> int:
        """Give the latest time that anything taken in now could be stamped with."""
        now = self._clock()
        return min(max([now, *self._feeds.sensor_clocks(now)]), LATEST)

    def end(self) -> None:
        """Note that no more input is expected. More input undoes that."""
        self._ended = True
        self._feeds.flush()

    def finish(self) -> bool:
        """Take no more frames. True once nothing waits for a model."""
        self._is_stopping = True
        self.end()
        self._collect()
        return not self._pending

    def stop(self) -> None:
        """Take no more frames, and give up what waits for a model."""
        if self._has_stopped:
            return
        is_finished, self._has_stopped = self.finish(), True
        if not is_finished:
            what = f"{len(self._pending)} keyframes or utterances"
            logger.warning("%s stops, and %s that wait for a model are lost", self._agent, what)
            span = min(self._pending), max(*self._pending, self._feeds.sensor_time(self._clock()))
            self.losses.add([span], "it was stopped before it had described all that it took in")

    def close(self) -> None:
        """Save what can be saved, and close the outbox."""
        self.stop()
        self._collect()
        self.backlog.close()
        self.losses.risk([], 0)
        self.outbox.close()

    def forget(self, scope: Scope) -> None:
        """Drop what a scope holds of all that is not in the outbox yet."""
        self._feeds.forget(scope)
        self._forgotten.append(scope)
        self._collect()
        self.backlog.forget(scope)

    def save(self) -> None:
        """Commit what has come since the last call. If the disk refuses, hold on to it."""
        self._collect()
        self.backlog.save()
        in_ram = [seen.start for seen in self.backlog.unsaved.values()]
        in_ram += [] if self._has_stopped else self._pending
        self.losses.risk(in_ram, self._feeds.sensor_time(self._clock()) if self._pending else 0)

    def heartbeat(self) -> Heartbeat:
        """Save, and say how things stand."""
        self.save()
        state, detail = self._state(now := self._clock())
        self._note_silences(now)
        given_up = sum(feed.dropped for feed in self._feeds)
        return Heartbeat(
            self._agent,
            self.locator.run_id,
            now,
            state,
            detail=detail[:500],
            backlog=len(self.backlog),
            complete_until=self._complete_until(now),
            received=self.received,
            dropped=given_up + self.missed + self.backlog.dropped,
            pending=len(self._pending),
            caption_rate=sum((feed.queue.rate() for feed in self._feeds), 0.0),
            disk_free=free_bytes(self.outbox.path),
        )

    def _collect(self) -> None:
        now = self._clock()
        done, self._pending = self._feeds.collect(now, self._forgotten, self.losses)
        self.backlog.add(filter(self._may_keep, done))
        if self.listener:
            self.listener.muted = bool(self._why_shut(now))
            done, waiting = self.listener.collect()
            for said in filter(self._may_keep, map(self.locator.own, done)):
                try:
                    self.backlog.add([said.checked()])
                except InputError as error:
                    self._refuse(error)
            self._pending += waiting
            self._last_text_at = now if done else self._last_text_at
        self.losses.collect()
        self._forgotten = [s for s in self._forgotten if any(at <= s.until for at in self._pending)]

    def _may_keep(self, done: Observation) -> bool:
        # A pose that came after its frame or sound can show that the place was private.
        is_private = self.gate.is_private(done)
        return not is_private and not any(scope.holds(done) for scope in self._forgotten)

    def _refuse(self, error: InputError) -> None:
        self.refused += 1
        if self.refused <= 10 or self.refused % 1000 == 0:
            logger.warning("%s refused an observation: %s", self._agent, error)

    def _why_shut(self, now: int) -> str:
        """Either clock may be the wrong one, so it goes by both."""
        sensed, track = self._feeds.sensor_time(now), self.locator.track
        place = None if track and track.is_lost else self.locator.at(sensed)[1]
        by_robot = self.gate.reason(now or sensed, self.locator.at(now)[1] or "")
        return self.gate.reason(sensed, place) or by_robot

    def _bars(self, stamp: int) -> str:
        """Say why nothing may be taken in now, whatever its stamp and its own pose."""
        now = self._clock()  # Simulated time is zero until it is first published.
        reason = self._why_shut(now) if self.is_live and now else ""
        if reason == NO_ZONE:
            self.losses.add([(stamp, stamp)], "it did not know the zone of its private hours")
        return reason

    def _state(self, now: int) -> tuple[str, str]:
        hearing = self.listener and not self.listener.finished
        if self._ended and not (self._pending or self.backlog.unsaved or hearing):
            return "ended", ""
        if reason := self._why_shut(now):
            return "paused", reason
        seeing = self._feeds.seeing(now)
        model = self._worker.problem if seeing or self._pending else ""
        blind = seeing[0].stream.problem if seeing and all(c.stream.problem for c in seeing) else ""
        if problem := self.fault or self.backlog.problem or model or blind:
            return "failing", problem
        if any(c.queue or c.watching for c in self._feeds) and not self._worker.ready:
            return "starting", ""
        if self.presence.has_camera and not seeing:  # Whatever notes and speech come.
            return "silent", ""
        is_busy = self._has_text(now) or seeing or self._pending
        return "recording" if is_busy else "silent", self._silent_camera()

    def _has_text(self, now: int) -> bool:
        return self._last_text_at is not None and now - self._last_text_at < _TEXT_SILENCE

    def _silent_camera(self) -> str:
        is_due = self.is_live and not self._ended and self._feeds.seeing(self._clock())
        return next(map(silence_of, self.presence.silent() if is_due else ()), "")

    def _note_silences(self, now: int) -> None:
        # The state `silent` leaves a gap by itself, if the base hears it and gets no records.
        is_hidden = self._feeds.seeing(now) or not self.in_touch or self._has_text(now)
        if self.is_live and not self._ended and is_hidden:
            self.presence.note_silences()

    def _complete_until(self, now: int) -> int:
        reached = [feed.stamp for feed in self._feeds.seeing(now)] or [max(now - LATE, 0)]
        undecided = [feed.stream.undecided for feed in self._feeds]
        starts = [*reached, *undecided, *self._pending, self.backlog.earliest()]
        return min(start for start in starts if start is not None)
