"""Measures the model that reads freely worded questions.

    python benchmarks/planner.py speed QUESTIONS... --llama-server BINARY --gguf FILE
    python benchmarks/planner.py memory QUESTIONS... --memory FILE
    python benchmarks/planner.py sorts QUESTIONS... --memory FILE

`speed` puts each question to the planner and to llama.cpp in turn, with the same prompt, threads
and cached examples. `memory` loads all the base's default models, uses each, and gives the time
that the planner took to load and the peak of resident memory. `sorts` plans every question, and
compares the sort of answer that the plan gives with the question's `wants`.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import resource
import socket
import statistics
import subprocess
import time
import urllib.request
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from egomas_ros.answering.answerer import Answerer
from egomas_ros.answering.english.lesson import LESSON
from egomas_ros.answering.timeline.context import QuestionContext, Toolkit
from egomas_ros.answering.timeline.planner import NotUnderstoodError, Planner
from egomas_ros.memory.reader import Memory
from egomas_ros.models.interfaces import Generation
from egomas_ros.models.lessons import shown, turn
from egomas_ros.models.local.pupil import LocalPupil
from egomas_ros.records import Request
from egomas_ros.settings.team import Team
from egomas_ros.text.files import read_text

Ask = Callable[[str], Generation]


@contextmanager
def llama_cpp(binary: Path, gguf: Path, threads: int) -> Iterator[Ask]:
    """Run its server on loopback. It is given no grammar, which would slow it."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(question: str) -> Generation:
        wanted = {"prompt": shown(LESSON) + turn(question), "n_predict": LESSON.max_tokens}
        wanted |= {"temperature": 0, "stop": ["\n"], "cache_prompt": True}
        with opener.open(f"{url}/completion", json.dumps(wanted).encode()) as response:
            reply = json.load(response)
        counts = reply["timings"]
        return Generation(reply["content"].strip(), counts["prompt_n"], counts["predicted_n"])

    options = f"--host 127.0.0.1 --port {port} -t {threads} -c 4096 -np 1 --cache-ram 0".split()
    # Ours is set on import, and would slow its threads.
    env = {key: value for key, value in os.environ.items() if key != "OMP_WAIT_POLICY"}
    with subprocess.Popen(
        [binary, "-m", gguf, *options], env=env, stderr=subprocess.DEVNULL
    ) as run:
        try:
            while run.poll() is None:
                with suppress(OSError), opener.open(f"{url}/health"):
                    break
                time.sleep(0.2)
            else:
                raise SystemExit(f"{binary} ended with {run.returncode}")
            yield ask
        finally:
            run.terminate()


def speed(questions: Sequence[str], binary: Path, gguf: Path, threads: int) -> None:
    """Print the seconds for a question, both ways."""
    settings = Team().models.plan
    assert settings
    pupil = LocalPupil(settings.changed(threads=threads, device="cpu"))
    with llama_cpp(binary, gguf, threads) as theirs:
        ways: dict[str, Ask] = {"ours": lambda q: pupil.follow(LESSON, q), "llama.cpp": theirs}
        print(f"The prompt has {ways['ours']('Hello').prompt_tokens} tokens.")
        theirs("Hello")
        seconds: dict[str, list[float]] = {name: [] for name in ways}
        replies: dict[str, list[Generation]] = {name: [] for name in ways}
        for question in questions:
            for name, ask in ways.items():
                began = time.perf_counter()
                replies[name].append(ask(question))
                seconds[name].append(time.perf_counter() - began)
    for name, times in seconds.items():
        written = statistics.mean(reply.completion_tokens for reply in replies[name])
        print(
            f"{name:10} mean {statistics.mean(times):.2f} s, median {statistics.median(times):.2f}"
            f" s, slowest {max(times):.2f} s, {written:.1f} tokens written"
        )
    read = max(reply.prompt_tokens for reply in replies["llama.cpp"])
    same = sum(a.text == b.text for a, b in zip(*replies.values(), strict=True))
    ratio = sum(seconds["ours"]) / sum(seconds["llama.cpp"])
    print(
        f"llama.cpp read {read} new tokens at most. {same} of {len(questions)} replies are equal."
    )
    print(f"Ours takes {ratio:.2f} times as long, on {threads} threads.")


def memory(questions: Sequence[str], file: Path) -> None:
    """Print the peak of resident memory, with loading, and with mapped files counted."""
    answerer = Answerer(Memory(file), Team())
    pupil = answerer.resources.models.planner()
    assert pupil
    began = time.perf_counter()
    pupil.follow(LESSON, questions[0])
    print(f"The planner's first reply took {time.perf_counter() - began:.1f} s, with imports.")
    answerer.warm_up()
    used: set[str] = set()
    for question in questions:
        pupil.follow(LESSON, question)
        used.update(answerer.ask(Request(question=question)).model.split(", "))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"Peak: {peak:.2f} GB. The answers used: {', '.join(sorted(used))}")


def sorts(rows: Sequence[Mapping[str, str]], file: Path) -> None:
    """Print each miss, and how many plans ask for the sort of answer that was wanted."""
    answerer = Answerer(Memory(file), Team())
    toolkit = Toolkit(answerer.resources)
    right: Counter[str] = Counter()
    for row in rows:
        inquiry = answerer.inquire(Request(question=row["question"], time_limit=600))
        try:
            plan = Planner(QuestionContext(toolkit, inquiry), toolkit.planner).first()
        except NotUnderstoodError as error:
            print(f"{row['question']} Not understood: {error}")
            continue
        if plan.sort == row["wants"]:
            right[plan.planner] += 1
        else:
            print(f"{row['question']} Wanted {row['wants']}, and {plan.planner} gave {plan.sort}.")
    print(f"{right.total()} of {len(rows)} are of the wanted sort, planned by {dict(right)}.")


def main() -> None:
    """Run the measurement that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "memory", "sorts"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--llama-server", type=Path)
    parser.add_argument("--gguf", type=Path)
    parser.add_argument("--memory", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--sample", type=int, default=30)
    given = parser.parse_args()
    rows = [json.loads(line) for file in given.files for line in read_text(file).splitlines()]
    questions = [row["question"] for row in rows]
    questions = random.Random(0).sample(questions, min(given.sample, len(questions)))
    if given.part == "memory" and given.memory:
        memory(questions, given.memory)
    elif given.part == "sorts" and given.memory:
        sorts(rows, given.memory)
    elif given.part == "speed" and given.llama_server and given.gguf:
        speed(questions, given.llama_server, given.gguf, given.threads)
    else:
        parser.error("`speed` needs --llama-server and --gguf, and the others need --memory")


if __name__ == "__main__":
    main()
