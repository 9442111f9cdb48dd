"""The paper's method and each of its comparisons, by name."""

from collections.abc import Callable
from functools import partial

from egomas_ros.answering.inquiry import Method, Resources
from egomas_ros.answering.paper.baselines import AllCaptions, Flat, Frames, Oracle
from egomas_ros.answering.paper.corpus import MOST_DOCUMENTS
from egomas_ros.answering.paper.egomas import EgoMAS
from egomas_ros.answering.paper.ranking import Dense
from egomas_ros.errors import UnavailableError
from egomas_ros.models.embeddings import EmbeddingCache


def _dense(resources: Resources) -> Dense:
    if not (embedder := resources.models.embedder()):
        raise UnavailableError("A dense method needs an embedder; set `models.embed`.")
    # The captions and the events each have a corpus.
    return Dense(EmbeddingCache(embedder.name, embedder.embed, 2 * MOST_DOCUMENTS))


VARIANTS: dict[str, Callable[[Resources], Method]] = {
    "egomas": EgoMAS,
    "bm25": Flat,
    "all-captions": AllCaptions,
    "frames": Frames,
    "blind": partial(Oracle, evidence=(), found="Used no memory."),
    "shared-only": partial(EgoMAS, agents=False),
    "agents-only": partial(EgoMAS, events=None),
    "dense": lambda resources: EgoMAS(resources, ranker=_dense(resources)),
    "dense-flat": lambda resources: Flat(resources, _dense(resources)),
    "chunks": partial(EgoMAS, events="chunks"),
    "summaries": partial(EgoMAS, events="summaries"),
    "triplets": partial(EgoMAS, events="triplets"),
    "graph": partial(EgoMAS, events="graph"),
}
