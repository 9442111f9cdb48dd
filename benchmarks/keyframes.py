"""Counts the captions that catch every arrival and removal, beside a fixed period.

python benchmarks/keyframes.py ../shared/data/clips
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path

import numpy as np

from egomas_ros.perception.captions.keyframes import KeyframePicker
from egomas_ros.perception.images import Frame
from egomas_ros.perception.video.reading import read_frames
from egomas_ros.settings.robots import CaptionerSettings
from egomas_ros.times import SECOND

STATES = json.loads((Path(__file__).parent / "data/scenes.json").read_text())
del STATES["about"]


def caught(times: list[float], states: list[list[float]]) -> int:
    """Count the arrivals and removals whose outcome is in a frame at one of these times."""
    return sum(any(begin <= time <= end for time in times) for begin, end in states[1:])


def main() -> None:
    """Print the counts for each clip."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    clips = parser.parse_args().clips
    for name, states in STATES.items():
        picker, events, length = KeyframePicker(CaptionerSettings()), len(states) - 1, states[-1][1]
        frames = (Frame(*frame) for frame in read_frames(clips / name))
        found = [k for frame in frames if picker.wants(frame.stamp) for k in picker.offer(frame)]
        found = [keyframe for keyframe in found + picker.flush() if keyframe.link != "still"]
        times, captions = [k.stamp / SECOND for k in found], len({k.scene for k in found})
        print(f"{name}: {caught(times, states)} of {events} caught with {captions} captions")

        # A fixed period cannot know when things will happen, so it must do from any start.
        sure = min(end - begin for begin, end in states[1:])
        fixed = {p: list(np.arange(0, length, p)) for p in np.arange(sure, length, 0.1)}
        lucky = max(p for p, samples in fixed.items() if caught(samples, states) == events)
        for label, period in (("from any start", sure), ("the luckiest, from the start", lucky)):
            needed = len(fixed[period])
            print(f"    every {period:.1f} s, {label}: {needed} captions ({captions / needed:.2f})")


if __name__ == "__main__":
    main()
