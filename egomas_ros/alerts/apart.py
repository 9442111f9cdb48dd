"""Checks in a process of its own: in the writer's, it would slow storing."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path

from egomas_ros.errors import UnavailableError, one_line
from egomas_ros.memory.alerts.writing import Checked
from egomas_ros.memory.reader import Memory
from egomas_ros.settings.team import Team
from egomas_ros.text.terminal import log_to_stderr

_TURN, _REST = 0.03, 0.6  # Seconds that it runs and is held, while storing needs the machine.


class CheckerProcess:
    """A `Checker` elsewhere. It ends with this process, as its pipe is then closed."""

    def __init__(self, path: Path, team: Team, is_busy: Callable[[], bool]) -> None:
        """While `is_busy` says so, it gets a twentieth of the time."""
        self._pipe, theirs = Pipe()
        self._is_busy = is_busy
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", __name__, str(theirs.fileno())],
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
        self._first: list[object] = [(path, team.changed(alerts={"notify": []}))]

    def _hold(self) -> None:
        # A low priority would starve it beside a robot's models, and spare no shared core.
        self._process.send_signal(signal.SIGSTOP)
        try:
            time.sleep(_REST)
        finally:
            self._process.send_signal(signal.SIGCONT)

    def next(self, after: int) -> Checked:
        """Do as `Checker.next`, or raise `UnavailableError`."""
        try:
            for message in (*self._first, after):
                self._pipe.send(message)
            self._first = []
            while True:
                is_done = self._pipe.poll(_TURN)
                if self._is_busy():
                    self._hold()
                if is_done:
                    break
            checked: Checked | str = self._pipe.recv()
        except (EOFError, OSError) as error:
            raise UnavailableError("the process that checks the watches has ended") from error
        if isinstance(checked, str):
            raise UnavailableError(checked)
        return checked

    def close(self) -> None:
        """End it. It has nothing to save. Any thread may call this."""
        self._process.kill()
        self._process.wait()


def _serve(pipe: Connection) -> None:
    from egomas_ros.alerts.checking import Checker

    path, team = pipe.recv()
    checker = None
    while True:
        after = pipe.recv()
        try:
            if not checker:
                checker = Checker(Memory(path, team.words), team)
                checker.warm_up()
            checked: Checked | str = checker.next(after)
        except Exception as error:  # The node shows it, and tries again.
            checked = one_line(error)
        pipe.send(checked)


if __name__ == "__main__":
    # Ctrl-C is the node's to handle. And in a group of its own, it is hung up if left stopped.
    os.setpgid(0, 0)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    log_to_stderr()
    with suppress(EOFError, OSError):
        _serve(Connection(int(sys.argv[1])))
    os._exit(0)
