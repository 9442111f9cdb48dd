"""EgoMAS: search the shared memory, then each agent's own, and answer from both."""

import math
import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from pydantic import BaseModel, Field

from egomas_ros.answering.citing import distinct
from egomas_ros.answering.english.clauses import match_name
from egomas_ros.answering.inquiry import Finding, Hit, Inquiry, Resources, unparsable
from egomas_ros.answering.paper.corpus import (
    caption_corpora,
    chunk_corpora,
    event_corpora,
    event_line,
)
from egomas_ros.answering.paper.ranking import Bm25, Ranker, best
from egomas_ros.answering.paper.reading import Passage, hits_in, interleaved, read
from egomas_ros.answering.reader.prompt import dated_question
from egomas_ros.answering.reader.reading import Reader
from egomas_ros.errors import UnavailableError
from egomas_ros.memory.events.forms import GRAPH
from egomas_ros.memory.reader import FACTS, MODEL
from egomas_ros.models.interfaces import Generator, UnparsableError
from egomas_ros.models.prompting import as_data, data_block
from egomas_ros.records import Event

_CHUNKS = "chunks"  # Cut from the observations when asked for, so no builder makes them.
_MOST_QUERIES = 12
_REPLY_TOKENS = 600
_TASK = (
    "Each agent keeps its own detailed records, which are searched by keyword. Decide whose "
    'records would answer the question. Reply with a JSON object that has "queries": a list of as '
    f'few objects as are needed, {_MOST_QUERIES} at most, each with "agent": one of the agents, '
    'and "query": up to ten keywords that the wanted record would hold. Do not copy the events.'
)


class _SubQuery(BaseModel):
    agent: str = Field(json_schema_extra={"maxLength": 200})
    query: str = Field(json_schema_extra={"maxLength": 120})


class _SubQueries(BaseModel):
    queries: list[_SubQuery] = Field(json_schema_extra={"maxItems": _MOST_QUERIES})


class AgentStage:
    """Takes each sub-query's best k captions that score at least `floor`."""

    def __init__(self, resources: Resources, ranker: Ranker, floor: float) -> None:
        self._resources, self._floor = resources, floor
        self._captions = caption_corpora(resources.memory, ranker)

    def search(self, inquiry: Inquiry, events: Sequence[Passage]) -> tuple[list[Hit], str]:
        """Give the captions, and a sentence on how they were found."""
        captions, ranker = self._captions.get(inquiry.scope)
        k = self._resources.team.egomas.k
        owners = np.array([clip[0].agent for clip in captions])
        agents = sorted({clip[0].agent for clip in captions})
        if agents and (model := self._resources.models.generator()):
            pairs = self._write(inquiry, model, agents, events)
        else:
            pairs = [(agent, inquiry.request.question) for agent in agents]
        inquiry.stage("searching the agents' memories")
        scored = {query: ranker.scores(inquiry, query) for query in {q for _, q in pairs}}
        groups = []
        for agent, query in pairs:
            scores = scored[query]
            allowed = np.where((owners == agent) & (scores >= self._floor), scores, -np.inf)
            clips = [hits_in(captions[at], query, scores[at]) for at in best(allowed, k)]
            groups.append(interleaved(clips))
        hits = interleaved(groups)
        asked = "; ".join(f'{agent} for "{query}"' for agent, query in pairs) or "no agent"
        return hits, f"Asked {asked}, and took {len(hits)} of their records."

    def _write(
        self, inquiry: Inquiry, model: Generator, agents: list[str], events: Sequence[Passage]
    ) -> list[tuple[str, str]]:
        inquiry.stage("writing sub-queries")
        question = dated_question(inquiry, self._resources.memory.calendar)
        task = f"{data_block('agents', agents)}\n{question}\n{_TASK}"
        most = min(_REPLY_TOKENS, model.context // 4)

        def write(lines: Sequence[str]) -> str:
            return f"{data_block('events', lines)}\n{task}" if lines else task

        reader = Reader(model, inquiry)
        ranked = [replace(event, order=rank) for rank, event in enumerate(events)]
        said, _ = reader.show(reader.fitting(ranked, task, most), write, _SubQueries, most)
        written = said.queries[:_MOST_QUERIES]
        pairs = ((match_name(q.agent, agents), as_data(q.query)[:400]) for q in written)
        return list(dict.fromkeys((agent, query) for agent, query in pairs if agent and query))


def _with_neighbours(ranked: Sequence[int], nodes: Sequence[Event]) -> list[int]:
    """Follow each node of the graph by those it has an edge to, in its own window."""
    named = {
        (node.window_start, node.who[0].casefold()): at
        for at, node in enumerate(nodes)
        if node.model
    }
    order = []
    for at in ranked:
        keys = [(nodes[at].window_start, name.casefold()) for name in nodes[at].who[1:]]
        order += [at, *(named[key] for key in keys if key in named)]
    return list(dict.fromkeys(order))


class SharedStage:
    """Searches the set of events with this name."""

    def __init__(self, resources: Resources, events: str, ranker: Ranker) -> None:
        self._resources, self._memory, self._name = resources, resources.memory, events
        if events == _CHUNKS:
            self._corpora = chunk_corpora(self._memory, ranker)
        else:
            self._corpora = event_corpora(self._memory, events, ranker)

    def search(self, inquiry: Inquiry) -> tuple[list[Passage], str]:
        """Give the best entries, and a sentence on how they were found."""
        inquiry.stage("searching the shared memory")
        caveat = "" if self._name == _CHUNKS else self._check_built()
        events, ranker = self._corpora.get(inquiry.scope)
        n = self._resources.team.egomas.n
        scores = ranker.scores(inquiry, inquiry.request.question)
        order = best(scores, n)
        if self._name == GRAPH.name:
            order = _with_neighbours(order, events)[:n]
        passages = [self._passage(inquiry, events[at], max(scores[at], 0)) for at in order]
        found = f"Took {len(order)} of the {len(events)} entries of the `{self._name}` set."
        return passages, found + caveat

    def _check_built(self) -> str:
        """Refuse a set that was never made, and describe one that is incomplete."""
        memory = self._memory
        state = memory.build_state(self._name)
        # A team that has just started has not closed its first window yet.
        if not state.built and (state.built_by_others or state.stale > 2):
            raise UnavailableError(
                f"This memory has no `{self._name}` events. With a generative model in the team "
                f"file, make them with: egomas rebuild --memory {shlex.quote(str(memory.path))} "
                f"--team FILE --missing --events {self._name}"
            )
        waiting = state.stale + state.provisional
        return f" The model has yet to write {waiting} of its windows." if waiting else ""

    def _passage(self, inquiry: Inquiry, event: Event, score: float) -> Passage:
        """Pair an event with its observations, those most like the question first."""
        sources = [o for o in self._memory.get(event.observation_ids) if inquiry.scope.holds(o)]
        hits = hits_in(sources, inquiry.request.question, score)
        return Passage(hits, event_line(event, self._memory.calendar), event.start)


class EgoMAS:
    """The paper's method. Its ablations change one argument each."""

    needs_generator = True  # To answer. It searches without one.

    def __init__(
        self,
        resources: Resources,
        *,
        events: str | None = MODEL,
        agents: bool = True,
        ranker: Ranker | None = None,
    ) -> None:
        """`events` names the shared memory, and `agents` keeps the second stage."""
        floor = -math.inf if ranker else resources.team.egomas.tau  # Tau is on BM25's scale.
        ranker = ranker or Bm25()
        self._resources = resources
        self._shared = SharedStage(resources, events, ranker) if events else None
        self._of_facts = SharedStage(resources, FACTS, ranker) if events == MODEL else None
        self._agents = AgentStage(resources, ranker, floor) if agents else None

    def search(self, inquiry: Inquiry, top: int) -> list[Hit]:
        """Give the agents' captions, then the observations behind the events."""
        events, hits, _ = self._retrieve(inquiry)
        return distinct(chain(hits, interleaved(event.source for event in events)))[:top]

    def answer(self, inquiry: Inquiry) -> Finding:
        """Read what both stages found."""
        name = inquiry.request.method or self._resources.team.answering.method
        model = self._resources.models.require_generator(f"The method {name}")
        try:
            events, hits, found = self._retrieve(inquiry)
        except UnparsableError as error:
            return unparsable(error, model.name)
        return read(inquiry, self._resources, hits, events).after(found)

    def _retrieve(self, inquiry: Inquiry) -> tuple[list[Passage], list[Hit], str]:
        memory, shared = self._resources.memory, self._shared
        # They have the same five fields, and serve until a model has written any.
        if self._of_facts and memory.shown_builder() == FACTS and memory.has_events(FACTS):
            shared = self._of_facts
        events, first = shared.search(inquiry) if shared else ([], "")
        hits, second = self._agents.search(inquiry, events) if self._agents else ([], "")
        return events, hits, f"{first} {second}".strip()
