"""Quotes what somebody said, or what a sign says."""

from collections.abc import Sequence
from dataclasses import replace

from egomas_ros.answering.english import lexicon, thesaurus
from egomas_ros.answering.english.claims import as_statement
from egomas_ros.answering.english.clauses import match_name
from egomas_ros.answering.english.sentences import read_statement
from egomas_ros.answering.inquiry import Hit
from egomas_ros.answering.plan import Clause, Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching import bounds
from egomas_ros.answering.timeline.matching.by_words import ENOUGH
from egomas_ros.answering.timeline.matching.found import Found
from egomas_ros.answering.timeline.matching.literal import ClauseMatcher
from egomas_ros.answering.timeline.matching.mention import SHORT, Mention
from egomas_ros.answering.timeline.matching.mentions import are_many, find_mentions
from egomas_ros.answering.timeline.matching.synonyms import with_other_names
from egomas_ros.answering.timeline.operations.extraction import closest_sentences
from egomas_ros.answering.timeline.operations.outcome import Outcome, hits_of
from egomas_ros.memory.index.search import weighted
from egomas_ros.records import Value
from egomas_ros.text import words
from egomas_ros.text.words import capital
from egomas_ros.times import MINUTE


def _spoken_by(mention: Mention, speaker: str) -> bool:
    seen = mention.observation
    opening = " ".join(read_statement(mention.sentence).words[:6])
    teller = set(words.terms(seen.speaker or f"{opening} {seen.agent}"))
    asked = set(words.terms(speaker))
    # "Nurse Ada" and "Ada" are one speaker, whichever of them the question uses.
    is_named = all(teller.intersection(with_other_names([word])) for word in asked)
    is_named = is_named or bool(seen.speaker and match_name(speaker, [seen.speaker]))
    is_short_for = len(speaker) > 2 and seen.speaker.lower().startswith(speaker)  # The ref.
    return (
        is_named
        or (is_short_for and speaker not in thesaurus.PEOPLE)
        or bool(seen.speaker and teller and teller <= asked)
    )


def _in_other_words(
    context: QuestionContext, plan: Plan, topic: Sequence[Mention]
) -> list[Mention]:
    """Find speech that holds part of the topic, or that points at it where and when it was seen."""
    context.rounds += 1
    query = weighted(dict.fromkeys(words.terms(f"{plan.target.text} {plan.speaker}"), 1.0))
    heard = context.search.observations(query, replace(plan.scope, kinds=("speech", "note")), 20)
    near = closest_sentences(plan, [Hit(o) for o, _ in heard], 0.5 if plan.speaker else 0.66)
    if plan.speaker:
        near += [
            Mention(seen, seen.text, sure=0.6)
            for seen, _ in heard
            if lexicon.POINTS_BACK.search(seen.text)
            and any(
                m.observation.place == seen.place
                and 0 <= seen.start - m.observation.start <= 10 * MINUTE
                for m in topic
            )
        ]
    return [m for m in near if _spoken_by(m, plan.speaker)][:1]


def _written(context: QuestionContext, plan: Plan) -> Outcome:
    """Answer "what does the sign say"."""
    found = find_mentions(context, Clause(f"{plan.speaker} {plan.target.text}".strip()), plan.scope)
    seen = [m for m in (*found.there, *found.of("talk")) if m.observation.kind != "speech"]
    written = [m for m in reversed(seen) if lexicon.WRITING.search(m.sentence)]
    if not written:
        return Outcome(hits=hits_of(reversed(seen)))
    best = written[0]
    return Outcome(f"{best.source(context.calendar)}.", hits_of(written), 0.8 * best.sure)


def _says_otherwise(topic: Clause, mention: Mention) -> bool:
    """Tell whether the speech has only the subject of the statement asked about, or denies it."""
    if not as_statement(topic.text):
        return False
    as_if_seen = replace(mention.observation, kind="caption")
    manners = {m.manner for m in ClauseMatcher(topic, {}).match(as_if_seen)}
    return mention.sure < 0.75 or not manners.isdisjoint(("denied", "opposed"))


def _about(context: QuestionContext, plan: Plan, topic: Clause) -> Found:
    """Find a topic's mentions. Of very many, those that could be the speaker's latest will do."""
    if not are_many(context, topic, plan.scope):
        return find_mentions(context, topic, plan.scope)
    for scope in bounds.widening(plan.scope, context.memory.span(), from_last=True):
        heard = find_mentions(context, topic, scope, kinds=("speech",)).others
        if own := [m for m in heard if m.sure == 1 and _spoken_by(m, plan.speaker)]:
            found = find_mentions(context, topic, replace(scope, since=own[-1].time))
            return replace(found, others=[*own, *found.others])
    found = find_mentions(context, topic, plan.scope)
    is_told = any(_spoken_by(m, plan.speaker) for m in found.of("talk")[-ENOUGH:])
    if is_told or not (found.all_others and plan.target.text):
        return found
    told = find_mentions(context, Clause(f"{plan.speaker} {topic.text}"), plan.scope)
    return replace(found, others=[*found.others, *told.of("talk")])


def said(context: QuestionContext, plan: Plan) -> Outcome:
    """Quote what somebody said about something, under whichever name they last said it."""
    names = [text.lower() for text, _ in context.memory.words.each_way(plan.speaker)]
    each = [_said(context, replace(plan, speaker=name)) for name in (plan.speaker, *names)]
    answers = [outcome for outcome in each if outcome.answer]
    return max(answers, key=lambda one: one.hits[0].observation.start, default=each[0])


def _said(context: QuestionContext, plan: Plan) -> Outcome:
    # With no topic, it is the speaker's name that is looked up.
    topic = plan.target
    found = _about(context, plan, replace(topic, text=topic.text or plan.speaker))
    spoken = [
        m
        for m in (*found.there, *found.others)
        if m.observation.kind == "speech"
        or m.manner == "talk"
        or (m.observation.kind == "note" and not plan.speaker)
    ]
    mentions = [m for m in spoken if _spoken_by(m, plan.speaker)]
    if not mentions and words.terms(f"{topic.text} {plan.speaker}"):
        mentions = _in_other_words(context, plan, found.there)
    if not mentions:
        return _written(context, plan) if plan.speaker else Outcome(hits=hits_of(reversed(spoken)))
    mentions.sort(key=lambda m: (m.sure < 1, -m.observation.start))
    best = mentions[0]
    if plan.wants == "yes_no" and _says_otherwise(topic, best):
        return Outcome(hits=hits_of(mentions), reason="what was said is not that")
    seen = best.observation
    whole = replace(best, sentence="") if len(seen.text) <= SHORT else best
    leads = {"yes_no": "Yes, ", "time": f"{context.calendar.minute(seen.start)}: "}
    leads["place"] = f"{capital(seen.place)}: " if seen.place else ""
    speaker = seen.speaker or seen.agent
    verb = "said" if seen.speaker else "recorded"
    answer = capital(f"{leads.get(plan.wants, '')}{speaker} {verb} {whole.quoted(SHORT)}")
    when = best.setting(context.calendar)
    values: dict[str, Value] = {"yes_no": True, "time": context.calendar.iso(seen.start)}
    value = (values | {"place": seen.place, "agent": speaker}).get(
        plan.wants, whole.sentence or seen.text
    )
    hits = hits_of(mentions)
    return Outcome(f"{answer} at {when}.", hits, 0.9 * best.sure, tally={speaker: 1}, value=value)
