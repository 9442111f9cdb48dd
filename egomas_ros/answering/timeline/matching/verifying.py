"""Has the judge hold a Yes or a No against the whole claim and the record that it cites."""

from collections.abc import Sequence

from egomas_ros.answering.english.lexicon import SWITCHING
from egomas_ros.answering.english.sentences import in_third_person, read_statement
from egomas_ros.answering.plan import Clause
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.captions import has_facts
from egomas_ros.answering.timeline.matching.mention import SHORT, Mention
from egomas_ros.answering.timeline.matching.synonyms import in_words_of
from egomas_ros.text.words import terms

_MOST_TRIED = 3
_SUPPORTED = 0.1  # The words have matched, so the judge only has to see no reason against.
_STILL_SO = 0.9


def _premise(mention: Mention) -> str:
    seen = mention.observation
    text = seen.text if len(seen.text) <= SHORT else mention.sentence
    text = in_third_person(text, seen.speaker or seen.agent)
    # "In the shed: the mower is gone" would pass for a mower in the shed.
    return f"In the {seen.place}: {text}" if seen.place and mention.manner == "there" else text


def _needs_no_judge(mention: Mention) -> bool:
    """A terse act was matched by the roles of its words, and a paraphrase by the judge itself."""
    by_facts = has_facts(mention.observation) and mention.at is not None
    statement = read_statement(mention.sentence or mention.observation.text)
    is_terse = mention.is_terse or (statement.switch and SWITCHING & {*statement.words[:2]})
    return bool(is_terse) or bool(mention.marks) or by_facts or mention.sure <= 0.8


def is_refuted(context: QuestionContext, clause: Clause, mention: Mention) -> bool:
    """Tell whether a record that has the clause's words, and denies some, says the opposite."""
    statement = read_statement(_premise(mention))
    if mention.manner != "there" or statement.denied.isdisjoint(
        statement.positions(terms(clause.text))
    ):
        return False
    verdicts = context.judge([(_premise(mention), clause.claim)])
    return bool(verdicts and verdicts[0].contradicts > _STILL_SO)


def first_upheld(
    context: QuestionContext, clause: Clause, mentions: Sequence[Mention]
) -> int | None:
    """Find the first mention that shows what its manner says. With no judge, the first does."""
    for at, mention in enumerate(mentions[:_MOST_TRIED]):
        if not clause.claim or _needs_no_judge(mention):
            return at
        premise = _premise(mention)
        if not (verdicts := context.judge([(premise, in_words_of(premise, clause.claim))])):
            return at
        supports = verdicts[0].supports
        if (
            supports >= _SUPPORTED
            if mention.manner in ("there", "reported")
            else supports < _STILL_SO
        ):
            return at
        context.note(f"The judge found that {mention.quoted(80)} does not settle it.")
    return None
