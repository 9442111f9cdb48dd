"""Measures the CPU time and memory of `egomas ingest` with all stages, beside the first release.

git worktree add /tmp/first dcbf79d && pip install charset-normalizer
python benchmarks/perception.py /tmp/first ../shared/data/clips/*.mp4
"""

import argparse
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import av

from egomas_ros.perception.video.reading import read_frames

HERE = Path(__file__).resolve().parents[1]


def ingest(tree: Path, videos: list[Path], memory: Path) -> tuple[float, float, int]:
    """Give the CPU seconds, the peak gigabytes and the observations of one run."""
    command = [sys.executable, "-m", "egomas_ros", "ingest", "--memory", str(memory)]
    command += ["--start", "2026-03-10T09:00", *(str(video.resolve()) for video in videos)]
    # One thread each, so that no idle thread's spinning is counted against either.
    env = os.environ | {"PYTHONPATH": str(tree), "OMP_NUM_THREADS": "1"}
    child = subprocess.Popen(command, cwd=tree, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"the ingest in {tree} failed")
    with closing(sqlite3.connect(memory)) as db:
        (count,) = db.execute("SELECT count(*) FROM observations").fetchone()
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6, count


def write_still(source: Path, path: Path, seconds: int) -> Path:
    """Write a video that holds another's first frame, at four frames a second."""
    pixels = next(read_frames(source))[1]()
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=4)
        stream.height, stream.width = pixels.shape[:2]
        for _ in range(4 * seconds):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        container.mux(stream.encode())
    return path


def main() -> None:
    """Print both runs and their ratio, and then what a still scene costs once it is known."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="a checkout of the first release")
    parser.add_argument("videos", type=Path, nargs="+")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, seconds = Path(name), []
        for label, tree in (("all stages", HERE), ("release", given.release.resolve())):
            cpu, peak, count = ingest(tree, given.videos, folder / f"{label}.db")
            print(f"{label}: {cpu:.0f} CPU s, {peak:.2f} GB, {count} observations", flush=True)
            seconds.append(cpu)
        print(f"ratio: {seconds[0] / seconds[1]:.2f}", flush=True)
        short, long = (
            ingest(HERE, [write_still(given.videos[0], folder / f"{n}.mp4", n)], folder / f"{n}.db")
            for n in (10, 1810)
        )
        print(f"still scene: {(long[0] - short[0]) / 1800:.1%} of a core, with its decoding")


if __name__ == "__main__":
    main()
