"""Times retrieval beside the first release's, on the same records and questions.

    python benchmarks/scale_retrieval.py FOLDER/full/memory.db --release RELEASE

Each version has its own process, and they take turns at each question. Prints JSON.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from scale_timing import Timed, spread

_HERE = Path(__file__).resolve().parent


@contextmanager
def copy_of(path: Path, within: Path | None = None) -> Iterator[Path]:
    """Copy a memory and its index to a temporary folder."""
    with tempfile.TemporaryDirectory(dir=within) as folder:
        copy = Path(shutil.copy(path, folder))
        shutil.copytree(f"{path}.index", f"{copy}.index")
        os.sync()  # Or what is timed would wait behind the copy's writing.
        yield copy


@contextmanager
def _searcher(code: Path, memory: Path) -> Iterator[Callable[[str], Timed]]:
    command = [sys.executable, str(_HERE / "scale_searcher.py"), str(memory)]
    env = {**os.environ, "PYTHONPATH": str(code)}
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=env, **pipes) as process:
        asking, replies = process.stdin, process.stdout
        assert asking and replies
        if json.loads(replies.readline() or "null") != str(code):
            raise SystemExit(f"the code in {code} did not open {memory}")

        def search(question: str) -> Timed:
            print(question, file=asking, flush=True)
            return Timed(*json.loads(replies.readline()))

        yield search


def measure_retrieval(
    path: Path, questions: Sequence[str], release: Path | None = None
) -> dict[str, Any]:
    """Time each question once. `release` is the folder of the first release's code."""
    with ExitStack() as stack:
        searchers = {"retrieval": stack.enter_context(_searcher(_HERE.parent, path))}
        if release:
            copy = stack.enter_context(copy_of(path))
            with closing(sqlite3.connect(copy)) as db:
                db.execute("PRAGMA user_version = 1")  # Format 2 only adds a table.
            searchers["release_retrieval"] = stack.enter_context(_searcher(release.resolve(), copy))
        turns = [[search(question) for search in searchers.values()] for question in questions]
    spreads = dict(zip(searchers, map(spread, zip(*turns, strict=True)), strict=True))
    if not release:
        return spreads
    ours, theirs = spreads.values()
    shares = {c: round(ours[f"{c}_p95_ms"] / theirs[f"{c}_p95_ms"], 2) for c in ("wall", "cpu")}
    return {**spreads, "retrieval_p95_as_a_share_of_the_releases": shares}


def main() -> None:
    """Print the figures."""
    from scale import searches

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memory", type=Path)
    parser.add_argument("--release", type=Path, help="The folder of the first release's code.")
    options = parser.parse_args()
    print(json.dumps(measure_retrieval(options.memory, searches(100), options.release), indent=1))


if __name__ == "__main__":
    main()
