"""Answers an open question in the records' own words, or finds that they do not say."""

import re
from collections.abc import Sequence

from egomas_ros.answering.citing import closest_sentence
from egomas_ros.answering.english import lexicon, thesaurus
from egomas_ros.answering.english.acts import read_act, words_at
from egomas_ros.answering.english.lexicon import COLOURS
from egomas_ros.answering.english.sentences import in_third_person, read_statement
from egomas_ros.answering.inquiry import Hit
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.found import Found
from egomas_ros.answering.timeline.matching.incidents import incidents
from egomas_ros.answering.timeline.matching.literal import ClauseMatcher
from egomas_ros.answering.timeline.matching.mention import SHORT, Mention
from egomas_ros.answering.timeline.matching.synonyms import with_other_names
from egomas_ros.answering.timeline.matching.weighing import tells
from egomas_ros.answering.timeline.operations.outcome import Outcome, each_agent_first, hits_of
from egomas_ros.text import words
from egomas_ros.text.words import capital, listed

_MOST_NAMED = 5
_READ = 6
_PASSAGE = 3  # Sentences of a long account.


def passage(mention: Mention) -> str:
    """Give the text that a model reads, with the teller's name for "I"."""
    seen = mention.observation
    text = seen.text
    if len(text) > SHORT and mention.sentence:
        sentences = words.sentences(text)
        at = max(sentences.index(mention.sentence) - 1, 0)
        text = " ".join(sentences[at : at + _PASSAGE])
    text = in_third_person(text, seen.speaker or seen.agent)
    if seen.kind == "speech":
        text = f"{seen.speaker or 'Someone'} said: {text}"
    return f"In the {seen.place}: {text}" if seen.place else text


def closest_sentences(plan: Plan, hits: Sequence[Hit], least: float) -> list[Mention]:
    """Pick from each hit the sentence most like the question, if it holds enough of it."""
    matcher = ClauseMatcher(plan.target, {})
    wanted, mentions = set(matcher.terms), []
    for hit in hits:
        seen = hit.observation
        sentence = closest_sentence(seen.text, wanted)
        mention = Mention(seen, sentence, sure=0.7)
        held = wanted.intersection(words.terms(f"{passage(mention)} {seen.speaker}"))
        fits = matcher.fits_place(seen) and matcher.numbers <= held
        fits = fits and not matcher.clashes(read_statement(sentence))
        if held and len(held) >= least * len(wanted) and fits:
            mentions.append(mention)
    return mentions


def _colour(context: QuestionContext, plan: Plan, mentions: Sequence[Mention]) -> Outcome:
    terms = with_other_names(words.terms(plan.target.text)[:3])
    found: dict[str, Mention] = {}
    for mention in mentions:
        statement = read_statement(context.memory.words.as_in(mention.sentence, plan.target.text))
        named = [statement.colours_of(at) for at in statement.positions(terms)]
        if statement.words[-1] in COLOURS and words.stem(plan.target.verb) in statement.terms:
            named.append({statement.terms[-1]})  # "Paints the hull red".
        if colours := next(filter(None, named), None):
            written = dict.fromkeys(w for w in statement.words if words.stem(w) in colours)
            found.setdefault(" and ".join(written), mention)
    if not found:
        return Outcome(hits=hits_of(mentions), reason="no record gives its colour")
    said = list(found)[: _MOST_NAMED if plan.detail == "colours" else 1]
    best = found[said[0]]
    when = best.setting(context.calendar)
    answer = f"{capital(listed(said))}, recorded by {best.observation.agent} at {when}."
    hits = hits_of([*map(found.__getitem__, said), *mentions])
    return Outcome(answer, hits, 0.9 * best.sure, tally=dict.fromkeys(said, 1))


def _is_of_kind(plan: Plan, span: str, mention: Mention) -> bool:
    """Tell whether words can be the name, time or reason that is asked for."""
    if plan.detail == "name":
        return span != span.lower()
    if plan.detail == "owner":
        is_person = not thesaurus.PEOPLE.isdisjoint(words.terms(span)[-1:])
        is_name = span.istitle() and span != mention.observation.agent
        return bool(
            lexicon.OWNING.search(mention.sentence) or is_name or (is_person and len(span) < 30)
        )
    if plan.detail in ("time", "length"):
        return bool((lexicon.A_TIME if plan.detail == "time" else lexicon.A_LENGTH).search(span))
    short_caption = mention.observation.kind == "caption" and len(mention.observation.text) <= SHORT
    if plan.detail == "cause" and short_caption:
        return bool(lexicon.A_CAUSE.search(mention.sentence))
    return True


def extract(
    context: QuestionContext, plan: Plan, mentions: Sequence[Mention], least: float
) -> Outcome:
    """Have the reader point at the answer in some sentences; without one, quote the first."""
    if plan.detail in ("colour", "colours"):
        return _colour(context, plan, mentions)
    read = list({passage(m): m for m in reversed(mentions)}.items())[::-1]
    read = [(passage(m), m) for m in each_agent_first([m for _, m in read])[:_READ]]
    context.inquiry.stage("reading")
    spans = context.extract(f"{plan.question}?", [text for text, _ in read])
    if spans is None:
        if not mentions or mentions[0].sure < 0.8:
            return Outcome(hits=hits_of(mentions))
        answer = f"{mentions[0].source(context.calendar)}."
        return Outcome(answer, hits_of(each_agent_first(mentions)), 0.5)
    asked = set(words.terms(plan.target.written))
    answers = [
        (chance - 0.02 * at, span, m)
        for at, ((span, chance), (_, m)) in enumerate(zip(spans, read, strict=True))
        if chance >= least and set(words.terms(span)) - asked and _is_of_kind(plan, span, m)
    ]
    if not answers:
        return Outcome(hits=hits_of(mentions), reason="the records do not say")
    chance, span, best = max(answers, key=lambda answer: answer[0])
    if best.sure < 1 and not tells(context, plan, passage(best)):
        return Outcome(hits=hits_of(mentions), reason="the records do not say")
    cited = [best, *(m for _, _, m in answers), *mentions]
    spans_told = [span]
    if plan.detail == "record" and not plan.target.nth:  # "What was delivered" may be several.
        spans_told += [other for _, other, m in answers if m.sure == 1 and m.manner == "there"]
    named = list(dict.fromkeys(one.rstrip(".") for one in spans_told))[:_MOST_NAMED]
    answer = f"{capital(listed(named))}: {best.source(context.calendar)}."
    return Outcome(answer, hits_of(cited), 0.85 * chance * best.sure, tally=dict.fromkeys(named, 1))


def _objects(context: QuestionContext, mentions: Sequence[Mention]) -> Outcome | None:
    """Name what terse records say that an act was done to, the latest first."""
    named: dict[str, Mention] = {}
    for mention in (m for m in mentions if m.is_terse and m.manner == "there"):
        statement = read_statement(mention.sentence)
        if (act := read_act(statement)) and words.terms(thing := words_at(statement, act.thing)):
            named.setdefault(thing, mention)
    if not (things := list(named)[:_MOST_NAMED]):
        return None
    best = named[things[0]]
    answer = f"{capital(listed(things))}: {best.source(context.calendar)}."
    return Outcome(answer, hits_of(named.values()), 0.9 * best.sure, tally=dict.fromkeys(things, 1))


def _label(context: QuestionContext, plan: Plan, mentions: Sequence[Mention]) -> Outcome | None:
    """Answer "which bay" by the number or letter that follows that word."""
    kind = plan.target.text.partition(" ")[0]
    for mention in mentions if kind.isalpha() and kind not in lexicon.DETERMINERS else ():
        if found := re.search(rf"\b(?i:{kind}) (?:\d+\w*|[A-HJ-Z]\d*)\b", mention.sentence):
            answer = f"{capital(found[0])}: {mention.source(context.calendar)}."
            return Outcome(answer, hits_of([mention, *mentions]), 0.7, tally={found[0]: 1})
    return None


def read(context: QuestionContext, plan: Plan, found: Found, hits: Sequence[Hit]) -> Outcome:
    """Read the mentions, latest first; where there are none, the best of the search."""
    mentions = [*reversed(found.there), *reversed(found.of("reported", "gainsaid", "talk"))]
    if plan.target.nth == 1 and found.there:
        mentions = incidents(found.there)[0]
    if plan.detail == "object" and (done := _objects(context, mentions)):
        return done
    if mentions:
        literal = [m for m in mentions if m.manner == "there" and m.sure == 1]
        outcome = extract(context, plan, mentions, 0.25 if literal else 0.5)
        if not outcome.answer and (labelled := _label(context, plan, literal)):
            return labelled
        if outcome.answer or not (literal and plan.detail == "record"):
            return outcome
        return Outcome(f"{literal[0].source(context.calendar)}.", hits_of(literal), 0.6)
    if plan.target.stranger or found.of("denied"):
        return Outcome(hits=hits_of(found.others))
    context.rounds += 1
    if agents := plan.target.agents:
        hits = [h for h in hits if h.observation.agent in agents or len(h.observation.text) > SHORT]
    return extract(context, plan, closest_sentences(plan, hits, 0.5), 0.8)
