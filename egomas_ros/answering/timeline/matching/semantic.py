"""Finds what is told in other words: embeddings propose, and the judge decides."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from egomas_ros.answering.english import lexicon, thesaurus
from egomas_ros.answering.english.claims import as_description, as_statement
from egomas_ros.answering.english.lexicon import COLOURS
from egomas_ros.answering.english.sentences import read_statement
from egomas_ros.answering.plan import Clause
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.captions import has_facts, readable
from egomas_ros.answering.timeline.matching.literal import ClauseMatcher
from egomas_ros.answering.timeline.matching.mention import SHORT, Mention
from egomas_ros.answering.timeline.matching.synonyms import in_all_its_places, single_words
from egomas_ros.answering.timeline.matching.weighing import weighed
from egomas_ros.memory.index.search import all_of, any_of, term, weighted
from egomas_ros.records import Observation, Scope
from egomas_ros.text import words
from egomas_ros.times import MINUTE

_CANDIDATES = 60
_ON_THE_SCENE = 2 * MINUTE  # How long another robot may take to get there.
_SYNONYM = 0.78  # Likeness from which the judge is asked whether two words mean the same.
# The judge accepts a thing that would merely suit the scene, so more is asked for a thing than for
# a whole statement, and more again where no word of the sentence is like the thing's name.
_STATEMENT, _LIKE_THING, _THING = 0.9, 0.994, 0.997
_ACT_ENDINGS = re.compile(r"(?:er(?:y|ies)|(?:al|ion|age|ment)s?)$")  # Delivery, arrival, leakage.


def _same_act(one: str, other: str) -> bool:
    """Tell whether one word is the other's noun, which the stemmer leaves apart."""
    return one[:4] == other[:4] and bool(_ACT_ENDINGS.search(one) or _ACT_ENDINGS.search(other))


class SemanticMatcher(ClauseMatcher):
    """A `ClauseMatcher` that has one question's models at hand."""

    def __init__(self, context: QuestionContext, clause: Clause, *, captions: bool = True) -> None:
        """Without `captions`, observations that have facts are passed over."""
        super().__init__(
            in_all_its_places(context, clause),
            {name.lower(): name for name in context.names.agents},
        )
        self.context, self._captions = context, captions

    def readable(self, observations: Iterable[Observation]) -> Iterator[Observation]:
        """Give what may be matched by its words or its meaning."""
        kept = (seen for seen in observations if self._captions or not has_facts(seen))
        return readable(self.context, kept, self.clause.sought)

    def learn_synonyms(self) -> None:
        """Map the memory's terms that mean one of the clause's words to that word's term."""
        asked = [w for w in self.words if w.isalpha() and w not in COLOURS]
        alike = [
            (other, word)
            for word, near in zip(asked, self.context.near_words(asked, _SYNONYM, 8), strict=True)
            for other in {words.stem(w): w for w in reversed(near)}.values()
            if words.stem(other) not in (*self.terms, *lexicon.OPPOSITES.get(words.stem(word), ()))
        ]
        same = [pair for pair in alike if _same_act(*pair)]
        # The judge would take a word's own derivatives (a cook, a cooker) for synonyms.
        pairs = [(a, b) for a, b in alike if a[:4] != b[:4]][:3]
        for _ in range(2):  # Both ways round, or a thing's parts and neighbours pass for it.
            claims = [(f"There is a {a}.", f"There is a {b}.") for a, b in pairs]
            judged = zip(pairs, self.context.judge(claims) or (), strict=False)
            pairs = [(b, a) for (a, b), verdict in judged if verdict.supports > 0.9]
        found = single_words(self.context, self.clause) | {
            words.stem(other): words.stem(word) for other, word in (*same, *pairs)
        }
        self.synonyms = {other: value for other, value in found.items() if other not in self.terms}

    def borne_out(
        self, mentions: Sequence[Mention], most: int, least: float
    ) -> list[Mention] | None:
        """Keep what the judge agrees with, among the first `most` different texts."""
        claim = as_description(self.clause.text)
        told = [(self.premise(mention), mention) for mention in mentions]
        premises = list(dict(told))[:most]
        if (verdicts := self.context.judge([(premise, claim) for premise in premises])) is None:
            return None
        kept = {p for p, v in zip(premises, verdicts, strict=True) if v.supports >= least}
        return [replace(mention, sure=0.8) for premise, mention in told if premise in kept]

    def paraphrases(self, scope: Scope, known: Sequence[Mention], most: int) -> list[Mention]:
        """Find further mentions, having the judge read `most` texts at the most."""
        text, weights = self.clause.text, self._like_terms()
        alike = self._resembling(scope, {m.observation.id for m in known}, weights)
        # Where records hold the very words, others must come closer to be worth judging.
        alike = self._ranked(text, alike, 0.35 if any(m.manner == "there" for m in known) else 0.2)
        # What the words have answered does not wait for the larger model.
        is_new = not known and self._is_in_other_words()
        if (
            is_new
            and (found := weighed(self.context, self.clause, alike, self.premise)) is not None
        ):
            return self._of_the_subject(found)
        found = self._judged([m for m in alike if not self._lacks_a_creature(m)], weights, most)
        checked = self.context.is_rater_ready and weighed(
            self.context, self.clause, found, self.premise
        )
        return checked if isinstance(checked, list) else found

    def learn_from(self, mention: Mention) -> bool:
        """Take a paraphrase's own name for the one word that no record has, if it can."""
        strange = [w for w in self.words if not self.context.knows([words.stem(w)])]
        if len(strange) != 1 or self._is_happening():
            return False
        told = set(words.words(mention.sentence)) - COLOURS - set(self.words)
        near = self.context.near_words(strange, 0.45, 16)[0]
        if name := max(told.intersection(near), key=near.__getitem__, default=""):
            self.synonyms = {**self.synonyms, words.stem(name): words.stem(strange[0])}
        return bool(name)

    def _judged(
        self, alike: Sequence[Mention], weights: dict[str, float], most: int
    ) -> list[Mention]:
        if self._is_happening():
            return self.borne_out(alike, most, _STATEMENT) or []
        likely = self.borne_out(alike, most, _LIKE_THING) or []
        sure = self.borne_out(likely, most, _THING) or []
        close = [value for value, weight in weights.items() if 0.5 <= weight <= 1]
        return [m for m in likely if m in sure or read_statement(m.sentence).positions(close)]

    def _is_in_other_words(self) -> bool:
        """Tell a wording that the memory never uses from a miss by time, place, agent or colour."""
        said = [word for word in self.words if word not in COLOURS]
        if len(said) == 1 and words.stem(said[0]) in thesaurus.SPECIFIC:
            return False
        spellings = [self.spellings(words.stem(word)) for word in said]
        query = all_of([any_of([term(value) for value in values]) for values in spellings])
        past = replace(self.context.inquiry.scope, since=0, agents=(), kinds=("caption", "note"))
        return bool(said) and not self.context.search.count(query, past)

    def witnesses(self, scope: Scope, known: Sequence[Mention]) -> list[Mention]:
        """Find what other agents recorded of the same moments, in their own words."""
        cited, found = {m.observation.id for m in known}, []
        # In "saw the woman slip", the record's own form of the last word shows that it is a verb.
        read = [read_statement(m.sentence) for m in known]
        last = [s.words[at] for s in read for at in s.positions(self.terms[1:][-1:])]
        happening = self._is_happening() or any(map(lexicon.is_verb, last))
        for mention in [m for m in known if m.manner == "there"][-4:]:
            told = mention.observation
            since, until = told.start - _ON_THE_SCENE, told.end + _ON_THE_SCENE
            then = replace(scope, since=max(scope.since, since), until=min(scope.until, until))
            near = [
                other
                for seen in self.readable(self.context.memory.observations(then, limit=50))
                if seen.agent != told.agent and seen.id not in cited and len(seen.text) <= SHORT
                if seen.place == told.place and (other := self._as_mention(seen, {}))
                if other.manner == "there"
            ]
            if happening:  # Another view of the same moment need not repeat every detail.
                close = self._ranked(f"{self.clause.text}. {mention.sentence}", near, 0.36)
                verbs = set(self.terms[1:][-1:])
                acting = [m for m in near if verbs & set(words.terms(m.sentence))]
                close += [m for m in acting if m not in close]
                found += [replace(m, sure=0.8) for m in close]
                near = [m for m in near if m not in close]
            found += self.borne_out(self._ranked(mention.sentence, near, 0.2), 3, 0.6) or []
            cited.update(m.observation.id for m in found)
        return found

    def premise(self, mention: Mention) -> str:
        seen = mention.observation
        text = seen.text if len(seen.text) <= SHORT else mention.sentence
        is_named = self.clause.places or set(self.terms).intersection(words.terms(seen.place))
        return f"In the {seen.place}: {text}" if seen.place and is_named else text

    def _as_mention(self, seen: Observation, weights: dict[str, float]) -> Mention | None:
        """Take the sentence with the most like words, unless it is plainly about another thing."""
        sentence = max(
            words.sentences(seen.text),
            key=lambda s: sum(weights.get(t, 0) for t in set(words.terms(s))),
        )
        return self.in_other_words(seen, sentence, weights)

    def in_other_words(
        self, seen: Observation, sentence: str, like: Collection[str] = ()
    ) -> Mention | None:
        """Take a sentence that may lack the clause's words, and have some terms `like` them."""
        statement = read_statement(sentence)
        found = statement.positions(self.terms) or statement.positions(like)
        told_apart = self.numbers <= self._terms(f"{seen.text} {seen.place}")
        if not told_apart or self.clashes(statement) or not self.has_colours(statement):
            return None
        if self.is_opposed(statement) or self.swaps_names(statement):
            return None
        if self._own_act(seen, statement) is False and not self._has_strange_words:
            return None
        if not self._known_names <= self._terms(f"{seen.text} {seen.place} {seen.agent}"):
            return None
        mention = self.mention(seen, statement, found)
        return mention if mention.manner in ("there", "reported") else None

    @cached_property
    def _has_strange_words(self) -> bool:
        """Whether no record has some word of it, so that roles cannot be told by the words."""
        return not all(any(self.context.knows([s]) for s in self.spellings(t)) for t in self.terms)

    @cached_property
    def _known_names(self) -> set[str]:
        """The clause's proper names, if captions use them: then one without is of another."""
        past = replace(self.context.inquiry.scope, since=0, agents=(), kinds=("caption",))
        names = words.terms(" ".join(words.capitalised_words(f"of {self.clause.text}")))
        return {name for name in names if self.context.search.count(term(name), past) > 1}

    def _of_the_subject(self, mentions: list[Mention]) -> list[Mention]:
        """Drop what has only the act in common: a moored boat, for a jet ski that is moored."""
        subject, verb = set(words.terms(self.clause.subject)), words.stem(self.clause.verb)
        told = ((m, self._terms(m.observation.text)) for m in mentions)
        doubtful = [m for m, terms in told if subject and verb in terms and not subject & terms]
        thing = replace(self.clause.thing(), question=f"did anyone see {self.clause.subject}")
        kept = weighed(self.context, thing, doubtful, self.premise) or []
        return [m for m in mentions if m not in doubtful or m in kept]

    def _lacks_a_creature(self, mention: Mention) -> bool:
        """A horse is not a calf, however alike the judge finds them."""
        creatures = {term for term in self.terms if term in thesaurus.CREATURES}
        return not creatures <= self._terms(mention.observation.text)

    def _ranked(self, text: str, mentions: Sequence[Mention], least: float) -> list[Mention]:
        texts = [text, *(m.sentence for m in mentions)]
        if not mentions or (vectors := self.context.vectors(texts)) is None:
            return []
        ranked = sorted(zip(vectors[1:] @ vectors[0], mentions, strict=True), key=lambda p: -p[0])
        return [mention for alike, mention in ranked if alike >= least]

    def _is_happening(self) -> bool:
        stated = bool(self.clause.verb or as_statement(self.clause.text))
        return stated or any(map(lexicon.is_verb, self.words[1:]))

    def _like_terms(self) -> dict[str, float]:
        near = self.context.near_words([*self.words, self.clause.text], 0.36, 16)
        pairs = sorted((alike, words.stem(w)) for found in near for w, alike in found.items())
        return {value: alike for alike, value in pairs} | dict.fromkeys(self.terms, 1.5)

    def _resembling(
        self, scope: Scope, known: set[str], weights: dict[str, float]
    ) -> list[Mention]:
        """Find sentences that hold words like the clause's."""
        query = weighted(weights)
        if places := words.terms(" ".join(self.clause.places)):
            query = all_of([query, any_of([term(value) for value in places])])
        found = self.context.search.observations(query, scope, _CANDIDATES + len(known))
        fresh = (seen for seen, _ in found if seen.id not in known and self.fits_place(seen))
        mentions = (self._as_mention(seen, weights) for seen in self.readable(fresh))
        return [mention for mention in mentions if mention][:_CANDIDATES]
