"""Tests whether the planner's model chooses among options better than `timeline` does.

    python benchmarks/likelihood.py MEMORY QUESTIONS --category NAME... [--sample N]

An option's score is how much likelier the model finds it with the best evidence than with none, so
that its length counts for nothing. That is tried alone, and added to the scores of `timeline`.
"""

import argparse
from pathlib import Path

import numpy as np

from egomas_ros.answering.answerer import Answerer
from egomas_ros.answering.timeline.choices import support
from egomas_ros.answering.timeline.context import QuestionContext, Toolkit
from egomas_ros.answering.timeline.planner import plan_by_rules
from egomas_ros.evaluation.datasets.text import load_questions
from egomas_ros.evaluation.questions import select
from egomas_ros.evaluation.reporting.summary import paired_p
from egomas_ros.memory.reader import Memory
from egomas_ros.models.interfaces import Lesson, Rater
from egomas_ros.settings.team import Team

_SENTENCES = 2  # For each option.
_WEIGHT = 0.3  # Set before any run.
_LESSON = Lesson(
    "Answer each question about some housemates, from the notes if there are any.",
    (("Notes: Kit hands Dov a towel. Question: How did Kit help Dov?", "He gave him a towel"),),
)


def choices(context: QuestionContext, model: Rater) -> dict[str, int]:
    """Choose an option in each of the three ways."""
    plan, request = plan_by_rules(context), context.inquiry.request
    options = request.options
    usual, evidence = support.word_support(context.stats(plan.scope), plan, options)
    usual = usual + support.sentence_support(context, plan.message, options, evidence)
    notes = {
        sentence: None
        for option, hits in sorted(zip(options, evidence, strict=True), key=lambda pair: pair[0])
        for sentence in support.best_sentences(f"{plan.message} {option}", hits, _SENTENCES)
    }
    given = [f"Notes: {told} Question: {request.question}" for told in (" ".join(notes), "None.")]
    informed, blind = np.array(model.likelihoods(_LESSON, given, options, timeout=600))
    gain = informed - blind
    ways = {"timeline": usual, "the model": gain, "both": usual + _WEIGHT * gain}
    return {name: support.best_option(scores, options)[0] for name, scores in ways.items()}


def main() -> None:
    """Print each way's right answers, and its paired test against `timeline`."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memory", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--category", nargs="+", default=[])
    parser.add_argument("--sample", type=int, default=0)
    given = parser.parse_args()
    memory = Memory(given.memory)
    answerer = Answerer(memory, Team())
    toolkit = Toolkit(answerer.resources)
    assert isinstance(toolkit.planner, Rater)
    questions = load_questions(given.questions, memory.calendar)
    right: dict[str, list[bool]] = {}
    for question in select(questions, categories=given.category, sample=given.sample):
        request = question.asked_with(time_limit=3600).request
        context = QuestionContext(toolkit, answerer.inquire(request))
        for name, choice in choices(context, toolkit.planner).items():
            right.setdefault(name, []).append(request.options[choice].strip() == question.answer)
    for name, own in right.items():
        changes = [int(a) - int(b) for a, b in zip(own, right["timeline"], strict=True)]
        moved = f"{changes.count(1)} gained and {changes.count(-1)} lost"
        print(f"{name}: {sum(own)} of {len(own)}, {moved}, p = {paired_p(changes):.2f}")


if __name__ == "__main__":
    main()
