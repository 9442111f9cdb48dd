"""The loop of a thread that serves queues."""

import threading


class Loop:
    """A subclass does one batch in `serve`."""

    def __init__(self) -> None:
        self._wake, self._stop = threading.Event(), threading.Event()

    def serve(self) -> bool:
        """Do one batch. False if nothing waited."""
        raise NotImplementedError

    def pause(self) -> float:
        """Give the seconds to wait after a batch."""
        return 0

    def wake(self) -> None:
        """Say that something waits."""
        self._wake.set()

    def stop(self) -> None:
        """End `run` after the present batch."""
        self._stop.set()
        self._wake.set()

    def run(self) -> None:
        """Serve until stopped. A robot that sends only notes never loads a model."""
        while not self._stop.is_set():
            self._wake.wait()
            self._wake.clear()
            while not self._stop.is_set() and self.serve():
                self._stop.wait(self.pause())
