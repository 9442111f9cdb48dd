"""The search and the models that `timeline` works with, and one question's use of them."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from egomas_ros.answering.english.clauses import Names, read_clause
from egomas_ros.answering.english.lesson import LESSON, TELLING, WEIGHING
from egomas_ros.answering.english.scenes.words import Vocabulary
from egomas_ros.answering.inquiry import Hit, Inquiry, Resources
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.meaning import Meaning
from egomas_ros.answering.timeline.retrieval.ranking import ScopeStats, Weights
from egomas_ros.answering.timeline.retrieval.search import retrieve
from egomas_ros.memory.fact_search import FactSearch
from egomas_ros.memory.index.search import Search
from egomas_ros.models.interfaces import ModelError, Rater, Vectors
from egomas_ros.models.local.base import LocalModel
from egomas_ros.models.local.encoders import Extractor, Judge, Verdict
from egomas_ros.models.local.pupil import LocalPupil
from egomas_ros.records import Scope, digest

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

_JUDGED_AT_ONCE = 8  # A small batch lets other questions take a turn.
_MOST_VERDICTS = 20_000


class Toolkit:
    """Shared by all questions. Any of the models may be turned off in the team file."""

    def __init__(self, resources: Resources) -> None:
        models, settings = resources.models, resources.team.models
        self.memory, self.team = resources.memory, resources.team
        self.embedder = models.embedder()
        embed = digest(settings.embed and settings.embed.model_dump_json())
        self.meaning = self.embedder and Meaning(self.embedder, embed)
        self.judge = settings.judge and models.shared(Judge, settings.judge)
        self.extractor = settings.read and models.shared(Extractor, settings.read)
        self.generator = models.generator()
        is_by_rules = resources.team.answering.planner == "rules"
        self.planner = None if is_by_rules else models.planner()
        self.look_below = resources.team.looking.below
        self.verdicts: dict[tuple[str, str], Verdict] = {}

    @cached_property
    def search(self) -> Search:
        """The index, which a baseline that only reads never opens."""
        return Search(self.memory)

    def warm_up(self) -> None:
        """Load the small models and embed the vocabulary, so that no question has to."""
        try:
            for model in (self.embedder, self.judge, self.extractor):
                if isinstance(model, LocalModel):
                    model.ensure_loaded()
        except ModelError as error:
            logger.warning("%s", error)
        self.learn_words()
        if isinstance(self.planner, LocalPupil):  # It is slow to load, and most questions skip it.
            threading.Thread(target=_teach, args=(self.planner,), daemon=True).start()

    def learn_words(self) -> None:
        """Embed the whole vocabulary, giving way to questions."""
        try:
            if self.meaning:
                self.meaning.learn_all(self.search)
        except ModelError as error:
            logger.warning("%s", error)


def _teach(planner: LocalPupil) -> None:
    try:
        for lesson in (LESSON, WEIGHING, TELLING):
            planner.warm_up(lesson)
    except ModelError as error:
        logger.warning("%s", error)


class QuestionContext:
    """Serves one question. A model that fails is done without, and the reply says so."""

    def __init__(self, toolkit: Toolkit, inquiry: Inquiry, *, with_models: bool = True) -> None:
        self._toolkit, self.inquiry, self._with_models = toolkit, inquiry, with_models
        self.memory, self.generator = toolkit.memory, toolkit.generator
        self.team = toolkit.team
        self.calendar, self.look_below = self.memory.calendar, toolkit.look_below
        self.models: dict[str, None] = {}
        self.notes: dict[str, None] = {}
        self.cuts: dict[str, None] = {}
        self.rounds, self.matched_by_meaning, self.read_by_model = 1, False, False
        self.words_left: int | None = None  # Of the vocabulary, when like words were sought.
        self._known: dict[tuple[str, ...], bool] = {}
        self._failed: set[str] = set()
        self._stats: dict[Scope, ScopeStats] = {}
        self._found: dict[tuple[Plan, int], Sequence[Hit]] = {}

    @cached_property
    def search(self) -> Search:
        """The index, with all that has been stored so far."""
        self._toolkit.search.refresh()
        return self._toolkit.search

    @cached_property
    def names(self) -> Names:
        """The agents, and the places that had been recorded by the time of asking."""
        places, until = self.memory.places(), self.inquiry.scope.until
        if until < self.memory.span()[1]:
            places = [p for p in places if self.search.count(None, Scope(0, until, places=(p,)))]
        return Names(
            [agent.name for agent in self.memory.agents()], places, self.vocabulary, self.knows
        )

    def knows(self, terms: Sequence[str]) -> bool:
        """Tell whether any record up to the time of asking has these terms, one after the other."""
        if (key := tuple(terms)) not in self._known:
            past = replace(self.inquiry.scope, since=0, agents=())
            self._known[key] = bool(key) and self.search.has(key, past)
        return self._known[key]

    @cached_property
    def facts(self) -> FactSearch:
        """The way to the observations that hold a fact."""
        return FactSearch(self.memory)

    @cached_property
    def vocabulary(self) -> Vocabulary | None:
        """What the facts name; None if nothing had any by the time of asking."""
        if not self.facts.has_any(self.inquiry.scope):
            return None
        names = self.facts.names
        return Vocabulary(names("thing"), names("item"), names("act"))

    @property
    def understands(self) -> bool:
        """Whether it has the two models that matching by meaning needs."""
        return bool(self._with_models and self._toolkit.meaning and self._toolkit.judge)

    @property
    def rater(self) -> Rater | None:
        """The planner's model, if it can weigh records. A server's cannot; options need none."""
        planner = None if self.inquiry.request.options else self._toolkit.planner
        return planner if self.understands and isinstance(planner, Rater) else None

    @property
    def is_rater_ready(self) -> bool:
        """Whether to use it means no wait for it to load."""
        rater = self.rater
        return rater.has_learnt(WEIGHING) if isinstance(rater, LocalPupil) else bool(rater)

    def stats(self, scope: Scope) -> ScopeStats:
        """Give the statistics of a scope. They are kept, since several steps need the same."""
        if scope not in self._stats:
            self._stats[scope] = ScopeStats(self.search, scope, Weights())
        return self._stats[scope]

    def best(self, plan: Plan, top: int = 20) -> Sequence[Hit]:
        """Give the best evidence for a plan and the request's options."""
        if (plan, top) not in self._found:
            self.inquiry.stage("searching")
            # Options that only point at the question's own clauses add nothing.
            texts = () if plan.labels else self.inquiry.request.options
            options = [read_clause(text, self.names) for text in texts]
            self._found[plan, top] = retrieve(self.stats(plan.scope), plan, options, top)
        return self._found[plan, top]

    def note(self, text: str) -> None:
        """Add a sentence to the explanation."""
        self.notes[text] = None

    def cut_short(self, how: str) -> None:
        """Have the answer say that it does not rest on all the records that bear on it."""
        self.cuts[how] = None

    def use(self, name: str, call: Callable[[], Result]) -> Result | None:
        """Call the model with this name; give None if it fails."""
        self.inquiry.check()
        if name in self._failed or not self._with_models:
            return None
        try:
            result = call()
        except ModelError as error:
            logger.warning("%s", error)
            self._failed.add(name)
            self.note(f"Done without a model: {str(error).rstrip('.')}.")
            return None
        self.models[name] = None
        return result

    def vectors(self, texts: Sequence[str]) -> Vectors | None:
        """Embed short texts."""
        meaning = self._toolkit.meaning
        if not meaning:
            return None
        return self.use(meaning.name, lambda: meaning.vectors(texts))

    def near_words(self, texts: Sequence[str], least: float, most: int) -> list[dict[str, float]]:
        """For each text, give the memory's words that are most like it."""
        meaning = self._toolkit.meaning

        def look_up() -> list[dict[str, float]]:
            assert meaning
            if self.words_left is None:
                self.words_left = meaning.learn(self.search, self.inquiry.check)
            return meaning.near_words(texts, least, most)

        near = self.use(meaning.name, look_up) if texts and meaning else []
        return near or [{} for _ in texts]

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict] | None:
        """Weigh each (text, claim)."""
        judge, kept = self._toolkit.judge, self._toolkit.verdicts
        # No model knows the site's own words.
        pairs = [(self.memory.words.as_in(text, claim), claim) for text, claim in pairs]

        def weigh() -> list[Verdict]:
            assert judge
            verdicts = {pair: verdict for pair in pairs if (verdict := kept.get(pair))}
            new = [pair for pair in dict.fromkeys(pairs) if pair not in verdicts]
            for at in range(0, len(new), _JUDGED_AT_ONCE):
                self.inquiry.check()
                batch = new[at : at + _JUDGED_AT_ONCE]
                verdicts |= zip(batch, judge.judge(batch), strict=True)
            if len(kept) > _MOST_VERDICTS:
                kept.clear()
            kept.update(verdicts)
            return [verdicts[pair] for pair in pairs]

        return self.use(judge.name, weigh) if judge and pairs else None

    def extract(self, question: str, texts: Sequence[str]) -> list[tuple[str, float]] | None:
        """Give each text's best answer and its chance."""
        model = self._toolkit.extractor
        if not (model and texts):
            return None
        texts = [self.memory.words.as_in(text, question) for text in texts]
        return self.use(model.name, lambda: model.extract(question, texts))
