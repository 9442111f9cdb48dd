"""Finds a thing that a long account describes over two sentences, or without every detail."""

from egomas_ros.answering.english.sentences import read_statement
from egomas_ros.answering.inquiry import Hit
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.captions import readable_hits
from egomas_ros.answering.timeline.matching.mention import SHORT, Mention
from egomas_ros.answering.timeline.matching.semantic import SemanticMatcher
from egomas_ros.answering.timeline.matching.weighing import weighed
from egomas_ros.text import words

_FEWEST_WORDS = 3  # A shorter name has no detail to spare.
_SHARE = 0.6
_WEIGHED = 4


def _best_two(matcher: SemanticMatcher, hit: Hit) -> tuple[set[str], list[str]]:
    """Give the two sentences that together affirm most of the clause's terms, and those terms."""
    affirmed = {}
    for sentence in words.sentences(hit.observation.text):
        statement = read_statement(sentence)
        found = statement.positions([*matcher.terms, *matcher.synonyms])
        terms = (statement.terms[at] for at in found if at not in statement.denied)
        affirmed[sentence] = {matcher.synonyms.get(term, term) for term in terms}
    first = max(affirmed, key=lambda sentence: len(affirmed[sentence]))
    second = max(affirmed, key=lambda sentence: len(affirmed[sentence] - affirmed[first]))
    adds = affirmed[second] - affirmed[first]
    return affirmed[first] | adds, [first, second] if adds else [first]


def partly_told(context: QuestionContext, plan: Plan) -> list[Mention]:
    """Give the accounts that have most of the target's words, and that the weighing model takes."""
    matcher = SemanticMatcher(context, plan.target)
    wanted = set(matcher.terms)
    if len(wanted) < _FEWEST_WORDS or not context.rater or plan.target.stranger:
        return []
    hits = [
        h for h in readable_hits(context, context.best(plan)) if len(h.observation.text) > SHORT
    ]
    hits = [h for h in hits if h.observation.agent in (plan.target.agents or [h.observation.agent])]
    if not (hits := [hit for hit in hits if matcher.fits_place(hit.observation)]):
        return []
    matcher.learn_synonyms()
    told = {}
    for hit in hits:
        held, sentences = _best_two(matcher, hit)
        if len(held) >= _SHARE * len(wanted) and matcher.numbers <= held:
            told[hit.observation.id] = (
                held,
                " ".join(sentences),
                Mention(hit.observation, sentences[0]),
            )
    most = max((len(held) for held, _, _ in told.values()), default=0)
    fullest = [mention for held, _, mention in told.values() if len(held) == most][:_WEIGHED]
    kept = weighed(context, plan.target, fullest, lambda m: told[m.observation.id][1]) or []
    context.matched_by_meaning |= bool(kept)
    return sorted(kept, key=lambda mention: mention.time)
