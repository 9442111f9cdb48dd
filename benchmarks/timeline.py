"""Measures the parts of the `timeline` method.

    python benchmarks/timeline.py ablation MEMORY QUESTIONS [--split held-out] [--sample N]
    python benchmarks/timeline.py keywords MEMORY QUESTIONS [--sample N]
    python benchmarks/timeline.py answers RESULTS.jsonl...

`ablation` gives recall@20 with each part of the ranking turned off. `keywords` times a keyword
search beside `rank_bm25`. `answers` reads runs of `egomas eval`, and gives the time to a computed
and to a read answer, and how often answers of each confidence are right.
"""

from __future__ import annotations

import argparse
import re
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rank_bm25 import BM25Okapi

from egomas_ros.answering.answerer import Answerer
from egomas_ros.answering.english.clauses import read_clause
from egomas_ros.answering.paper.ranking import tokens
from egomas_ros.answering.timeline.context import QuestionContext, Toolkit
from egomas_ros.answering.timeline.planner import plan_by_rules
from egomas_ros.answering.timeline.retrieval.ranking import ScopeStats, Weights
from egomas_ros.answering.timeline.retrieval.search import retrieve
from egomas_ros.evaluation.datasets.text import load_questions
from egomas_ros.evaluation.questions import SPLITS, Question, select
from egomas_ros.evaluation.results import read_results
from egomas_ros.evaluation.scoring import TOP, recall
from egomas_ros.memory.index.search import Search, weighted
from egomas_ros.memory.reader import Memory
from egomas_ros.records import FIRST_HAND, Scope
from egomas_ros.settings.team import Team
from egomas_ros.text.words import terms

PARTS: dict[str, dict[str, Any]] = {
    "words that come in bursts": {"topical": 0, "topical_window": 0},
    "pairs of words": {"pairs": 0, "window_pairs": 0},
    "the clip's window": {"window": 0, "topical_window": 0, "window_pairs": 0, "crowding": 0},
    "neighbours, and other agents": {"moment": 0, "neighbours": 0},
    "shared events": {"events": 0},
    "recency": {"recency": 0},
    "variety": {"variety": 0},
    "a search for each clause and option": {"clauses": False},
}
_MOST_VALUES = 8
_BANDS = (0.4, 0.6, 0.88, 0.92, 1.01)


def ablation(memory: Memory, questions: Sequence[Question]) -> None:
    """Print recall@20 from the question alone and with its options."""
    variants = {"everything": Weights()}
    variants |= {f"without {name}": Weights(**off) for name, off in PARTS.items()}
    variants["without all of them"] = Weights(
        **{k: v for off in PARTS.values() for k, v in off.items()}
    )
    answerer = Answerer(memory, Team())
    toolkit = Toolkit(answerer.resources)
    scores: dict[tuple[str, bool], list[float]] = defaultdict(list)
    questions = [question for question in questions if question.has_recall]
    for question in questions:
        # Shared, since looking words up is most of the work.
        by_scope: dict[Scope, ScopeStats] = {}
        for options in ([], question.request.options):
            context = QuestionContext(
                toolkit, answerer.inquire(question.asked_with(options=options).request)
            )
            plan = plan_by_rules(context)
            if plan.scope not in by_scope:
                by_scope[plan.scope] = ScopeStats(context.search, plan.scope, Weights())
            stats = by_scope[plan.scope]
            clauses = [] if plan.labels else [read_clause(text, context.names) for text in options]
            for name, weights in variants.items():
                stats.weights = weights
                found = (hit.observation for hit in retrieve(stats, plan, clauses, TOP))
                share = recall(question, [(seen.start, seen.end) for seen in found])
                scores[name, bool(options)].append(share or 0.0)
    print(f"Recall@20 on {len(questions)} questions: alone, with options")
    for name in variants:
        print(f"{name:45}", *(f"{100 * np.mean(scores[name, o]):5.1f}" for o in (False, True)))


def _seconds(work: Callable[[str], object], text: str) -> float:
    began = time.perf_counter()
    work(text)
    return time.perf_counter() - began


def keywords(memory: Memory, questions: Sequence[Question]) -> None:
    """Print the median time to the best 20 observations, taking turns on each question."""
    seen = list(memory.observations(Scope(kinds=FIRST_HAND)))
    peer, search = BM25Okapi([tokens(one.text) for one in seen]), Search(memory)

    def theirs(text: str) -> object:
        return [seen[at] for at in np.argsort(-peer.get_scores(tokens(text)))[:TOP]]

    def ours(text: str) -> object:
        return search.observations(weighted(dict.fromkeys(terms(text), 1.0)), Scope(), TOP)

    texts = [question.request.question for question in questions]
    times = [(_seconds(theirs, text), _seconds(ours, text)) for text in texts]
    slow, fast = (statistics.median(column) for column in zip(*times, strict=True))
    print(f"{len(texts)} questions on {len(seen)} observations, median:")
    print(f"rank_bm25 {1000 * slow:.1f} ms, ours {1000 * fast:.2f} ms: {slow / fast:.0f} times")


def answers(paths: Sequence[Path]) -> None:
    """Print median times by kind of answer, and accuracy by confidence."""
    seconds, bands = defaultdict(list), defaultdict(list)
    for result in (result for path in paths for result in read_results(path)):
        if not (reply := result.reply):
            continue
        computed = not re.match(r"Plan \(\S+\): (?:read|said)\b", reply.explanation)
        if result.options:  # Options that are not bare values are read, whatever the plan.
            computed = computed and "matched." in reply.explanation
        seconds["computed" if computed else "read"].append(result.seconds)
        if reply.status == "answered":
            band = next(top for top in _BANDS if reply.confidence < top)
            bands[band].append((reply.confidence, result.outcome == "right"))
    for kind, times in seconds.items():
        print(f"{kind}: {len(times)} answers, median {statistics.median(times):.2f} s")
    everything = [pair for pairs in bands.values() for pair in pairs]
    for value, count in Counter(stated for stated, _ in everything).most_common(_MOST_VALUES):
        right = np.mean([is_right for stated, is_right in everything if stated == value])
        print(f"at {value}: {count} answers, right {right:.2f}")
    for top, pairs in sorted(bands.items()):
        stated, right = np.mean(pairs, axis=0)
        print(f"below {min(top, 1)}: {len(pairs)} answers, stated {stated:.2f}, right {right:.2f}")


def main() -> None:
    """Run the measurement that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["ablation", "keywords", "answers"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--split", choices=SPLITS, default="all")
    parser.add_argument("--sample", type=int, default=0)
    given = parser.parse_args()
    if given.part == "answers":
        return answers(given.files)
    if len(given.files) != 2:
        parser.error("give a memory and a question file")
    memory = Memory(given.files[0])
    questions = load_questions(given.files[1], memory.calendar)
    questions = select(questions, split=given.split, sample=given.sample)
    return (ablation if given.part == "ablation" else keywords)(memory, questions)


if __name__ == "__main__":
    main()
