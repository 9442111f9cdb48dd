"""Finds the thesaurus's other words for a clause's, among those that the memory has."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from egomas_ros.answering.english import lexicon, thesaurus
from egomas_ros.answering.plan import Clause
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.text.words import stem, terms, words

_LONGEST = 3  # Words of a phrase.
_MOST_VARIANTS = 4


def _listed(context: QuestionContext, clause: Clause) -> Iterator[tuple[range, str]]:
    """Give each stretch of the clause's words with each other name for it that was recorded."""
    said, at = words(clause.text), 0
    while at < len(said):
        is_verb = said[at] == clause.verb or lexicon.is_verb(said[at])
        is_noun = at > 0 and said[at - 1] in lexicon.DETERMINERS
        tables = [thesaurus.ACTS] if said[at] == clause.verb else [thesaurus.THINGS]
        tables += [thesaurus.ACTS] if (is_verb or at) and not is_noun else []
        for end in range(min(at + _LONGEST, len(said)), at, -1):
            key = thesaurus.phrase_of(" ".join(said[at:end]))
            if others := [other for table in tables for other in table.get(key, ())]:
                for other in dict.fromkeys(others):
                    if context.knows(terms(other)):
                        yield range(at, end), other
                at = end - 1
                break
        at += 1


def single_words(context: QuestionContext, clause: Clause) -> dict[str, str]:
    """Map the records' terms to the clause's terms that they may stand for."""
    said = words(clause.text)
    own = set(terms(clause.text))
    return {
        other_term: term
        for stretch, other in _listed(context, clause)
        if len(stretch) == 1 and " " not in other
        for other_term, term in zip(terms(other), terms(said[stretch[0]]), strict=False)
        if other_term not in own
    }


def in_all_its_places(context: QuestionContext, clause: Clause) -> Clause:
    """Add the site's other names for a clause's places, which records may have instead."""
    names = (name for place in clause.places for name in context.memory.words.names_of(place))
    places = tuple(dict.fromkeys([*clause.places, *names]))
    return clause if places == clause.places else replace(clause, places=places)


def renamed(context: QuestionContext, clause: Clause) -> list[Clause]:
    """Give the clause again with each of the site's other names for what it names."""
    site = context.memory.words
    if not site:
        return []
    # A place is sought under all its names at once, unless it is the thing: "is the pool open".
    is_thing = clause.is_state and terms(clause.subject) in map(terms, clause.places)
    kept = [place for place in context.names.places if not (is_thing and place in clause.places)]
    variants = []
    for text, swaps in site.each_way(clause.text, kept):
        parts = (site.swapped(part, swaps) for part in (clause.subject, clause.claim))
        variants.append(replace(clause, text=text, subject=next(parts), claim=next(parts)))
    return variants


def rephrased(context: QuestionContext, clause: Clause, most: int = _MOST_VARIANTS) -> list[Clause]:
    """Give the clause again in the site's words, and with other names that have several words."""
    if not (said := words(clause.text)):
        return []

    def variant(stretch: range, other: str) -> Clause:
        text = " ".join([*said[: stretch.start], other, *said[stretch.stop :]])
        verb = other.split()[0] if said[stretch.start] == clause.verb else clause.verb
        # The "off" of "drop off" is no state.
        is_state = clause.is_state and not other.endswith((" on", " off"))
        return replace(clause, text=text, verb=verb, is_state=is_state)

    phrases = (pair for pair in _listed(context, clause) if len(pair[0]) > 1 or " " in pair[1])
    variants = [variant(*pair) for pair in islice(phrases, most)]
    if clause.subject and said[-1] in lexicon.SWITCHED_ON:
        variants.append(replace(clause, text=" ".join([*said[:-1], "on"]), verb="", is_state=True))
    if clause.verb == said[0] == "put" and said[-1] == "on":
        for verb in ("turn", "switch"):
            variants.append(replace(clause, text=" ".join([verb, "on", *said[1:-1]]), verb=verb))
    return [*renamed(context, clause), *variants]


def in_words_of(record: str, claim: str) -> str:
    """Put a record's own name for a thing into a claim, since the judge knows no slang."""
    told = set(terms(record))
    for word in words(claim):
        others = () if stem(word) in told else thesaurus.THINGS.get((stem(word),), ())
        if other := next((name for name in others if set(terms(name)) <= told), ""):
            claim = re.sub(rf"\b{re.escape(word)}\b", other, claim, flags=re.I)
    return claim


def has_other_names(word: str) -> bool:
    """Tell whether a word is an everyday thing's, which a record would have had in some form."""
    return stem(word) in thesaurus.SPECIFIC or thesaurus.phrase_of(word) in thesaurus.THINGS


def with_other_names(own: Sequence[str]) -> list[str]:
    """Give some terms, and then those of the things' other names."""
    others = (name for value in own for name in thesaurus.THINGS.get((value,), ()))
    return [*own, *(terms(name)[-1] for name in others if terms(name))]
