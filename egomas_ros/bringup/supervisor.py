"""Runs a team's processes where `ros2 launch` is not installed, and leaves none behind."""

import ctypes
import importlib.util
import logging
import math
import os
import platform
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from egomas_ros.bringup.process import RESTART_DELAY, STOP_TIMEOUT, OutOfMemoryWatch, Process
from egomas_ros.errors import InputError, UnavailableError, UnfitMachineError

_log = logging.getLogger(__name__)
_PR_SET_PDEATHSIG = 1
_POLL = 0.1
# Nodes take it as SIGINT, but one that is still importing ends without a traceback.
_STOP = signal.SIGTERM
_ECHO = 1.0  # Seconds in which a further signal is only the first one again.
# Inputs stop first and the memory last, so that each can still hand on what it holds.
_STOP_ORDER = {"camera": 0, "replay": 0, "captioner": 1, "memory": 3}


def require_ros() -> None:
    """Say why the nodes cannot run, if they cannot."""
    if all(importlib.util.find_spec(name) for name in ("rclpy", "egomas_ros.srv")):
        return
    if importlib.util.find_spec("rclpy"):
        why = "ROS 2 is here, but the interfaces are not built: run colcon build and source it"
    elif (sys.platform, platform.machine()) == ("linux", "x86_64"):
        why = "source a ROS 2 workspace that has egomas_ros, or reinstall with EGOMAS_INSTALL=full"
    else:
        why = (
            f"pip has it only for Linux x86-64, not {platform.system()} {platform.machine()}, "
            "so install ROS 2 and build egomas_ros with colcon"
        )
    raise UnavailableError(
        f"the nodes need ROS 2: {why}. `ingest`, and `ask` with --memory, work without it"
    )


class Supervisor:
    """A set of running processes. Call it from one thread, which must outlive them."""

    def __init__(self, env: Mapping[str, str], logs: Path | None) -> None:
        self._env = {**os.environ, **env}
        self._logs = logs
        self._running: dict[str, tuple[Process, subprocess.Popen[bytes]]] = {}
        self._done: set[str] = set()
        self._watches: dict[str, OutOfMemoryWatch] = {}

    def start(self, process: Process) -> None:
        """Start one, in its own session, so that a terminal's Ctrl-C reaches only us."""
        self._watches.setdefault(process.label, OutOfMemoryWatch())
        with ExitStack() as files:
            log = self._log_file(process)
            child = subprocess.Popen(
                process.command(),
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=files.enter_context(log.open("ab")) if log else 2,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                preexec_fn=_follow_parent if _prctl else None,
            )
        self._running[process.label] = process, child

    def pid(self, label: str) -> int:
        """Give the process id of one that is running."""
        return self._running[label][1].pid

    def done(self, label: str) -> bool:
        """Whether this one has ended by itself, without an error, as of the last `check`."""
        return label in self._done

    def check(self, *, restart: bool = False) -> None:
        """Raise if one has failed. With `restart`, one that was killed is started again.

        A robot's failure is then only logged, while the base or another robot runs.
        """
        for label, (process, child) in list(self._running.items()):
            if (code := child.poll()) is None:
                continue
            del self._running[label]
            outcome = process.after_exit(code)
            if outcome == "done":
                self._done.add(label)
                continue
            failure = self._failure(process, code)
            if outcome == "restart" and restart:
                if not (why := self._watches[label].gives_up(code)):
                    _log.warning("%s ended with code %d; starting it again", label, code)
                    time.sleep(RESTART_DELAY)
                    self.start(process)
                    continue
                failure = UnfitMachineError(f"{label} {why}")
            if not (restart and process.leaves_running(one for one, _ in self._running.values())):
                raise failure
            _log.error("%s; the others go on", failure)

    def wait(self, label: str | None = None) -> None:
        """Keep the team going until this one is done, or all are."""
        while self._running and label not in self._done:
            time.sleep(_POLL)
            self.check(restart=True)

    def stop(self, timeout: float | None = STOP_TIMEOUT) -> None:
        """Ask each to stop, in order, and kill those that take too long or on another Ctrl-C."""
        try:
            for stage in range(4):
                self._stop_stage(stage, timeout)
        finally:
            for _, child in self._running.values():
                child.kill()
                child.wait()
            self._running.clear()

    def _stop_stage(self, stage: int, timeout: float | None) -> None:
        group = [(p, c) for p, c in self._running.values() if _STOP_ORDER.get(p.node, 2) == stage]
        for _, child in group:
            child.send_signal(_STOP)
        began = time.monotonic()
        for process, child in group:
            with suppress(subprocess.TimeoutExpired):
                child.wait(timeout and max(0, began + timeout - time.monotonic()))
            if child.poll() is None:
                _log.warning("%s did not stop in %g s and is killed", process.label, timeout)
                child.kill()

    def _log_file(self, process: Process) -> Path | None:
        return self._logs and self._logs / f"{process.label}.log"

    def _failure(self, process: Process, code: int) -> Exception:
        message = f"{process.label} ended with code {code}"
        if log := self._log_file(process):
            last_line = log.read_text(errors="replace").strip().rpartition("\n")[2]
            message += f": {last_line[-500:]}"
        return InputError(message) if code == 2 else UnavailableError(message)


@contextmanager
def running(
    processes: Sequence[Process], *, env: Mapping[str, str] | None = None, logs: Path | None = None
) -> Iterator[Supervisor]:
    """Run processes for the length of a block.

    `env` is added to ours. Output goes to standard error, or to LABEL.log in the `logs` folder.
    """
    require_ros()
    if logs:
        logs.mkdir(parents=True, exist_ok=True)
    supervisor = Supervisor(env or {}, logs)
    with _signals_interrupt():
        try:
            for process in processes:
                supervisor.start(process)
            yield supervisor
        finally:
            supervisor.stop()


@contextmanager
def _signals_interrupt() -> Iterator[None]:
    """Treat `kill` and a closed terminal as Ctrl-C, except that `nohup` keeps its meaning."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    last = -math.inf

    def interrupt(*_: object) -> None:
        # `timeout`, a closing terminal and wrappers signal both us and our group. Taken as a
        # second Ctrl-C, that would kill the memory before it has merged its open windows.
        nonlocal last
        if (now := time.monotonic()) - last >= _ECHO:
            last = now
            raise KeyboardInterrupt

    with ExitStack() as restore:
        for number in numbers if threading.current_thread() is threading.main_thread() else []:
            before = signal.signal(number, interrupt)
            restore.callback(signal.signal, number, before)
        yield


_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def _follow_parent() -> None:
    """Have Linux stop this child if we are killed before we can."""
    if _prctl:
        _prctl(_PR_SET_PDEATHSIG, int(_STOP))
