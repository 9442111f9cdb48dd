"""Has the models hold each candidate against its watch, the quick one first.

The judge takes what would merely suit a scene, and the language model whatever has the same
topic. So a record in other words needs both, and one in the watch's own words either.
"""

from collections.abc import Sequence

from egomas_ros.answering.english.lesson import NO, WEIGHING, YES, as_weighed
from egomas_ros.answering.standing.conditions import Candidate
from egomas_ros.answering.standing.context import WatchContext
from egomas_ros.answering.timeline.matching.synonyms import in_words_of

LEAST_ALIKE = 0.35
# The judge's least support: for the watch's words together, far apart, and for other words.
_TOGETHER, _APART, _OTHER = 0.1, 0.6, 0.9
_CERTAIN, _ALIKE_ALONE = 0.985, 0.5  # For other words, with no language model.
_OVERRULES = 2.0  # The language model's log-odds, against the judge.
_BOTH, _BESIDE_CERTAINTY = 0.7, 0.6  # The likeness, and a tenth of those log-odds.
# The judge knows little of the world. Where it wavers, a like record needs a sure language model.
_POSSIBLE, _CLOSE, _SURE = 0.25, 0.45, 2.9
# Where it denies, asking takes too long to do always: so many at once, and more with each record.
_APPEALS, _APPEALS_A_RECORD = 5.0, 0.05
_MOST_KEPT = 10_000


class Decider:
    """Serves one thread. A scene that goes on is weighed once."""

    def __init__(self) -> None:
        self._odds: dict[str, float] = {}
        self._appeals = _APPEALS

    def count(self, records: int) -> None:
        """Note that more records were read by meaning."""
        self._appeals = min(self._appeals + records * _APPEALS_A_RECORD, _APPEALS)

    def _log_odds(
        self, context: WatchContext, one: Candidate, *, is_appeal: bool = False
    ) -> float | None:
        if not (model := context.rater):
            return None
        given = as_weighed(one.matcher.condition.question, one.matcher.premise(one.mention))
        if given not in self._odds:
            if is_appeal and self._appeals < 1:
                return None
            self._appeals -= is_appeal
            rated = context.use(model.name, lambda: model.likelihoods(WEIGHING, [given], (YES, NO)))
            if not rated:
                return None
            self._odds = {} if len(self._odds) > _MOST_KEPT else self._odds
            self._odds[given] = rated[0][0] - rated[0][1]
        return self._odds[given]

    def _holds(
        self, context: WatchContext, one: Candidate, support: float | None, *, slowly: bool
    ) -> bool:
        if support is None:
            return one.by == "words" and one.is_in_one_sentence
        if one.by == "words" and support >= (_APART if one.mention.loose else _TOGETHER):
            return True
        if not slowly:
            return False
        if one.by == "words":
            odds = self._log_odds(context, one)
            # The judge knows few of the other names for things.
            return one.is_reworded if odds is None else odds >= _OVERRULES
        if support < _OTHER:
            if one.likeness < _CLOSE:
                return False
            return (self._log_odds(context, one, is_appeal=support < _POSSIBLE) or 0) >= _SURE
        if (odds := self._log_odds(context, one)) is None:
            return support >= _CERTAIN and one.likeness >= _ALIKE_ALONE
        least = _BESIDE_CERTAINTY if support >= _CERTAIN else _BOTH
        return odds > 0 and one.likeness + odds / 10 >= least

    def upheld(
        self, context: WatchContext, found: Sequence[Candidate], *, slowly: bool
    ) -> list[Candidate]:
        """Keep those that hold. Unless it may go `slowly`, only those that the judge settles."""
        settled, doubted, pairs = [], [], []
        for one in found:
            condition = one.matcher.condition
            is_plain = condition.is_spoken or condition.negated or not condition.clause.claim
            if one.by == "facts" or not one.shows or (is_plain and one.by == "words"):
                settled.append(one)
            else:
                doubted.append(one)
                premise = one.matcher.premise(one.mention)
                pairs.append((premise, in_words_of(premise, one.claim)))
        verdicts = context.judge(pairs)
        supports = [verdict.supports for verdict in verdicts] if verdicts else [None] * len(pairs)
        judged = zip(doubted, supports, strict=True)
        return [
            *settled,
            *(one for one, support in judged if self._holds(context, one, support, slowly=slowly)),
        ]
