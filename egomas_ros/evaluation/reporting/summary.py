"""The figures of a run, with 95% intervals, and the paired test between two runs."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from egomas_ros.errors import InputError
from egomas_ros.evaluation.results import Result

_Z = 1.959964
_SHUFFLES = 10_000

_ALL = "all"

# MA-EgoQA's categories, with the paper's names and in the order of its table.
SHORT_NAMES = {
    "social_interaction": "SI",
    "task_coordination": "TC",
    "theory_of_mind": "ToM",
    "temporal_reasoning": "TR",
    "environmental_interaction": "EI",
}


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean over `n` questions, and its 95% interval."""

    value: float
    low: float
    high: float
    n: int


def share(scores: Sequence[float]) -> Estimate | None:
    """Average scores from 0 to 1, with Wilson's interval, which is wide for those in between."""
    if not (n := len(scores)):
        return None
    p = sum(scores) / n
    centre = (p + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    reach = _Z * math.sqrt(p * (1 - p) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    return Estimate(p, max(0.0, min(p, centre - reach)), min(1.0, max(p, centre + reach)), n)


def mean_difference(differences: Sequence[float]) -> Estimate:
    """Average paired differences from -1 to 1, with a normal interval.

    As in Agresti and Min's interval, half a pair is added to each of the four extreme outcomes,
    so that a few questions that all agree do not pass for certainty.
    """
    n, total = len(differences), sum(differences)
    centre = total / (n + 2)
    variance = (sum(d * d for d in differences) + 1) / (n + 2) - centre**2
    reach = _Z * math.sqrt(variance / (n + 2))
    return Estimate(total / n, max(-1.0, centre - reach), min(1.0, centre + reach), n)


def paired_p(differences: Sequence[float]) -> float:
    """Give the two-sided p-value of "neither run is better", by flipping signs.

    For right-or-wrong scores this is McNemar's exact test. Otherwise it takes seeded shuffles.
    """
    changed = np.array([d for d in differences if d])
    if len(set(np.abs(changed))) <= 1:
        n, fewer = len(changed), int(min((changed > 0).sum(), (changed < 0).sum()))
        return float(min(1.0, 2 * sum(math.comb(n, k) for k in range(fewer + 1)) / 2**n))
    random = np.random.default_rng(0)
    seen = abs(changed.sum()) - 1e-9
    as_large = sum(
        bool(abs(changed @ (random.integers(0, 2, len(changed)) * 2 - 1)) >= seen)
        for _ in range(_SHUFFLES)
    )
    return (as_large + 1) / (_SHUFFLES + 1)


@dataclass(frozen=True)
class Group:
    """The questions that have the same `name` under one `facet`, such as category."""

    facet: str
    name: str
    n: int
    accuracy: Estimate | None
    recall: Estimate | None
    chance: float | None
    longest_option: float | None


@dataclass(frozen=True)
class Summary:
    """A run's figures. Tokens are means for a question, and times are seconds."""

    method: str
    models: tuple[str, ...]
    groups: tuple[Group, ...]
    outcomes: dict[str, int]
    abstention: Estimate | None
    reasons: dict[str, int]  # How many replies were `not_observed` for each.
    accuracy_when_answered: Estimate | None
    prompt_tokens: float
    completion_tokens: float
    median_seconds: float
    p95_seconds: float

    @property
    def overall(self) -> Group:
        """The figures for all questions."""
        return self.groups[0]


def _grouped(results: Sequence[Result]) -> dict[tuple[str, str], list[Result]]:
    """Sort results by facet and name. A facet in which all are alike is left out."""
    facets: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        names = {
            "answerable": "answerable" if result.answerable else "unanswerable",
            "category": result.category,
            "span": result.span and f"{result.span} span",
            "agents": _agents(result.agent_count),
        }
        for facet, name in names.items():
            facets[facet][name].append(result)
    groups = {(_ALL, _ALL): list(results)}
    for facet, members in facets.items():
        if len(members) > 1:
            for name in sorted(filter(None, members), key=lambda n: _rank(facet, n, members[n])):
                groups[facet, name] = members[name]
    return groups


def _agents(count: int) -> str:
    return {0: "", 1: "1 agent"}.get(count, f"{count} agents")


def _rank(facet: str, name: str, results: Sequence[Result]) -> tuple[int, str]:
    if facet == "agents":
        return results[0].agent_count, ""
    first = [*SHORT_NAMES, "single span"]
    return first.index(name) if name in first else len(first), name


def _group(facet: str, name: str, results: Sequence[Result], answered: bool) -> Group:
    floors = [result.floors for result in results if result.floors]
    return Group(
        facet,
        name,
        n=len(results),
        accuracy=share([result.outcome == "right" for result in results]) if answered else None,
        recall=share([result.recall for result in results if result.recall is not None]),
        chance=fmean(chance for chance, _ in floors) if floors else None,
        longest_option=fmean(longest for _, longest in floors) if floors else None,
    )


def _has_answers(results: Sequence[Result]) -> bool:
    """Tell a run that answered from one that only retrieved."""
    return any(result.reply or result.floors for result in results)


def summarise(method: str, results: Sequence[Result]) -> Summary:
    """Work out every figure. Failed and unparsable replies stay in the denominators."""
    answered = _has_answers(results)
    replies = [result.reply for result in results if result.reply]
    committed = [r for r in results if r.reply and r.reply.status == "answered"]
    abstained = [bool(r.reply and r.reply.status == "not_observed") for r in results]
    median, p95 = np.percentile([result.seconds for result in results], [50, 95])
    return Summary(
        method=method,
        models=tuple(sorted({reply.model for reply in replies} - {"", "none"})),
        groups=tuple(_group(*key, members, answered) for key, members in _grouped(results).items()),
        outcomes=dict(Counter(result.outcome for result in results if result.outcome)),
        abstention=share(abstained) if answered else None,
        reasons=dict(Counter(r.reason for r in replies if r.status == "not_observed" and r.reason)),
        accuracy_when_answered=share([result.outcome == "right" for result in committed]),
        prompt_tokens=sum(reply.prompt_tokens for reply in replies) / len(results),
        completion_tokens=sum(reply.completion_tokens for reply in replies) / len(results),
        median_seconds=float(median),
        p95_seconds=float(p95),
    )


@dataclass(frozen=True)
class Difference:
    """How the second run differs from the first, in one measure and one group of questions."""

    measure: str
    group: str
    first: float
    second: float
    change: Estimate
    better: int
    worse: int
    p: float


def compare(first: Sequence[Result], second: Sequence[Result]) -> list[Difference]:
    """Test accuracy and recall, for all shared questions and then for each category."""
    others = {result.id: result for result in second}
    shared = [result for result in first if result.id in others]
    if not shared:
        raise InputError("the two runs have no question in common")
    measures: dict[str, Callable[[Result], float | None]] = {}
    if _has_answers(first) and _has_answers(second):
        measures["accuracy"] = lambda result: float(result.outcome == "right")
    measures["recall@20"] = lambda result: result.recall
    differences = []
    for measure, score in measures.items():
        for (facet, name), members in _grouped(shared).items():
            scores = [(score(result), score(others[result.id])) for result in members]
            pairs = [(a, b) for a, b in scores if a is not None and b is not None]
            if pairs and facet in (_ALL, "answerable", "category"):
                differences.append(_difference(measure, name, pairs))
    if not differences:
        raise InputError("the two runs have no measure in common")
    return differences


def _difference(measure: str, group: str, pairs: Sequence[tuple[float, float]]) -> Difference:
    changes = [b - a for a, b in pairs]
    return Difference(
        measure,
        group,
        first=fmean(a for a, _ in pairs),
        second=fmean(b for _, b in pairs),
        change=mean_difference(changes),
        better=sum(change > 0 for change in changes),
        worse=sum(change < 0 for change in changes),
        p=paired_p(changes),
    )
