"""Decides whether an observation mentions what a clause asks for, by its words."""

import re
from collections.abc import Mapping
from dataclasses import replace

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.acts import has_no_subject, heads, read_act
from egomas_ros.answering.english.clauses import find_names
from egomas_ros.answering.english.lexicon import COLOURS
from egomas_ros.answering.english.sentences import Statement, parts_of, read_statement
from egomas_ros.answering.plan import Clause
from egomas_ros.answering.timeline.matching.mention import SHORT, Manner, Mention
from egomas_ros.answering.timeline.matching.wordings import Wanted
from egomas_ros.records import Observation
from egomas_ros.text import words
from egomas_ros.text.words import NEGATIONS, STOPWORDS


class ClauseMatcher:
    """A clause, made ready to be held against many observations."""

    def __init__(self, clause: Clause, agents: Mapping[str, str]) -> None:
        """`agents` maps each agent's name in lower case to the name."""
        self.clause, self._agents = clause, agents
        # The records' term, and the clause's term that it means.
        self.synonyms: Mapping[str, str] = {}
        text = clause.text
        # In "is the pool open", the place is the thing.
        is_thing = clause.is_state and words.terms(clause.subject) in map(
            words.terms, clause.places
        )
        for _, start, end in reversed(find_names(text, () if is_thing else clause.places)):
            text = text[:start] + text[end:]
        asked = read_statement(text)
        kept = [at for at, word in enumerate(asked.words) if word not in STOPWORDS | NEGATIONS]
        kept = [at for at in kept if asked.terms[at] not in lexicon.LIGHT_VERBS]
        kept = [at for at in kept if asked.words[at] not in lexicon.NEARNESS] or kept
        kept = [at for at in kept if asked.words[at] not in lexicon.WEARING or at == kept[-1]]
        self.particles = lexicon.PARTICLES.intersection(asked.words)
        self.words = list(dict.fromkeys(asked.words[at] for at in kept))
        self.terms = list(dict.fromkeys(asked.terms[at] for at in kept))
        self._denied = {asked.terms[at] for at in kept if at in asked.denied}
        self._acts = {
            asked.terms[at]
            for at in kept
            if lexicon.is_verb(asked.words[at]) and not asked.is_nominal(at)
        }
        self._acts |= {words.stem(clause.verb)} if clause.verb else set()
        self._opposites = {other: t for t in self.terms for other in lexicon.OPPOSITES.get(t, ())}
        ends = clause.is_state and asked.words[-1:] in (("on",), ("off",))
        self._switch = asked.words[-1] if ends else asked.switch
        # "Put the plate in the fridge" is not "put the fridge on the plate".
        self._act = read_act(asked) if asked.words[:1] == (clause.verb,) else None
        self._asked, self._direction = asked, read_statement(clause.text).direction
        has_object = clause.verb in asked.words[:-1]
        is_active = has_object and clause.subject and not clause.is_state
        self._doer = words.terms(clause.subject)[-1:] if is_active else []
        is_thing = len(kept) == 1 and not lexicon.DETERMINERS.isdisjoint(asked.words[: kept[0]])
        self._is_homonym = is_thing and asked.terms[kept[0]] in lexicon.HOMONYMS
        self._names = [words.stem(name.lower()) for name in re.findall(r"\b[A-Z][a-z]+", text)]
        self._absence = not lexicon.ABSENT.isdisjoint(asked.words)
        self._colours = {
            asked.terms[at]: asked.colours_of(at) for at in kept if asked.words[at] not in COLOURS
        }
        # Only the thing's first words: in "the red box fell", it is not the fall that is red.
        self._coloured = [term for term, colours in self._colours.items() if colours][:2]
        self.numbers = {term for term in self.terms if term[0].isdigit()}

    def wanted(self) -> Wanted:
        """Say which words of a record it goes by."""
        places = (term for place in self.clause.places for term in words.terms(place))
        terms = {*self.terms, *self.synonyms, *self._opposites, *places}
        is_state = self.clause.is_state or bool(self._opposites and self.terms[1:])
        cues = {*self.particles, *["by"] * bool(self._names)}
        cues |= lexicon.COPULAS | {"and", "but", "while", "whereas", ";"} if is_state else set()
        before = 4 if self._doer else 3 if self._is_homonym else int(bool(self._acts or is_state))
        around = before, 2 if self._acts and self.terms[1:] else 1
        in_full = bool(self._switch or self._direction)
        return Wanted(terms, set(self._agents), cues, around, bool(self._acts), is_state, in_full)

    def spellings(self, value: str) -> list[str]:
        """Give one of the clause's terms, and its synonyms."""
        return [value, *(other for other, same in self.synonyms.items() if same == value)]

    def opposites(self, value: str) -> list[str]:
        """Give the terms that a record has in place of one of the clause's, if it is not so."""
        return [
            other for other, same in self._opposites.items() if same == value and self.terms[1:]
        ]

    def _terms(self, text: str) -> set[str]:
        return {self.synonyms.get(value, value) for value in words.terms(text)}

    def has_colours(self, statement: Statement) -> bool:
        """Tell whether a sentence names every colour of the clause."""
        return {words.stem(w) for w in self.words if w in COLOURS} <= set(statement.terms)

    def fits_place(self, observation: Observation) -> bool:
        """Tell whether it was made in one of the clause's places, or names one."""
        places, text = self.clause.places, observation.text
        return not places or observation.place in places or bool(find_names(text, places))

    def is_opposed(self, statement: Statement) -> bool:
        """Tell whether a sentence has the opposite of a word in its place: shut for open."""
        if self._switch and statement.switch not in ("", self._switch):
            return True
        if self._direction and statement.direction not in ("", self._direction):
            return True
        return any(
            at not in statement.denied
            and self._opposites[statement.terms[at]] not in statement.terms
            and not self._is_of_another(statement, at)
            for at in statement.positions(self._opposites)
        )

    def _is_of_another(self, statement: Statement, at: int) -> bool:
        """Tell whether a word describes something else: the door beside "an open window"."""
        described = {self.synonyms.get(term, term) for term in statement.described_by(at)}
        return bool(described) and bool(self.terms[1:]) and described.isdisjoint(self.terms)

    def _own_act(self, observation: Observation, statement: Statement) -> bool | None:
        """Tell whether a terse record of an agent's act is the act asked for. None: it is none."""
        is_own = statement.words[0] == "i" and observation.kind != "speech"
        act = read_act(statement) if is_own or has_no_subject(statement, observation.kind) else None
        if not act or not self._acts or len(observation.text) > SHORT:
            return None
        told = [self.synonyms.get(term, term) for term in statement.terms]
        if self._opposites.get(told[act.verb], told[act.verb]) not in self._acts:
            return None
        if not self._act:
            return True
        things = {self.synonyms.get(term, term) for term in heads(statement, act.thing)}
        wanted = heads(self._asked, self._act.thing).intersection(self.terms)
        setting = {self._asked.terms[at] for at in self._act.setting}.intersection(self.terms)
        elsewhere = {told[at] for at in act.setting} | self._terms(observation.place)
        is_cleaned = told[act.verb] in lexicon.CLEANING and {"off", "from"} & {*statement.words}
        if is_cleaned or told[act.verb] in lexicon.FILLING:
            things |= {told[at] for at in act.setting}
        if not wanted <= things and wanted <= {told[at] for at in act.thing}:
            return things.isdisjoint(lexicon.PARTS)  # The tomato plants, but not the pan lid.
        return wanted <= things and (setting <= elsewhere or bool(wanted))

    def swaps_names(self, statement: Statement) -> bool:
        """Tell whether a sentence has two people the other way round."""
        doer = [name for term in self._doer for name in self.spellings(term)]
        if statement.has_another_doer(doer, self.spellings(words.stem(self.clause.verb))):
            return True
        told = [statement.terms[at] for at in statement.positions(self._names)]
        return len(set(told)) > 1 and told[0] != self._names[0] and "by" not in statement.words

    def clashes(self, statement: Statement) -> bool:
        """Tell whether a sentence is about another one: the blue box, and not the red."""
        meant = {name: term for term in self._coloured for name in self.spellings(term)}
        found = statement.positions(meant)
        return bool(found) and not any(
            self._colours[meant[statement.terms[at]]] <= statement.colours_of(at) for at in found
        )

    def _colours_another(self, statement: Statement, own: set[str]) -> bool:
        """Tell "a red chair" from "it is red", where the box is in another sentence."""
        if not self._coloured or not own.isdisjoint(self._coloured):
            return False
        after = [[*statement.words, "it"][at + 1] for at in statement.positions(own)]
        return own <= self._colours[self._coloured[0]] and STOPWORDS.isdisjoint(after)

    def mention(self, observation: Observation, statement: Statement, found: list[int]) -> Mention:
        """Say how a sentence speaks of what stands at some positions in it."""
        first = found[0] if found else len(statement.words) - 1
        absent = self._absence and bool(statement.positions(lexicon.ABSENT_TERMS))
        polarity: dict[str, bool] = {}
        for at in found:
            term = statement.terms[at]
            agrees = (at in statement.denied) == (term in self._denied)
            agrees = agrees or (absent and term not in lexicon.ABSENT_TERMS)
            polarity[term] = polarity.get(term, False) or agrees
        if absent and "nothing" in statement.words:
            polarity[""] = False
        manner: Manner = "there" if all(polarity.values()) else "denied"
        if observation.kind == "speech":
            told: Manner = "reported" if statement.is_report() else "talk"
            manner = told if manner == "there" else "gainsaid" if statement.is_plain else "talk"
        elif statement.is_talk(first):
            manner = "talk"
        # A long account lists the scenery after each act: "I sit down near a mirror".
        reach = 3 if len(observation.text) > SHORT else len(statement.words)
        actor = statement.actor(first, observation.agent, self._agents, reach)
        is_terse = bool(self._own_act(observation, statement))
        if is_terse or (observation.kind == "note" and lexicon.is_past(statement.words[0])):
            actor = actor or observation.agent  # "Delivered the parcel."
        as_act = is_terse or not any(
            self.synonyms.get(term := statement.terms[at], term) in self._acts
            and statement.is_nominal(at)
            for at in found
        )
        verbs = (
            self.synonyms.get(term := statement.terms[at], term)
            for at in found
            if not statement.is_noun(at) or statement.words[at - 1] in self._agents
        )
        is_deed = is_terse or bool(actor and as_act and self._acts.intersection(verbs))
        return Mention(
            observation,
            statement.text,
            manner,
            actor,
            as_act=as_act,
            is_terse=is_terse,
            is_deed=is_deed,
        )

    def match(self, observation: Observation) -> list[Mention]:
        """Find the sentences that hold every term."""
        if not self.fits_place(observation):
            return []
        if not self.terms:
            return [Mention(observation, "", actor=observation.agent)]
        wanted = set(self.terms)
        context = self._terms(f"{observation.place} {observation.speaker}")
        context |= self._terms(observation.text) if len(observation.text) <= SHORT else set()
        if wanted <= self._terms(observation.speaker):
            return [Mention(observation, observation.text, "talk")]
        mentions = []
        for sentence in words.sentences(observation.text):
            for part in parts_of(sentence):
                if mention := self._match_part(observation, part, context, part != sentence):
                    mentions.append(replace(mention, sentence=sentence))
        mentions.sort(key=lambda m: -len(wanted & self._terms(m.sentence)) if m.loose else 0)
        return [m for m in mentions if not m.loose] or mentions[:1]

    def _match_part(
        self, observation: Observation, text: str, context: set[str], is_part: bool
    ) -> Mention | None:
        wanted = set(self.terms)
        if not (own := wanted & self._terms(text)):
            return None
        statement = read_statement(text)
        if self.clashes(statement) or self.swaps_names(statement):
            return None
        if self._own_act(observation, statement) is False or self._colours_another(statement, own):
            return None
        found = statement.positions([*wanted, *self.synonyms])
        states = set(self._opposites.values())
        placed = own | self._terms(observation.place)
        if self.is_opposed(statement):
            if not (wanted - states and wanted - states - self._acts <= placed):
                return None
            opposite = statement.positions(self._opposites)
            mention = self.mention(observation, statement, sorted({*found, *opposite}))
            return replace(mention, manner="opposed") if mention.manner == "there" else None
        told = [at for at in found if statement.terms[at] in states]
        if told and all(self._is_of_another(statement, at) for at in told):
            return None
        if not wanted <= (placed if is_part and states else own | context):
            return None
        alone = len(wanted) == 1 and len(observation.text) <= SHORT and not self.clause.places
        alone = alone and not self.clause.verb
        if self._is_homonym and not any(map(statement.is_noun, found)):
            return None
        is_unswitched = self._switch and not statement.switch
        if is_unswitched or (alone and all(map(statement.is_modifier, found))):
            return None
        mention = self.mention(observation, statement, found)
        loose = own != wanted or self._spread(statement) > len(wanted) + 2
        loose = loose or not (mention.is_terse or self.particles <= set(statement.words))
        return replace(mention, loose=loose)

    def _spread(self, statement: Statement) -> int:
        """Count the meaningful words in the shortest stretch that holds every term."""
        terms = [
            self.synonyms.get(t, t)
            for t, word in zip(statement.terms, statement.words, strict=True)
            if word not in STOPWORDS
        ]
        latest: dict[str, int] = {}
        shortest = len(terms)
        for at, term in enumerate(terms):
            if term in self.terms:
                latest[term] = at
                if len(latest) == len(self.terms):
                    shortest = min(shortest, at - min(latest.values()) + 1)
        return shortest
