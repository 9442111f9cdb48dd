"""Times the searches that arrive on standard input, a line each, for `scale_retrieval.py`.

It runs with the first release's code too, so it imports nothing that the release lacks.
"""

import json
import sys
import time
from pathlib import Path

import egomas_ros
from egomas_ros.answering.answerer import Answerer
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Request
from egomas_ros.settings.team import Team


def main() -> None:
    """Print where the code is from, and then each search's ids, seconds and CPU seconds."""
    team = Team(models=dict.fromkeys(("embed", "read", "judge", "image_text")))
    answerer = Answerer(Memory(Path(sys.argv[1])), team)
    answerer.search(Request(question="Where is the zebra?", time_limit=600))  # Opens the index.
    print(json.dumps(str(Path(egomas_ros.__file__).parents[1])), flush=True)
    for question in sys.stdin:
        wall, cpu = time.perf_counter(), time.process_time()
        ids = [found.id for found in answerer.search(Request(question=question, time_limit=600))]
        print(json.dumps([ids, time.perf_counter() - wall, time.process_time() - cpu]), flush=True)


if __name__ == "__main__":
    main()
