"""Weighs options by how well the records that fit the question bear each of them out."""

from collections.abc import Sequence

import numpy as np

from egomas_ros.answering.english.lexicon import QUESTIONING
from egomas_ros.answering.english.sentences import in_third_person
from egomas_ros.answering.inquiry import Hit
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.choices.timing import log_sum
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.mention import SHORT
from egomas_ros.answering.timeline.retrieval.ranking import ScopeStats, Scores
from egomas_ros.answering.timeline.retrieval.search import score_question, varied
from egomas_ros.records import digest
from egomas_ros.text import words

_READ = 3  # Sentences an option.
_WEIGHT = 5.0  # Beside the words' support; fitted on the tuning half of the benchmark.


def best_option(scores: Scores, options: Sequence[str]) -> tuple[int, float]:
    """Give the best option and its chance. A tie is broken by a hash, never by position."""
    tied = np.flatnonzero(scores >= scores.max() - 1e-9)
    choice = int(min(map(int, tied), key=lambda at: digest(sorted(options), options[at])))
    return choice, float(1 / np.exp(scores - scores.max()).sum())


def best_sentences(text: str, hits: Sequence[Hit], most: int) -> list[str]:
    """Give the sentences that share most terms with a text, with names in place of "I"."""
    wanted = set(words.terms(text))
    told = dict.fromkeys(
        in_third_person(sentence, hit.observation.speaker or hit.observation.agent)
        for hit in hits
        for sentence in words.sentences(hit.observation.text)
    )

    def share(sentence: str) -> float:
        terms = set(words.terms(sentence))
        return float(len(terms & wanted) / (len(terms) + 10) ** 0.25)

    return sorted(told, key=share, reverse=True)[:most]


def sentence_support(
    context: QuestionContext,
    question: str,
    options: Sequence[str],
    evidence: Sequence[Sequence[Hit]],
) -> Scores:
    """Score each option by how close in meaning its best sentences are to it and the question."""
    claims = [f"{question} {option}" for option in options]
    picked = [best_sentences(c, hits, _READ) for c, hits in zip(claims, evidence, strict=True)]
    sentences = list(dict.fromkeys(sentence for some in picked for sentence in some))
    vectors = context.vectors([*claims, *sentences]) if sentences else None
    if vectors is None:
        return np.zeros(len(options))
    likeness = vectors[: len(claims)] @ vectors[len(claims) :].T
    return np.asarray(_WEIGHT * likeness.max(axis=1), dtype=float)


def word_support(
    stats: ScopeStats, plan: Plan, options: Sequence[str]
) -> tuple[Scores, list[list[Hit]]]:
    """Score options by their words, and give each one's best evidence.

    An option's score is how much likelier it is near the question than anywhere, so that a long
    option gains nothing by having more words.
    """
    question = stats.query(plan.message)
    asked = {key.terms[0] for key in question.singles}
    queries = [stats.query(option, without=asked) for option in options]
    joined = [stats.query(f"{plan.message} {option}") for option in options]
    clips = stats.clips([question, *joined, *queries], each=300)
    if not clips:
        return np.zeros(len(options)), [[] for _ in options]
    fits = score_question(stats, plan, question, clips)
    fits -= log_sum(fits)
    scores, evidence = [], []
    for query in queries:
        own = stats.score(query, clips)
        together = log_sum(fits + own) - log_sum(own)
        scores.append(0.15 * together + 0.55 * log_sum(fits + 10 * stats.coverage(query, clips)))
        evidence.append(varied(stats, clips, [fits + own], 3))
    return np.array(scores), evidence


def is_told(texts: Sequence[str], hits: Sequence[Hit]) -> bool:
    """Tell whether one record holds enough of each text. A long account retells more freely."""
    for hit in hits:
        seen = hit.observation
        held = set(words.terms(f"{seen.agent} {seen.speaker} {seen.place} {seen.text}"))
        least = 0.75 if len(seen.text) <= SHORT else 0.25
        wanted = (set(words.terms(text)) - QUESTIONING for text in texts)
        if all(len(terms & held) >= least * len(terms) for terms in wanted):
            return True
    return False
