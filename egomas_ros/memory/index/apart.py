"""Fills a large index in a process of its own: in the writer's, it would slow storing."""

import os
import subprocess
import sys
from pathlib import Path

from egomas_ros.memory.index.generation import Advance, Generation
from egomas_ros.memory.reader import Memory
from egomas_ros.text.terminal import say


def fill_apart(memory: Memory, folder: Path, advance: Advance) -> None:
    """Make a generation in a new folder, or raise `ValueError`."""
    command = [sys.executable, "-m", __name__, str(memory.path), str(folder)]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    # It ends at its next line once the pipe is closed, as it is when this process dies.
    with subprocess.Popen(
        command,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as child:
        assert child.stdout
        problem = "its process was stopped"
        for line in child.stdout:
            done, _, total = line.strip().partition("/")
            if done.isdecimal() and total.isdecimal():
                advance(int(done), int(total))
            else:
                problem = line.strip() or problem
    if child.returncode:
        raise ValueError(problem)


def _main(memory: Path, folder: Path) -> None:
    os.nice(19)
    generation = Generation(folder, create=True)
    generation.follow(Memory(memory), lambda done, total: say(f"{done}/{total}"))
    generation.close()


if __name__ == "__main__":
    _main(*map(Path, sys.argv[1:]))
